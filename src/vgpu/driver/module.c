// Loading modules, and finding and describing what is in them.
#include <stdio.h>
#include <stdlib.h>

#include "base/message.h"
#include "vgpu/driver/kernel.h"
#include "vgpu/hardware.h"
#include "vgpu/names.h"

// Only ptxas knows a kernel's registers. This many allow a team of the largest size.
enum { NOMINAL_REGISTERS = REGISTERS_PER_MULTIPROCESSOR / MAX_TEAM_THREADS };

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count,
                            CUjit_option *options, void **values) {
    ENTER(NEED_CONTEXT);
    if (!module || !image || (option_count && (!options || !values)))
        return CUDA_ERROR_INVALID_VALUE;
    struct module *decoded = NULL;
    TRY(decode_image(image, find_error_log(option_count, options, values), &decoded));
    *module = NEW(struct CUmod_st);
    **module = (struct CUmod_st){.decoded = decoded, .users = 1};
    handle_open(&(*module)->handle, HANDLE_MODULE);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
    if (!path) return CUDA_ERROR_INVALID_VALUE;
    FILE *file = fopen(path, "re");
    if (!file) return CUDA_ERROR_FILE_NOT_FOUND;
    char *text = NULL;
    bool is_read = getdelim(&text, &(size_t){0}, '\0', file) > 0;
    fclose(file);
    CUresult status = is_read ? cuModuleLoadData(module, text) : CUDA_ERROR_INVALID_IMAGE;
    free(text);
    return status;
}

void module_release(CUmodule module) {
    if (--module->users) return;
    FOR_EACH (function, module->functions) {
        free((*function)->needs.shared_variables.at);
        free(*function);
    }
    module_free(module->decoded);
    free(module->functions.at);
    free(module);
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER(NEED_CONTEXT);
    if (!handle_is_current(module, HANDLE_MODULE)) return CUDA_ERROR_INVALID_HANDLE;
    FOR_EACH (function, module->functions) handle_close(&(*function)->handle);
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
    struct needs needs = kernel_needs(kernel);
    uint32_t shared = needs.shared_bytes;
    if (shared > DEFAULT_TEAM_SHARED) {
        free(needs.shared_variables.at);
        warn_user(
            "virtual GPU: the kernel %s has %u bytes of static shared memory; the limit is %d",
            READABLE(kernel->name), shared, DEFAULT_TEAM_SHARED);
        return CUDA_ERROR_INVALID_PTX;
    }
    *function = NEW(struct CUfunc_st);
    **function = (struct CUfunc_st){.module = module,
                                    .kernel = kernel,
                                    .max_threads = kernel->max_threads ? kernel->max_threads
                                                                       : MAX_TEAM_THREADS,
                                    .needs = needs,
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
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)function->needs.shared_bytes; break;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = (int)function->needs.stack_bytes; break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = NOMINAL_REGISTERS; break;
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
        (unsigned)value > max_team_shared(&driver_settings.model) - function->needs.shared_bytes)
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
                                                   function->needs.shared_bytes + shared_bytes)
                   : 0;
    return CUDA_SUCCESS;
}

// The size that fills a multiprocessor best, and of several the largest.
CUresult cuOccupancyMaxPotentialBlockSize(int *blocks, int *block_size, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared_bytes,
                                          int limit) {
    if (!blocks || !block_size || limit < 0) return CUDA_ERROR_INVALID_VALUE;
    int best = 0;
    *block_size = 0;
    for (int size = limit && limit < MAX_TEAM_THREADS ? limit : MAX_TEAM_THREADS; size > 0;
         size = (size - 1) / WARP_SIZE * WARP_SIZE) {
        int teams;
        TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &teams, function, size, shared_for ? shared_for(size) : shared_bytes));
        if (teams * size <= best * *block_size) continue;
        best = teams;
        *block_size = size;
    }
    *blocks = best * (int)driver_settings.model.multiprocessors;
    return CUDA_SUCCESS;
}
