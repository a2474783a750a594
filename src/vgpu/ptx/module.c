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
