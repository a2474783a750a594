#include "offload/modules.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/message.h"
#include "offload/events.h"
#include "offload/operation.h"

// The driver's own limits are 1 KB of stack and 8 MB of heap. A recursion gets room for this many
// calls, and the program's own malloc and the runtime's tables get this much.
enum { RECURSION_DEPTH = 64, MAX_STACK_SIZE = 500 << 10, USUAL_HEAP_SIZE = 256 << 20 };

// Guarded by the device's load lock.
struct module {
    struct device *device;
    const struct program *program;
    struct image image;
    gpu_module handle; // NULL if the program was refused.
    struct refusal refusal;
    bool constructed;
    uint32_t assumes_enough_teams; // The program's promise: see launch.h.
    VECTOR(struct mapping *) variables;
    VECTOR(struct kernel *) kernels;
};

static void require(const struct module *module, bool succeeded, const char *action) {
    if (succeeded) return;
    fatal("cannot %s of %s on device %d: %s", action, module->program->file, module->device->number,
          gpu_error());
}

static char *find_variable(const struct module *module, const char *name, size_t *size) {
    return gpu_module_variable(&module->device->gpu, module->handle, name, size);
}

static void copy_now(const struct module *module, enum direction direction, void *host,
                     char *device, size_t size) {
    struct operation *operation = operation_begin(module->device, &(struct origin){0});
    struct gpu_place here = {.address = host}, there = {&module->device->gpu, device, 0};
    bool inbound = direction == TO_DEVICE;
    require(module,
            gpu_copy(there.gpu, operation->stream, inbound ? there : here, inbound ? here : there,
                     size, 1) &&
                gpu_stream_wait(there.gpu, operation->stream),
            "copy a variable");
    operation_finish(operation);
}

static bool run_structors(struct module *module, enum structors which) {
    struct operation *operation = operation_begin(module->device, &(struct origin){0});
    bool ran = gpu_module_run(&module->device->gpu, operation->stream, module->handle,
                              module->image, which);
    operation_finish(operation);
    module->constructed = which == CONSTRUCTORS;
    return ran;
}

// Without a setting the limit is only ever raised, since the program may have set it through CUDA.
// That may fail in silence: the driver's default is often enough.
static void set_limit(const struct device *device, enum gpu_limit limit, const char *setting,
                      size_t chosen, size_t needed) {
    size_t current;
    if (chosen == 0) {
        if (gpu_get_limit(&device->gpu, limit, &current) && current < needed)
            gpu_set_limit(&device->gpu, limit, needed);
    } else if (device->modules.count == 1 && !gpu_set_limit(&device->gpu, limit, chosen)) {
        warn_user("%s is ignored on device %d: %s", setting, device->number, gpu_error());
    }
}

// The driver reserves a stack for every thread that the GPU can hold, and any of them may need the
// heap at once. The heap's size cannot change once code that uses it has been loaded.
static void set_limits(const struct device *device, struct image image) {
    const struct gpu *gpu = &device->gpu;
    struct needs needs = image_needs(image);
    size_t threads = (size_t)gpu->multiprocessors * gpu->threads_per_multiprocessor;
    size_t recursion =
        min_u64(needs.recursive_frame * RECURSION_DEPTH, gpu->memory_size / 16 / threads);
    set_limit(device, LIMIT_STACK, "HEDDLE_GPU_STACK_SIZE", device->settings.gpu_stack_size,
              min_u64(needs.stack + recursion, MAX_STACK_SIZE));

    // A team that shares locals has a main thread, and so at least two warps.
    size_t locals = needs.thread_heap * threads + needs.team_heap * (threads / WARP_SIZE / 2);
    size_t heap = min_u64(USUAL_HEAP_SIZE, gpu->memory_size / 16) + locals;
    set_limit(device, LIMIT_HEAP, "HEDDLE_GPU_HEAP_SIZE", device->settings.gpu_heap_size,
              image_allocates(image) ? min_u64(heap, gpu->memory_size / 2) : 0);
}

// Lets device code call through the host's address of a function or a table of virtual functions.
static void add_host_range(const struct module *module, const struct offload_entry *entry) {
    char *name;
    if (asprintf(&name, "%s" HOST_RANGE_SUFFIX, entry->name) < 0)
        fatal("out of memory for a device symbol");
    char *variable = find_variable(module, name, NULL);
    free(name);
    struct host_range range = {(uintptr_t)entry->host,
                               entry->flags & ENTRY_VIRTUAL_TABLE ? entry->size : 1};
    if (variable) copy_now(module, TO_DEVICE, &range, variable, sizeof range);
}

static void write_environment(struct module *module) {
    const struct device *device = module->device;
    size_t size;
    char *variable = find_variable(module, DEVICE_ENVIRONMENT_SYMBOL, &size);
    if (!variable) return; // The image has no kernel.
    struct device_environment environment = {0};
    copy_now(module, FROM_DEVICE, &environment, variable, min_u64(size, sizeof environment));
    if (size != sizeof environment || environment.version != DEVICE_ENVIRONMENT_VERSION)
        fatal("%s was built with another version of Heddle's device runtime; build it again",
              module->program->file);
    copy_now(module, FROM_DEVICE, &module->assumes_enough_teams,
             (char *)environment.assumes_enough_teams, sizeof module->assumes_enough_teams);
    environment = (struct device_environment){
        .version = DEVICE_ENVIRONMENT_VERSION,
        .device_number = device->number,
        .device_count = devices_count(),
        .processors = device->gpu.multiprocessors * device->gpu.threads_per_multiprocessor,
        .default_device = device->settings.default_device,
        .teams = (int32_t)device->settings.num_teams,
        .teams_thread_limit = (int32_t)device->settings.teams_thread_limit,
        .schedule_kind = device->settings.schedule,
        .schedule_chunk = device->settings.schedule_chunk,
    };
    copy_now(module, TO_DEVICE, &environment, variable, sizeof environment);
}

// For a `link` variable the entry is a pointer to it, which a map clause attaches. Under
// unified_shared_memory every entry is such a pointer, and holds the host's address from the start.
static void add_variable(struct module *module, const struct offload_entry *entry) {
    struct device *device = module->device;
    size_t size;
    char *address = find_variable(module, entry->name, &size);
    if (!address) return; // No device code uses it.
    if (size != entry->size)
        fatal("the variable %s of %s has %zu bytes on the host and %zu on the device", entry->name,
              module->program->file, (size_t)entry->size, size);
    if (module->program->requirements & REQUIRES_UNIFIED_MEMORY)
        copy_now(module, TO_DEVICE, entry->host, address, size);

    struct mapping fields = {.host = entry->host,
                             .base = entry->host,
                             .device = address,
                             .size = size,
                             .kind = MAPPING_VARIABLE};
    pthread_mutex_lock(&device->lock);
    if (!table_find_any(&device->table, entry->host, size))
        VECTOR_PUSH(module->variables, table_add(&device->table, fields));
    pthread_mutex_unlock(&device->lock);
}

static void announce(const struct module *module, enum event_kind kind) {
    event_instant(&(struct event){.kind = kind,
                                  .device = module->device->number,
                                  .name = module->program->file,
                                  .from = module->image.bytes,
                                  .size = module->image.size});
}

void modules_load(struct device *device, const struct program *program) {
    struct module *module = allocate_zeroed(1, sizeof *module, "a device image");
    module->device = device;
    module->program = program;
    VECTOR_PUSH(device->modules, module);
    if (!program_choose_image(program, &device->gpu, &module->image, &module->refusal)) return;
    set_limits(device, module->image);
    if (!gpu_module_load(&device->gpu, module->image, &module->handle)) {
        module->handle = NULL;
        snprintf(module->refusal.text, sizeof module->refusal.text,
                 "the driver cannot load the device code of %s: %s", program->file, gpu_error());
        return;
    }
    announce(module, EVENT_IMAGE_LOAD);
    write_environment(module);
    pthread_mutex_lock(&device->lock);
    device->unified_memory |= (program->requirements & REQUIRES_UNIFIED_MEMORY) != 0;
    pthread_mutex_unlock(&device->lock);
    FOR_EACH_ENTRY (entry, program) {
        if (entry_role(entry) == ENTRY_IS_VARIABLE) add_variable(module, entry);
        if (entry_role(entry) == ENTRY_IS_FUNCTION) add_host_range(module, entry);
    }
    require(module, run_structors(module, CONSTRUCTORS), "run the constructors");
}

static void destruct(struct module *module) {
    if (module->constructed)
        require(module, run_structors(module, DESTRUCTORS) || gpu_driver_has_exited(),
                "run the destructors");
}

void modules_destruct(struct device *device) {
    for (size_t i = device->modules.count; i-- > 0;) destruct(device->modules.at[i]);
}

static int compare_kernels(const void *one, const void *other) {
    // Either is a kernel or a key, which is the kernel's first field alone.
    uintptr_t a = (uintptr_t)*(const void *const *)one, b = (uintptr_t)*(const void *const *)other;
    return (a > b) - (a < b);
}

static void unload(struct module *module) {
    struct device *device = module->device;
    destruct(module);
    pthread_mutex_lock(&device->lock);
    FOR_EACH (variable, module->variables) table_discard(&device->table, *variable);
    FOR_EACH (kernel, module->kernels) {
        tdelete(*kernel, &device->kernels, compare_kernels);
        free(*kernel);
    }
    pthread_mutex_unlock(&device->lock);
    if (module->handle) {
        announce(module, EVENT_IMAGE_UNLOAD);
        require(module, gpu_module_unload(&device->gpu, module->handle) || gpu_driver_has_exited(),
                "unload the device code");
    }
    free(module->variables.at);
    free(module->kernels.at);
    free(module);
}

void modules_unload(struct device *device, const struct program *program) {
    if (!program) modules_destruct(device);
    size_t kept = 0;
    FOR_EACH (module, device->modules) {
        if (!program || (*module)->program == program)
            unload(*module);
        else
            device->modules.at[kept++] = *module;
    }
    device->modules.count = kept;
}

static struct kernel *add_kernel(struct module *module, const struct offload_entry *entry) {
    struct device *device = module->device;
    struct kernel *kernel = allocate_zeroed(1, sizeof *kernel, "a kernel");
    kernel->host = entry->host;
    kernel->name = entry->name;
    if (!gpu_kernel_find(&device->gpu, module->handle, entry->name, &kernel->code))
        fatal("cannot find the kernel %s of %s: %s", entry->name, module->program->file,
              gpu_error());

    char *name;
    if (asprintf(&name, "%s" KERNEL_ENVIRONMENT_SUFFIX, entry->name) < 0)
        fatal("out of memory for a kernel");
    char *environment = find_variable(module, name, NULL);
    free(name);
    kernel->is_bare = !environment;
    kernel->assumes_enough_teams = module->assumes_enough_teams;
    if (environment)
        copy_now(module, FROM_DEVICE, &kernel->environment, environment,
                 sizeof kernel->environment);

    VECTOR_PUSH(module->kernels, kernel);
    pthread_mutex_lock(&device->lock);
    if (!tsearch(kernel, &device->kernels, compare_kernels)) fatal("out of memory for a kernel");
    pthread_mutex_unlock(&device->lock);
    return kernel;
}

// A refused library's region cannot run on the host in its place: its data may be on the device.
static struct kernel *load_kernel(struct device *device, const void *host,
                                  const struct origin *origin) {
    const char *reason = "no program has registered it";
    FOR_EACH (slot, device->modules) {
        struct module *module = *slot;
        if (module->program->is_foreign) {
            reason = module->refusal.text;
            continue;
        }
        FOR_EACH_ENTRY (entry, module->program) {
            if (entry->host != host || entry_role(entry) != ENTRY_IS_KERNEL) continue;
            if (module->handle) return add_kernel(module, entry);
            fatal("cannot run the target region%s on device %d: %s", describe_place(origin).text,
                  device->number, module->refusal.text);
        }
    }
    fatal("cannot run the target region%s on device %d: %s", describe_place(origin).text,
          device->number, reason);
}

static struct kernel *find_known(struct device *device, const void *host) {
    pthread_mutex_lock(&device->lock);
    struct kernel **node = tfind(&host, &device->kernels, compare_kernels);
    struct kernel *kernel = node ? *node : NULL;
    pthread_mutex_unlock(&device->lock);
    return kernel;
}

struct kernel *modules_find_kernel(struct device *device, const void *host,
                                   const struct origin *origin) {
    struct kernel *kernel = find_known(device, host);
    if (likely(kernel)) return kernel;
    pthread_mutex_lock(&device->load_lock);
    kernel = find_known(device, host);
    if (!kernel) kernel = load_kernel(device, host, origin);
    pthread_mutex_unlock(&device->load_lock);
    return kernel;
}
