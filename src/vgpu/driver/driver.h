// The objects behind the driver's handles. One lock guards every field here that changes; it is
// released while work runs and while a call waits.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "vgpu/alloc.h"
#include "vgpu/driver/api.h"
#include "vgpu/machine/memory.h"
#include "vgpu/model.h"

// Read from the environment by cuInit.
struct driver_settings {
    uint64_t devices, seed, step_limit, is_unified;
    struct model model;
};
extern struct driver_settings driver_settings;
void driver_settings_read(void);

static inline uint64_t device_memory_bytes(void) {
    return (uint64_t)driver_settings.model.memory_gib << 30;
}

static inline bool device_is_valid(CUdevice device) {
    return (uint64_t)device < driver_settings.devices;
}

enum handle_kind { HANDLE_STREAM, HANDLE_EVENT, HANDLE_MODULE, HANDLE_FUNCTION, HANDLE_LINK };

// The first field of each object that a program holds, other than a context.
struct handle {
    enum handle_kind kind;
    CUcontext context;
};

// Each context has all of its device's memory to itself.
struct CUctx_st {
    struct device_memory memory;
    unsigned retains;
    CUresult failure;        // The first fault of a kernel, which every later call returns.
    _Atomic bool has_failed; // The same, for running kernels, which read it without the lock.
    size_t stack_limit, printf_limit;
    bool has_used_heap, has_printed; // Then that limit is fixed.
    cpu_set_t cpus; // Of the thread that made it, which the driver's own threads inherit.
    uint64_t launches;
    VECTOR(CUstream) streams; // The first is the default stream.
};

// Something that a stream does, at the start of a larger structure.
struct work {
    struct work *next;
    struct timespec start_by; // Even if nobody has asked for it.
    // Called once, with the lock, which it may release. After a failure it only cleans up.
    CUresult (*run)(struct work *work, CUresult status);
};

// Streams are reused and never freed, and their counts only grow, so a mark stays meaningful.
struct CUstream_st {
    struct handle handle;
    bool is_open, is_blocking, has_thread;
    uint64_t submitted, wanted, completed;
    struct work *first, *last;
    pthread_cond_t has_work, has_progressed;
};

// The moment at which a stream has completed `count` pieces of work. A zeroed mark has passed.
struct mark {
    CUstream stream;
    uint64_t count;
};

// context.c

extern pthread_mutex_t driver_lock;

// Marks the calling thread as one of the driver's, from which no call is permitted.
void become_driver_thread(void);

enum need { NEED_INIT, NEED_CONTEXT };
CUresult enter_driver(enum need need);
void leave_driver(const CUresult *status);

// Starts a driver call: holds the lock until the function returns, or returns why it cannot go on.
#define ENTER(need)                                                                                \
    __attribute__((cleanup(leave_driver))) const CUresult entered = enter_driver(need);            \
    if (entered) return entered

#define TRY(call)                                                                                  \
    do {                                                                                           \
        CUresult failure = (call);                                                                 \
        if (failure) return failure;                                                               \
    } while (0)

CUcontext current_context(void);
bool context_is_valid(CUcontext context);
void context_set_failure(CUcontext context, CUresult failure);

// The handle belongs to the current context.
void handle_open(struct handle *handle, enum handle_kind kind);
void handle_close(struct handle *handle);
bool handle_is_open(const void *handle, enum handle_kind kind);
bool handle_is_current(const void *handle, enum handle_kind kind);

// limits.c

// Gives a new context the default limits, and sets their memory aside.
void limits_start(CUcontext context);

// Sets memory aside for a stack of this size for every thread that the device holds.
CUresult set_stack_limit(CUcontext context, size_t bytes);

// stream.c

// Checks a stream of the current context, and replaces the names of the default stream by it.
CUresult stream_resolve(CUstream *stream);

// Takes over `work`, which is freed after it has run.
struct mark stream_submit(CUstream stream, struct work *work);
void stream_submit_wait(CUstream stream, struct mark mark);

// These make the work start. Those that wait return the failure of the context.
bool mark_has_passed(struct mark mark);
CUresult mark_wait(struct mark mark);
CUresult context_wait(CUcontext context);

// launch.c

// Prints why a context has failed.
void report_fault(const char *report);
