// A libFuzzer target: any text is refused, or else loaded and run, without harm to the process.
#include <stdlib.h>

#include "vgpu/machine/launch.h"
#include "vgpu/machine/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct device_memory memory = {.capacity = 1 << 22, .heap_capacity = 1 << 20};
static _Atomic bool never;

// Each eight bytes of the parameters point to a small buffer.
static void run(const struct function *kernel, const struct needs *needs) {
    enum { MAX_FRAME = 1 << 14 };
    if (kernel->slots + kernel->local_bytes > MAX_FRAME || needs->shared_bytes > MAX_FRAME) return;
    const struct allocation *allocation = memory_allocate(&memory, 1024, 256, USE_BUFFER, NULL);
    if (!allocation) return;
    uint64_t buffer = allocation->address;
    size_t words = kernel->parameter_bytes / sizeof buffer + 1;
    uint64_t *parameters = allocate_zeroed(words, sizeof buffer, "parameters");
    for (size_t i = 0; i < words; i++) parameters[i] = buffer;
    struct launch_request request = {.kernel = kernel,
                                     .needs = needs,
                                     .stack_limit = 1 << 16,
                                     .printf_limit = 1024,
                                     .grid = {2, 1, 1},
                                     .team_shape = {34, 1, 1},
                                     .dynamic_shared_bytes = 64,
                                     .parameters = (unsigned char *)parameters,
                                     .is_cancelled = &never,
                                     .step_limit = 10000};
    free(launch_run(&request).report);
    free(parameters);
    memory_free(buffer, USE_BUFFER);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = copy_text((const char *)data, size);
    struct load_error error;
    // A form feed parts two texts that are linked.
    char *second = strchr(text, '\f');
    if (second) *second++ = '\0';
    struct module *module =
        module_load((const char *[]){text, second}, second ? 2 : 1, &memory, model_of(120), &error);
    free(text);
    if (!module) return 0;
    FOR_EACH (function, module->functions) {
        if (!(*function)->is_kernel || !(*function)->is_defined) continue;
        struct needs needs = kernel_needs(*function);
        run(*function, &needs);
        free(needs.shared_variables.at);
    }
    module_free(module);
    return 0;
}
