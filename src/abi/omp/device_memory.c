// Device memory routines. Those that return an int give 0 or EINVAL.
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "abi/gomp/libgomp.h"
#include "abi/omp/depend_objects.h"
#include "abi/omp/routine.h"
#include "core/device/device.h"
#include "core/task/spawn.h"

ROUTINE("OMP_4.5", void *, omp_target_alloc, size_t size, int number) {
    static _Atomic bool has_looked;
    libgomp_attach_if_only_data(&has_looked, CALLER);
    int device = device_resolve(number, "omp_target_alloc");
    return device == NO_DEVICE ? NULL : device_allocate(device, size, CALLER);
}

ROUTINE("OMP_4.5", void, omp_target_free, void *address, int number) {
    int device = device_resolve(number, "omp_target_free");
    if (device != NO_DEVICE) device_release(device, address, CALLER);
}

ROUTINE("OMP_4.5", int, omp_target_is_present, const void *host, int number) {
    int device = device_resolve(number, "omp_target_is_present");
    if (device == NO_DEVICE) return false;
    return device == PROVIDER_HOST || !host || device_provider()->mapped_address(device, host);
}

ROUTINE("OMP_5.1.1", void *, omp_get_mapped_ptr, const void *host, int number) {
    int device = device_resolve(number, "omp_get_mapped_ptr");
    if (device == NO_DEVICE || !host) return NULL;
    return device == PROVIDER_HOST ? (void *)host : device_provider()->mapped_address(device, host);
}

ROUTINE("OMP_5.1.1", int, omp_target_is_accessible, const void *host, size_t size, int number) {
    int device = device_resolve(number, "omp_target_is_accessible");
    if (device == NO_DEVICE || !host) return false;
    return device == PROVIDER_HOST ||
           device_provider()->is_accessible(device, host, max_u64(size, 1));
}

ROUTINE("OMP_4.5", int, omp_target_associate_ptr, const void *host, const void *address,
        size_t size, size_t offset, int number) {
    int device = device_resolve(number, "omp_target_associate_ptr");
    if (device < 0 || !host || !address || size == 0) return EINVAL;
    char *start = (char *)address + offset;
    return device_provider()->associate(device, host, start, size, CALLER) ? 0 : EINVAL;
}

ROUTINE("OMP_4.5", int, omp_target_disassociate_ptr, const void *host, int number) {
    int device = device_resolve(number, "omp_target_disassociate_ptr");
    if (device < 0 || !host) return EINVAL;
    return device_provider()->disassociate(device, host, CALLER) ? 0 : EINVAL;
}

// Copies and fills. Each has a routine that waits, and one that makes a target task; that one has a
// form for each front end's depend objects.

struct transfer {
    struct device_copy copy; // A fill has only its `to` and its `element_size`.
    bool is_fill;
    int byte;
    const void *caller;
    size_t arrays[]; // In a task: the five of a rectangle, which the caller need not keep.
};

struct deferral {
    depend_objects_decoder *decode;
    const void *objects;
    int count;
};

static bool transfer_now(const struct transfer *transfer) {
    const struct device_copy *copy = &transfer->copy;
    if (!transfer->is_fill) return device_copy(copy, transfer->caller);
    return device_fill(copy->to.device, copy->to.address, transfer->byte, copy->element_size,
                       copy->nowait, transfer->caller);
}

// The routine has returned by now. An offload library that fails has said why.
static void run_transfer(void *transfer) { transfer_now(transfer); }

static void transfer_later(const struct transfer *transfer, const struct deferral *deferral) {
    struct thread *self = thread_current();
    unsigned rank = transfer->copy.rank;
    struct task *task =
        task_create(self, run_transfer, sizeof *transfer + 5 * rank * sizeof(size_t),
                    _Alignof(struct transfer), TASK_TARGET);
    struct transfer *kept = task->payload;
    *kept = *transfer;
    struct device_copy *copy = &kept->copy;
    copy->nowait = true;
    const size_t **arrays[] = {&copy->volume, &copy->to.offsets, &copy->to.dimensions,
                               &copy->from.offsets, &copy->from.dimensions};
    for (size_t i = 0; rank > 0 && i < COUNT_OF(arrays); i++)
        *arrays[i] = memcpy(kept->arrays + i * rank, *arrays[i], rank * sizeof(size_t));

    bool depends = deferral->count > 0 && deferral->objects;
    struct dependence_list list;
    if (depends) deferral->decode(&list, deferral->objects, deferral->count);
    task_submit(self, task, depends ? &list : NULL, transfer->caller);
    if (depends) dependence_list_free(&list);
}

static int start(const struct transfer *transfer, const struct deferral *deferral) {
    if (!deferral) return transfer_now(transfer) ? 0 : EINVAL;
    transfer_later(transfer, deferral);
    return 0;
}

// Takes the program's device numbers in `copy`.
static int start_copy(struct device_copy copy, const struct deferral *deferral, const char *name,
                      const void *caller) {
    copy.to.device = device_resolve(copy.to.device, name);
    copy.from.device = device_resolve(copy.from.device, name);
    if (copy.to.device == NO_DEVICE || copy.from.device == NO_DEVICE ||
        !device_copy_is_valid(&copy))
        return EINVAL;
    return start(&(struct transfer){.copy = copy, .caller = caller}, deferral);
}

#define PLAIN_PARAMETERS                                                                           \
    void *to, const void *from, size_t size, size_t to_offset, size_t from_offset, int to_device,  \
        int from_device
#define PLAIN_ARGUMENTS to, from, size, to_offset, from_offset, to_device, from_device

static int copy_plain(PLAIN_PARAMETERS, const struct deferral *deferral, const char *name,
                      const void *caller) {
    struct device_copy copy = {
        .to = {.address = to ? (char *)to + to_offset : NULL, .device = to_device},
        .from = {.address = from ? (char *)from + from_offset : NULL, .device = from_device},
        .element_size = size};
    return start_copy(copy, deferral, name, caller);
}

#define RECTANGLE_PARAMETERS                                                                       \
    void *to, const void *from, size_t element_size, int rank, const size_t *volume,               \
        const size_t *to_offsets, const size_t *from_offsets, const size_t *to_dimensions,         \
        const size_t *from_dimensions, int to_device, int from_device
#define RECTANGLE_ARGUMENTS                                                                        \
    to, from, element_size, rank, volume, to_offsets, from_offsets, to_dimensions,                 \
        from_dimensions, to_device, from_device

static int copy_rectangle(RECTANGLE_PARAMETERS, const struct deferral *deferral, const char *name,
                          const void *caller) {
    if (!to && !from) return INT_MAX; // The most dimensions.
    if (rank < 1 || !volume || !to_offsets || !from_offsets || !to_dimensions || !from_dimensions)
        return EINVAL;
    struct device_copy copy = {.to = {to, to_device, to_offsets, to_dimensions},
                               .from = {(char *)from, from_device, from_offsets, from_dimensions},
                               .element_size = element_size,
                               .rank = rank,
                               .volume = volume};
    return start_copy(copy, deferral, name, caller);
}

#define FILL_PARAMETERS void *address, int byte, size_t size, int number
#define FILL_ARGUMENTS address, byte, size, number

// Returns `address`, or NULL on failure.
static void *fill(FILL_PARAMETERS, const struct deferral *deferral, const char *name,
                  const void *caller) {
    int device = device_resolve(number, name);
    if (device == NO_DEVICE || !address) return NULL;
    struct transfer transfer = {
        .copy = {.to = {.address = address, .device = device}, .element_size = size},
        .is_fill = true,
        .byte = byte,
        .caller = caller};
    return start(&transfer, deferral) == 0 ? address : NULL;
}

#define TRANSFER(version, async_version, result, name, function, SHAPE)                            \
    ROUTINE(version, result, omp_##name, SHAPE##_PARAMETERS) {                                     \
        return function(SHAPE##_ARGUMENTS, NULL, "omp_" #name, CALLER);                            \
    }                                                                                              \
    GNU_FORM(async_version, result, omp_##name##_async, SHAPE##_PARAMETERS, int count,             \
             omp_depend_t *objects) {                                                              \
        struct deferral deferral = {gomp_decode_depend_objects, objects, count};                   \
        return function(SHAPE##_ARGUMENTS, &deferral, "omp_" #name "_async", CALLER);              \
    }                                                                                              \
    LLVM_FORM(result, omp_##name##_async, SHAPE##_PARAMETERS, int count, omp_depend_t *objects) {  \
        struct deferral deferral = {kmp_decode_depend_objects, objects, count};                    \
        return function(SHAPE##_ARGUMENTS, &deferral, "omp_" #name "_async", CALLER);              \
    }                                                                                              \
    EXPORT_LLVM(llvm_omp_##name##_async, ompc_##name##_async)

TRANSFER("OMP_4.5", "OMP_5.1.1", int, target_memcpy, copy_plain, PLAIN);
TRANSFER("OMP_4.5", "OMP_5.1.1", int, target_memcpy_rect, copy_rectangle, RECTANGLE);
TRANSFER("GOMP_6.0.1", "GOMP_6.0.1", void *, target_memset, fill, FILL);
