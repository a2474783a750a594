// The back end: what the rest of the library needs of a GPU. cuda/ implements it.
//
// Any thread may call any function. One that returns false leaves the reason in gpu_error(). Work
// given to a stream is done in order, possibly after the call has returned, so host memory that it
// names must stay as it is until the stream has been waited for.
#pragma once

#include "core/device/provider.h"
#include "device/launch.h"
#include "offload/cuda/driver_api.h"

typedef CUstream gpu_stream;
typedef CUevent gpu_marker;
typedef CUmodule gpu_module;

struct gpu {
    CUdevice handle;
    CUcontext context; // From gpu_start on.
    char model[128];
    char uid[48];
    bool is_virtual;
    int architecture; // 90 for sm_90.
    size_t memory_size;
    int multiprocessors, threads_per_multiprocessor;
    int max_blocks, max_pitch;
    int shared_size, max_shared_size; // Of a block: by default, and on request.
    int reaches_host_memory;          // All of it, as unified_shared_memory requires.
};

// The calling thread's last failure.
const char *gpu_error(void);

// Whether that failure came from a driver that has already shut down, as the process exits.
bool gpu_driver_has_exited(void);

// Does the part of gpu_count that needs the dynamic loader. Many threads may call it at once.
void gpu_find_driver(void);

// Called once, by a thread that has called gpu_find_driver. Without a driver or without a GPU,
// returns 0 and leaves the reason in gpu_error().
int gpu_count(void);
bool gpu_describe(struct gpu *gpu, int index);
bool gpu_start(struct gpu *gpu);
bool gpu_stop(struct gpu *gpu);
void gpu_describe_interop(const struct gpu *gpu, gpu_stream stream, struct interop *interop);

// The size of each thread's stack, and of the heap that malloc has on the device.
enum gpu_limit { LIMIT_STACK, LIMIT_HEAP };
bool gpu_get_limit(const struct gpu *gpu, enum gpu_limit limit, size_t *size);
bool gpu_set_limit(const struct gpu *gpu, enum gpu_limit limit, size_t size);

// Memory. Releasing it may wait for all of the device's work.
bool gpu_allocate(const struct gpu *gpu, enum driver_memory kind, size_t size, char **address);
bool gpu_release(const struct gpu *gpu, enum driver_memory kind, char *address);
bool gpu_pin(const struct gpu *gpu, void *host, size_t size);
bool gpu_unpin(const struct gpu *gpu, void *host);
bool gpu_can_reach(const struct gpu *gpu, const void *host);

// Streams, and markers that record a point in one.
bool gpu_stream_create(const struct gpu *gpu, gpu_stream *stream);
bool gpu_stream_destroy(const struct gpu *gpu, gpu_stream stream);
bool gpu_stream_wait(const struct gpu *gpu, gpu_stream stream);
bool gpu_stream_follow(const struct gpu *gpu, gpu_stream stream, gpu_marker marker);
bool gpu_marker_create(const struct gpu *gpu, bool timed, gpu_marker *marker);
bool gpu_marker_destroy(const struct gpu *gpu, gpu_marker marker);
bool gpu_marker_record(const struct gpu *gpu, gpu_marker marker, gpu_stream stream);
bool gpu_marker_interval(const struct gpu *gpu, const gpu_marker markers[2], uint64_t *nanoseconds);

// `call` runs on a thread of the driver once the stream's work has ended, well or badly. It may
// neither call the back end nor wait for anything that does.
struct gpu_notice {
    void (*call)(struct gpu_notice *notice);
};
bool gpu_stream_notify(const struct gpu *gpu, gpu_stream stream, struct gpu_notice *notice);

struct gpu_place {
    const struct gpu *gpu; // NULL for the host.
    char *address;
    size_t pitch; // From the start of one row to the next.
};

// Copies `rows` rows of `size` bytes. The stream is one of `gpu`, which is one of the two sides.
// With pageable host memory, a copy to the host returns only when it is done.
bool gpu_copy(const struct gpu *gpu, gpu_stream stream, struct gpu_place to, struct gpu_place from,
              size_t size, size_t rows);
bool gpu_fill(const struct gpu *gpu, gpu_stream stream, char *address, int byte, size_t size);

// Images.
struct image {
    const char *bytes;
    size_t size;
};

// 0 if the GPU cannot run the image, with the reason in gpu_error(). The highest rank fits best.
int gpu_rank_image(const struct gpu *gpu, struct image image);
bool image_mentions(struct image image, const char *text);
bool image_allocates(struct image image);
struct needs image_needs(struct image image);

bool gpu_module_load(const struct gpu *gpu, struct image image, gpu_module *module);
bool gpu_module_unload(const struct gpu *gpu, gpu_module module);

// NULL if the module has no such variable. `size` may be NULL.
char *gpu_module_variable(const struct gpu *gpu, gpu_module module, const char *name, size_t *size);

// Runs the constructors or the destructors of the module's variables, and waits for them.
enum structors { CONSTRUCTORS, DESTRUCTORS };
bool gpu_module_run(const struct gpu *gpu, gpu_stream stream, gpu_module module, struct image image,
                    enum structors which);

// Kernels.
struct gpu_kernel {
    CUfunction function;
    int max_block_size; // As its registers and its launch bounds allow.
    int usual_dynamic_shared_size, max_dynamic_shared_size;
};

struct gpu_grid {
    unsigned blocks[3], threads[3];
    unsigned dynamic_shared_size;
};

bool gpu_kernel_find(const struct gpu *gpu, gpu_module module, const char *name,
                     struct gpu_kernel *kernel);

// Lets launches ask for this much dynamic shared memory.
bool gpu_kernel_allow_shared(const struct gpu *gpu, const struct gpu_kernel *kernel, size_t size);

// How many blocks the whole GPU can hold at once.
bool gpu_kernel_occupancy(const struct gpu *gpu, const struct gpu_kernel *kernel,
                          unsigned block_size, size_t dynamic_shared_size, unsigned *blocks);

// `parameters` point at the values, which are read before the call returns.
bool gpu_launch(const struct gpu *gpu, gpu_stream stream, const struct gpu_kernel *kernel,
                const struct gpu_grid *grid, void **parameters);
