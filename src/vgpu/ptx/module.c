// Questions about a loaded module, and its end.
#include "vgpu/ptx/module.h"

#include <stdlib.h>

#include "vgpu/machine/memory.h"

static void function_free(struct function *function) {
    FOR_EACH (call, function->calls) {
        free(call->arguments.at);
        free(call->results.at);
    }
    free(function->name);
    free(function->parameters.at);
    free(function->results.at);
    free(function->code.at);
    free(function->positions.at);
    free(function->calls.at);
    free(function->branch_targets.at);
    free(function->callees.at);
    free(function->shared.at);
    free(function);
}

void module_free(struct module *module) {
    FOR_EACH (function, module->functions) function_free(*function);
    FOR_EACH (variable, module->variables) {
        memory_free(variable->address, USE_VARIABLE | USE_CONSTANT);
        free(variable->name);
    }
    FOR_EACH (variable, module->shared) free(variable->name);
    FOR_EACH (file, module->files) free(file->path);
    free(module->functions.at);
    free(module->variables.at);
    free(module->shared.at);
    free(module->files.at);
    free(module);
}

const struct function *module_kernel(const struct module *module, const char *name) {
    FOR_EACH (function, module->functions) {
        if ((*function)->is_kernel && (*function)->is_defined && !strcmp((*function)->name, name))
            return *function;
    }
    return NULL;
}

const struct variable *module_variable(const struct module *module, const char *name) {
    FOR_EACH (variable, module->variables) {
        if (!strcmp(variable->name, name)) return variable;
    }
    return NULL;
}

const char *module_file(const struct module *module, uint32_t number) {
    FOR_EACH (file, module->files) {
        if (file->number == number) return file->path;
    }
    return NULL;
}

static void add_once(index_list *list, bool seen[], uint32_t index) {
    if (!seen[index]) VECTOR_PUSH(*list, index);
    seen[index] = true;
}

// An indirect call is taken to reach every function whose address the module takes.
static index_list reachable_functions(const struct function *kernel) {
    const struct module *module = kernel->module;
    bool *seen = allocate_zeroed(module->functions.count, sizeof *seen, "a call graph");
    bool calls_indirectly = false;
    index_list reached = {0};
    add_once(&reached, seen, kernel->index);
    for (size_t i = 0; i < reached.count; i++) {
        const struct function *function = module->functions.at[reached.at[i]];
        if (function->alias) add_once(&reached, seen, function->alias->index);
        FOR_EACH (callee, function->callees) add_once(&reached, seen, *callee);
        if (!function->calls_indirectly || calls_indirectly) continue;
        calls_indirectly = true;
        FOR_EACH (other, module->functions) {
            if ((*other)->is_address_taken) add_once(&reached, seen, (*other)->index);
        }
    }
    free(seen);
    return reached;
}

index_list kernel_shared_variables(const struct function *kernel) {
    const struct module *module = kernel->module;
    bool *seen = allocate_zeroed(module->shared.count, sizeof *seen, "a call graph");
    index_list functions = reachable_functions(kernel);
    index_list variables = {0};
    FOR_EACH (index, functions) {
        const struct function *function = module->functions.at[*index];
        FOR_EACH (variable, function->shared) add_once(&variables, seen, *variable);
    }
    free(functions.at);
    free(seen);
    return variables;
}

uint32_t kernel_shared_bytes(const struct function *kernel) {
    index_list variables = kernel_shared_variables(kernel);
    uint32_t bytes = 0;
    FOR_EACH (index, variables) bytes += kernel->module->shared.at[*index].size;
    free(variables.at);
    return bytes;
}
