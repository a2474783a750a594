// Questions about a loaded module, and its end.
#include "vgpu/ptx/module.h"

#include <stdlib.h>

#include "vgpu/machine/memory.h"

static void function_free(struct function *function) {
    LIST_EACH(call, function->calls) {
        free(call->arguments.items);
        free(call->results.items);
    }
    free(function->name);
    free(function->parameters.items);
    free(function->results.items);
    free(function->code.items);
    free(function->positions.items);
    free(function->calls.items);
    free(function->branch_targets.items);
    free(function->callees.items);
    free(function->shared.items);
    free(function);
}

void module_free(struct module *module) {
    LIST_EACH(function, module->functions) function_free(*function);
    LIST_EACH(variable, module->variables) {
        memory_free(variable->address, USE_VARIABLE | USE_CONSTANT);
        free(variable->name);
    }
    LIST_EACH(variable, module->shared) free(variable->name);
    LIST_EACH(file, module->files) free(file->path);
    free(module->functions.items);
    free(module->variables.items);
    free(module->shared.items);
    free(module->files.items);
    free(module);
}

const struct function *module_kernel(const struct module *module, const char *name) {
    LIST_EACH(function, module->functions) {
        if ((*function)->is_kernel && (*function)->is_defined && !strcmp((*function)->name, name))
            return *function;
    }
    return NULL;
}

const struct variable *module_variable(const struct module *module, const char *name) {
    LIST_EACH(variable, module->variables) {
        if (!strcmp(variable->name, name)) return variable;
    }
    return NULL;
}

const char *module_file(const struct module *module, uint32_t number) {
    LIST_EACH(file, module->files) {
        if (file->number == number) return file->path;
    }
    return NULL;
}

static void add_once(index_list *list, bool seen[], uint32_t index) {
    if (!seen[index]) LIST_APPEND(*list, index);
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
        const struct function *function = module->functions.items[reached.items[i]];
        if (function->alias) add_once(&reached, seen, function->alias->index);
        LIST_EACH(callee, function->callees) add_once(&reached, seen, *callee);
        if (!function->calls_indirectly || calls_indirectly) continue;
        calls_indirectly = true;
        LIST_EACH(other, module->functions) {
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
    LIST_EACH(index, functions) {
        const struct function *function = module->functions.items[*index];
        LIST_EACH(variable, function->shared) add_once(&variables, seen, *variable);
    }
    free(functions.items);
    free(seen);
    return variables;
}

uint32_t kernel_shared_bytes(const struct function *kernel) {
    index_list variables = kernel_shared_variables(kernel);
    uint32_t bytes = 0;
    LIST_EACH(index, variables) bytes += kernel->module->shared.items[*index].size;
    free(variables.items);
    return bytes;
}
