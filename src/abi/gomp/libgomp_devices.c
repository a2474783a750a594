// libgomp's devices, for the core's device routines. Each is served by libgomp's own routine.
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "abi/gomp/libgomp.h"
#include "base/alloc.h"
#include "core/device/device.h"
#include "os/library.h"

#define OWN(routine) LIBGOMP(routine, routine)

static _Atomic bool is_attached;

int libgomp_device_count(void) {
    return load_acquire(&is_attached) ? OWN(omp_get_num_devices)() : 0;
}

static int number_of(int device) {
    return device == PROVIDER_HOST ? libgomp_device_count() : device;
}

static const char *uid_of(int device) {
    __auto_type find = OWN(omp_get_uid_from_device);
    return find ? find(device) : NULL;
}

static void *allocate(int device, enum driver_memory kind, size_t size, UNUSED const void *caller) {
    return kind == MEMORY_DEVICE ? OWN(omp_target_alloc)(size, device) : NULL;
}

static void release(int device, UNUSED enum driver_memory kind, void *address,
                    UNUSED const void *caller) {
    OWN(omp_target_free)(address, device);
}

static bool copy_now(const struct device_copy *copy, UNUSED const void *caller) {
    const struct copy_side *to = &copy->to, *from = &copy->from;
    if (!copy->rank)
        return !OWN(omp_target_memcpy)(to->address, from->address, copy->element_size, 0, 0,
                                       number_of(to->device), number_of(from->device));
    return !OWN(omp_target_memcpy_rect)(to->address, from->address, copy->element_size,
                                        (int)copy->rank, copy->volume, to->offsets, from->offsets,
                                        to->dimensions, from->dimensions, number_of(to->device),
                                        number_of(from->device));
}

// Only the newest libgomp can fill memory, so this copies a filled buffer.
static bool fill(int device, void *address, int byte, size_t size, UNUSED bool nowait,
                 UNUSED const void *caller) {
    size_t piece = min_u64(size, 1 << 20);
    void *bytes = memset(allocate_aligned(piece, CACHE_LINE, "omp_target_memset"), byte, piece);
    bool is_filled = true;
    for (size_t done = 0; is_filled && done < size; done += piece)
        is_filled = !OWN(omp_target_memcpy)(address, bytes, min_u64(piece, size - done), done, 0,
                                            device, number_of(PROVIDER_HOST));
    free(bytes);
    return is_filled;
}

// omp_get_mapped_ptr came with GCC 13, but `target data use_device_ptr` gives the same in each.
static void *mapped_address(int device, const void *host) {
    typedef void data_begin(int, size_t, void **, const size_t *, const unsigned short *);
    static const unsigned short use_device_pointer = 0x0e;
    void *address = (void *)host;
    if (!OWN(omp_target_is_present)(host, device)) return NULL;
    LIBGOMP(GOMP_target_data_ext, data_begin)(device, 1, &address, &(size_t){0},
                                              &use_device_pointer);
    LIBGOMP(GOMP_target_end_data, void(void))();
    return address;
}

static bool is_accessible(int device, const void *host, size_t size) {
    __auto_type ask = OWN(omp_target_is_accessible);
    return ask && ask(host, size, device);
}

static bool associate(int device, const void *host, void *address, size_t size,
                      UNUSED const void *caller) {
    return !OWN(omp_target_associate_ptr)(host, address, size, 0, device);
}

static bool disassociate(int device, const void *host, UNUSED const void *caller) {
    return !OWN(omp_target_disassociate_ptr)(host, device);
}

static bool pause_device(int device, bool hard) {
    __auto_type pause = OWN(omp_pause_resource);
    return !pause || !pause(hard ? omp_pause_hard : omp_pause_soft, device);
}

// The construct then gives omp_interop_none, as it may.
static struct interop *create_no_interop(UNUSED int device, UNUSED bool targetsync) { return NULL; }

void libgomp_attach_devices(void) {
    static const struct offload_provider provider = {
        .device_count = libgomp_device_count,
        .device_uid = uid_of,
        .allocate = allocate,
        .release = release,
        .copy = copy_now,
        .fill = fill,
        .mapped_address = mapped_address,
        .is_accessible = is_accessible,
        .associate = associate,
        .disassociate = disassociate,
        .interop_create = create_no_interop,
        .pause = pause_device,
    };
    store_release(&is_attached, true);
    if (!device_provider()) device_attach(&provider);
}

void libgomp_attach_if_only_data(_Atomic bool *has_looked, const void *user) {
    if (load_acquire(has_looked) || load_acquire(&is_attached)) return;
    bool has_data = os_loaded_code_names("GOMP_target_data") ||
                    os_loaded_code_names("GOMP_target_enter_exit_data");
    if (has_data && !os_loaded_code_names("GOMP_target_ext") && libgomp_load(user))
        libgomp_attach_devices();
    store_release(has_looked, true);
}
