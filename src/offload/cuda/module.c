// Modules, their kernels and their constructors, in the CUDA back end.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "offload/cuda/driver.h"
#include "offload/cuda/image.h"

bool gpu_module_load(const struct gpu *gpu, struct image image, gpu_module *module) {
    IN_CONTEXT(gpu);
    char log[1024] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)(sizeof log - 1)};
    // The driver wants PTX to end with a NUL, which the image lacks.
    char *text =
        memcpy(allocate_zeroed(image.size + 1, 1, "a device image"), image.bytes, image.size);
    bool loaded = CALL(cuModuleLoadDataEx, module, text, COUNT_OF(options), options, values);
    free(text);
    return loaded || (*log && cuda_refuse("%s: %s", gpu_error(), log));
}

bool gpu_module_unload(const struct gpu *gpu, gpu_module module) {
    IN_CONTEXT(gpu);
    return CALL(cuModuleUnload, module);
}

char *gpu_module_variable(const struct gpu *gpu, gpu_module module, const char *name,
                          size_t *size) {
    IN_CONTEXT(gpu);
    CUdeviceptr address;
    size_t unwanted;
    CUresult result = cuda.cuModuleGetGlobal_v2(&address, size ? size : &unwanted, module, name);
    if (result == CUDA_ERROR_NOT_FOUND) return NULL;
    if (!cuda_check("cuModuleGetGlobal", result))
        fatal("cannot look up %s on %s: %s", name, gpu->model, gpu_error());
    return (char *)address;
}

bool gpu_kernel_find(const struct gpu *gpu, gpu_module module, const char *name,
                     struct gpu_kernel *kernel) {
    IN_CONTEXT(gpu);
    int static_size;
    if (!CALL(cuModuleGetFunction, &kernel->function, module, name) ||
        !CALL(cuFuncGetAttribute, &kernel->max_block_size, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
              kernel->function) ||
        !CALL(cuFuncGetAttribute, &static_size, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
              kernel->function))
        return false;
    kernel->usual_dynamic_shared_size = gpu->shared_size - static_size;
    kernel->max_dynamic_shared_size =
        (int)max_u64(gpu->max_shared_size, gpu->shared_size) - static_size;
    return true;
}

bool gpu_kernel_allow_shared(const struct gpu *gpu, const struct gpu_kernel *kernel, size_t size) {
    if (size <= (size_t)kernel->usual_dynamic_shared_size) return true;
    if (size > (size_t)kernel->max_dynamic_shared_size)
        return cuda_refuse("it asks for %zu bytes of dynamic shared memory, and can have %d", size,
                           kernel->max_dynamic_shared_size);
    // Always to the most, so that threads which ask for different sizes cannot undo each other.
    IN_CONTEXT(gpu);
    return CALL(cuFuncSetAttribute, kernel->function,
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel->max_dynamic_shared_size);
}

bool gpu_kernel_occupancy(const struct gpu *gpu, const struct gpu_kernel *kernel,
                          unsigned block_size, size_t dynamic_shared_size, unsigned *blocks) {
    IN_CONTEXT(gpu);
    int per_multiprocessor;
    if (!CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &per_multiprocessor, kernel->function,
              (int)block_size, dynamic_shared_size))
        return false;
    *blocks = (unsigned)max_u64(per_multiprocessor, 1) * gpu->multiprocessors;
    return true;
}

// PTX has no sections, so LLVM emits a constant PREFIXobject_NAME_HASH_PRIORITY with the address of
// each constructor. Its kernel calls those that the host lists, in order of priority, between
// PREFIXstart and PREFIXend. Destructors are alike, and their kernel goes backwards.
static const struct {
    const char *kernel, *object, *start, *end;
} structor_names[] = {
    [CONSTRUCTORS] = {"nvptx$device$init", "__init_array_object_", "__init_array_start",
                      "__init_array_end"},
    [DESTRUCTORS] = {"nvptx$device$fini", "__fini_array_object_", "__fini_array_start",
                     "__fini_array_end"},
};

struct structor {
    char *variable; // On the device; holds the function's address.
    long priority;
};
typedef VECTOR(struct structor) structor_list;

// Keeps the image's order among equal priorities. A name may stand in the image several times.
static void add_structor(structor_list *list, struct structor added) {
    FOR_EACH (known, *list)
        if (known->variable == added.variable) return;
    VECTOR_PUSH(*list, added);
    size_t i = list->count - 1;
    for (; i > 0 && list->at[i - 1].priority > added.priority; i--) list->at[i] = list->at[i - 1];
    list->at[i] = added;
}

static structor_list find_structors(const struct gpu *gpu, gpu_module module, struct image image,
                                    const char *prefix) {
    structor_list list = {0};
    for (const char *at = image.bytes; (at = image_find(image, at, prefix)); at++) {
        size_t length = (size_t)image_identifier_length(image, at);
        char *name = memcpy(allocate_zeroed(length + 1, 1, "a device symbol"), at, length);
        struct structor found = {gpu_module_variable(gpu, module, name, NULL),
                                 strtol(strrchr(name, '_') + 1, NULL, 10)};
        if (found.variable) add_structor(&list, found);
        free(name);
    }
    return list;
}

static bool write_variable(const struct gpu *gpu, gpu_stream stream, gpu_module module,
                           const char *name, char *value) {
    CUdeviceptr variable = (CUdeviceptr)gpu_module_variable(gpu, module, name, NULL);
    return CALL(cuMemcpyHtoDAsync_v2, variable, &value, sizeof value, stream) &&
           CALL(cuStreamSynchronize, stream);
}

static bool run_structors(const struct gpu *gpu, gpu_stream stream, gpu_module module,
                          enum structors which, structor_list list, char *array) {
    char *end = array;
    FOR_EACH (structor, list) {
        if (!CALL(cuMemcpyDtoDAsync_v2, (CUdeviceptr)end, (CUdeviceptr)structor->variable,
                  sizeof(void *), stream))
            return false;
        end += sizeof(void *);
    }
    struct gpu_kernel kernel;
    const struct gpu_grid one_thread = {{1, 1, 1}, {1, 1, 1}, 0};
    return write_variable(gpu, stream, module, structor_names[which].start, array) &&
           write_variable(gpu, stream, module, structor_names[which].end, end) &&
           CALL(cuModuleGetFunction, &kernel.function, module, structor_names[which].kernel) &&
           gpu_launch(gpu, stream, &kernel, &one_thread, NULL) && CALL(cuStreamSynchronize, stream);
}

bool gpu_module_run(const struct gpu *gpu, gpu_stream stream, gpu_module module, struct image image,
                    enum structors which) {
    IN_CONTEXT(gpu);
    structor_list list = find_structors(gpu, module, image, structor_names[which].object);
    char *array;
    bool ran =
        list.count == 0 || (gpu_allocate(gpu, MEMORY_DEVICE, list.count * sizeof(void *), &array) &&
                            run_structors(gpu, stream, module, which, list, array) &&
                            gpu_release(gpu, MEMORY_DEVICE, array));
    free(list.at);
    return ran;
}
