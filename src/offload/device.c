#include "offload/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/message.h"
#include "offload/events.h"
#include "offload/modules.h"
#include "offload/operation.h"

enum { POOL_SHARE = 32 }; // By default, the pool may keep this fraction of the device's memory.

// Written by discover, and in the child of a fork.
static struct device *devices;
static int device_count;
static enum offload_policy policy;
static struct refusal absence; // Why there is no device.
static bool lost_in_fork;

static _Atomic bool exiting;

static void set_absence(const char *reason) {
    snprintf(absence.text, sizeof absence.text, "%s", reason);
}

// The driver cannot be used in the child of a process that has initialized it.
static void lose_devices(void) {
    lost_in_fork = device_count > 0;
    if (lost_in_fork) set_absence("the process was forked from one that had already used the GPU");
    device_count = 0;
}

static void set_up(struct device *device, int number) {
    device->number = number;
    heddle_device_settings(number, &device->settings);
    pthread_mutex_init(&device->load_lock, NULL);
    pthread_mutex_init(&device->lock, NULL);
    pthread_cond_init(&device->progress, NULL);
    completer_init(&device->completer);

    // The virtual GPU checks accesses against exact sizes, and poisons each new block.
    size_t usual = device->gpu.is_virtual ? 0 : device->gpu.memory_size / POOL_SHARE;
    size_t chosen = device->settings.offload_pool;
    device->pool.gpu = &device->gpu;
    device->pool.capacity = chosen == SIZE_MAX ? usual : chosen;
    pthread_mutex_init(&device->pool.lock, NULL);
}

// A GPU that cannot run all the programs so far is no device. Otherwise their data would be mapped
// to it while their regions ran on the host, and copying it back would undo their work.
static void add_gpu(int index) {
    struct device *device = &devices[device_count];
    if (!gpu_describe(&device->gpu, index))
        set_absence(gpu_error());
    else if (programs_accept(&device->gpu, &absence))
        set_up(device, device_count++);
}

static void discover(void) {
    struct settings given;
    heddle_device_settings(0, &given);
    policy = given.target_offload;
    warnings_enable(given.warnings);
    events_start(given.offload_trace);
    if (policy == OFFLOAD_DISABLED) return;

    pthread_atfork(NULL, NULL, lose_devices);
    int gpus = gpu_count();
    if (gpus == 0) {
        set_absence(gpu_error());
        if (given.offload_trace) inform("no device: %s", absence.text);
        return;
    }
    devices = allocate_lines(gpus * sizeof *devices, "the devices");
    for (int index = 0; index < gpus; index++) add_gpu(index);
    if (device_count == 0 && policy != OFFLOAD_MANDATORY)
        warn_user("target regions run on the host: %s", absence.text);
    else if (device_count > 0 && device_count < gpus)
        warn_user("%d of %d GPUs cannot be used: %s", gpus - device_count, gpus, absence.text);
}

// A library's constructor may get here while it holds the dynamic loader's lock. So the thread that
// others wait for must not need that lock.
static COLD void discover_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct settings given;
    heddle_device_settings(0, &given);
    if (given.target_offload != OFFLOAD_DISABLED) gpu_find_driver();
    pthread_once(&once, discover);
}

int devices_count(void) {
    static _Atomic bool discovered;
    if (unlikely(!load_acquire(&discovered))) {
        discover_once();
        store_release(&discovered, true);
    }
    return device_count;
}

struct device *device_at(int number) { return &devices[number]; }

bool devices_are_exiting(void) { return load_relaxed(&exiting); }

void devices_abandon(void) { store_relaxed(&exiting, true); }

static void announce(const struct device *device, enum event_kind kind) {
    event_instant(
        &(struct event){.kind = kind, .device = device->number, .name = device->gpu.model});
}

// Lets deferred work end, then runs the device's destructors. Nothing is taken down: other threads
// and later exit handlers may still use the device, for as long as the driver lets them.
static void finish_at_exit(void) {
    if (exchange_relaxed(&exiting, true)) return;
    for (struct device *device = devices; device < devices + device_count; device++) {
        completer_wait_until_idle(&device->completer);
        pthread_mutex_lock(&device->load_lock);
        modules_destruct(device);
        if (device->started) announce(device, EVENT_DEVICE_STOP);
        pthread_mutex_unlock(&device->load_lock);
    }
}

static void start(struct device *device) {
    if (!gpu_start(&device->gpu))
        fatal("cannot start device %d (%s): %s", device->number, device->gpu.model, gpu_error());
    device->started = true;
    // Registered after the driver's own exit handlers, so that it runs before them.
    static _Atomic bool registered;
    if (!exchange_relaxed(&registered, true) && atexit(finish_at_exit) != 0)
        fatal("out of memory for an exit handler");
    announce(device, EVENT_DEVICE_START);
}

static COLD void catch_up(struct device *device) {
    events_connect_tools();
    pthread_mutex_lock(&device->load_lock);
    if (!device->started) start(device);
    uint64_t latest = load_relaxed(&programs_latest);
    uint64_t serial = max_u64(load_relaxed(&device->loaded), 1) - 1;
    for (const struct program *next; (next = programs_visit_after(serial)); serial = next->serial)
        modules_load(device, next);
    store_release(&device->loaded, max_u64(serial, latest) + 1);
    pthread_mutex_unlock(&device->load_lock);
}

struct device *device_ready(int number) {
    struct device *device = &devices[number];
    if (unlikely(load_acquire(&device->loaded) <= load_relaxed(&programs_latest))) catch_up(device);
    return device;
}

static COLD void check_host_fallback(int64_t number, const struct origin *origin) {
    if (number == INVALID_DEVICE)
        fatal("the construct%s names omp_invalid_device", describe_place(origin).text);
    if (device_count > 0 && number != device_count)
        fatal("the construct%s names device %lld, but the devices are 0 to %d and the host is %d",
              describe_place(origin).text, (long long)number, device_count - 1, device_count);
    if (device_count == 0 && policy == OFFLOAD_MANDATORY)
        fatal("OMP_TARGET_OFFLOAD is mandatory, and the construct%s has no device: %s",
              describe_place(origin).text, absence.text);
    if (lost_in_fork) WARN_ONCE("target regions run on the host: %s", absence.text);
}

struct device *device_select(int64_t number, const struct origin *origin) {
    int count = devices_count();
    if (number == DEFAULT_DEVICE) number = omp_get_default_device();
    if (likely(number >= 0 && number < count)) return device_ready((int)number);
    // As the default device, -1 is omp_initial_device.
    if (number != -1) check_host_fallback(number, origin);
    return NULL;
}

void devices_unload(const struct program *program) {
    for (struct device *device = devices; device < devices + device_count; device++) {
        pthread_mutex_lock(&device->load_lock);
        modules_unload(device, program);
        pthread_mutex_unlock(&device->load_lock);
    }
}

// Memory that the program has allocated stays valid, and keeps the context alive.
static bool stop(struct device *device) {
    modules_unload(device, NULL);
    operations_clear_device(device);
    store_relaxed(&device->loaded, 0);
    if (!pool_drain(&device->pool)) return false;
    if (load_relaxed(&device->leases) > 0) return true;
    announce(device, EVENT_DEVICE_STOP);
    device->started = false;
    return gpu_stop(&device->gpu);
}

bool device_pause(struct device *device, bool hard) {
    pthread_mutex_lock(&device->load_lock);
    pthread_mutex_lock(&device->lock);
    bool paused = device->busy_operations == 0;
    pthread_mutex_unlock(&device->lock);
    if (paused && device->started) paused = hard ? stop(device) : pool_drain(&device->pool);
    pthread_mutex_unlock(&device->load_lock);
    return paused;
}
