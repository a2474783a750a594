// Loading modules, and finding and describing what is in them.
#include <stdio.h>
#include <stdlib.h>

#include "base/message.h"
#include "vgpu/driver/kernel.h"
#include "vgpu/hardware.h"

// The reason goes to the caller's log or, if it has none, to the user.
static void explain_refusal(const char *reason, unsigned option_count, const CUjit_option *options,
                            void **values) {
    char *log = NULL;
    void **size = NULL;
    for (unsigned i = 0; i < option_count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) size = &values[i];
    }
    if (!log || !size || !*size) {
        warn_user("virtual GPU: %s", reason);
        return;
    }
    snprintf(log, (unsigned)(uintptr_t)*size, "virtual GPU: %s", reason);
    *size = (void *)strlen(log);
}

static const char *binary_kind(const char *image) {
    if (!strncmp(image, "\177ELF", 4)) return "a cubin";
    if (!strncmp(image, "\x50\xed\x55\xba", 4) || !strncmp(image, "\xb1\x43\x62\x46", 4))
        return "a fat binary";
    return strncmp(image, "BC\xc0\xde", 4) ? NULL : "LLVM bitcode";
}

static CUresult decode(const char *image, struct module **decoded, struct load_error *error) {
    if (binary_kind(image)) {
        snprintf(error->text, sizeof error->text, "the image is %s, and only PTX can be run",
                 binary_kind(image));
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    pthread_mutex_unlock(&driver_lock);
    *decoded = module_load(image, &current_context()->memory, &driver_settings.model, error);
    pthread_mutex_lock(&driver_lock);
    if (*decoded) return CUDA_SUCCESS;
    return error->kind == LOAD_TOO_NEW         ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION
           : error->kind == LOAD_OUT_OF_MEMORY ? CUDA_ERROR_OUT_OF_MEMORY
                                               : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count,
                            CUjit_option *options, void **values) {
    ENTER(NEED_CONTEXT);
    if (!module || !image || (option_count && (!options || !values)))
        return CUDA_ERROR_INVALID_VALUE;
    struct module *decoded = NULL;
    struct load_error error;
    CUresult status = decode(image, &decoded, &error);
    if (status) {
        explain_refusal(error.text, option_count, options, values);
        return status;
    }
    *module = NEW(struct CUmod_st);
    **module = (struct CUmod_st){.decoded = decoded, .users = 1};
    handle_open(&(*module)->handle, HANDLE_MODULE);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

void module_release(CUmodule module) {
    if (--module->users) return;
    module_free(module->decoded);
    free(module->functions.at);
    free(module);
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_current(module, HANDLE_MODULE)) return CUDA_ERROR_INVALID_HANDLE;
    FOR_EACH (function, module->functions) {
        handle_close(&(*function)->handle);
        free(*function);
    }
    handle_close(&module->handle);
    module_release(module);
    return CUDA_SUCCESS;
}

static CUresult check_look_up(CUmodule module, const char *name) {
    if (!handle_is_current(module, HANDLE_MODULE)) return CUDA_ERROR_INVALID_HANDLE;
    return name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult open_function(CUfunction *function, CUmodule module,
                              const struct function *kernel) {
    uint32_t shared = kernel_shared_bytes(kernel);
    if (shared > DEFAULT_TEAM_SHARED) {
        warn_user(
            "virtual GPU: the kernel %s has %u bytes of static shared memory; the limit is %d",
            kernel->name, shared, DEFAULT_TEAM_SHARED);
        return CUDA_ERROR_INVALID_PTX;
    }
    *function = NEW(struct CUfunc_st);
    **function = (struct CUfunc_st){.module = module,
                                    .kernel = kernel,
                                    .max_threads = kernel->max_threads ? kernel->max_threads
                                                                       : MAX_TEAM_THREADS,
                                    .static_shared = shared,
                                    .max_dynamic_shared = DEFAULT_TEAM_SHARED - shared};
    handle_open(&(*function)->handle, HANDLE_FUNCTION);
    VECTOR_PUSH(module->functions, *function);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    ENTER(NEED_CONTEXT);
    TRY(check_look_up(module, function ? name : NULL));
    const struct function *kernel = module_kernel(module->decoded, name);
    if (!kernel) return CUDA_ERROR_NOT_FOUND;
    FOR_EACH (known, module->functions) {
        if ((*known)->kernel != kernel) continue;
        *function = *known;
        return CUDA_SUCCESS;
    }
    return open_function(function, module, kernel);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module,
                              const char *name) {
    ENTER(NEED_CONTEXT);
    TRY(check_look_up(module, name));
    const struct variable *variable = module_variable(module->decoded, name);
    if (!variable) return CUDA_ERROR_NOT_FOUND;
    if (address) *address = variable->address;
    if (size) *size = variable->size;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_current(function, HANDLE_FUNCTION)) return CUDA_ERROR_INVALID_HANDLE;
    if (!value) return CUDA_ERROR_INVALID_VALUE;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = (int)function->max_threads; break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)function->static_shared; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        *value = (int)function->max_dynamic_shared;
        break;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_current(function, HANDLE_FUNCTION)) return CUDA_ERROR_INVALID_HANDLE;
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
        (unsigned)value > max_team_shared(&driver_settings.model) - function->static_shared)
        return CUDA_ERROR_INVALID_VALUE;
    function->max_dynamic_shared = value;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function,
                                                     int block_size, size_t shared_bytes) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_current(function, HANDLE_FUNCTION)) return CUDA_ERROR_INVALID_HANDLE;
    if (!blocks || block_size <= 0) return CUDA_ERROR_INVALID_VALUE;
    bool fits = (unsigned)block_size <= function->max_threads &&
                shared_bytes <= function->max_dynamic_shared;
    *blocks = fits ? (int)teams_per_multiprocessor(&driver_settings.model, block_size,
                                                   function->static_shared + shared_bytes)
                   : 0;
    return CUDA_SUCCESS;
}
