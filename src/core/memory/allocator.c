#include "core/memory/allocator.h"

#include <limits.h>
#include <stdlib.h>

#include "base/message.h"
#include "config/settings.h"
#include "core/device/device.h"
#include "core/thread.h"
#include "os/mutex.h"

bool memory_space_find(omp_memspace_handle_t handle, struct memory_space *space) {
    *space = (struct memory_space){SOURCE_HOST, DEVICE_NUMBER_DEFAULT};
    switch ((uintptr_t)handle) {
    case GNU_DEFAULT_SPACE:
    case LLVM_DEFAULT_SPACE:
    case omp_large_cap_mem_space ... omp_cgroup_mem_space: return true;
    case llvm_omp_target_host_mem_space: space->source = SOURCE_PINNED; return true;
    case llvm_omp_target_shared_mem_space:
    case ompx_gnu_managed_mem_space: space->source = SOURCE_MANAGED; return true;
    case llvm_omp_target_device_mem_space: space->source = SOURCE_DEVICE; return true;
    case FIRST_DEVICE_SPACE ... MAX_PREDEFINED_HANDLE - 1:
        *space = (struct memory_space){SOURCE_DEVICE, (int)(handle - FIRST_DEVICE_SPACE)};
        return space->device < device_count();
    default: return false;
    }
}

omp_memspace_handle_t memory_space_for(int count, const int devices[], bool with_host,
                                       omp_memspace_handle_t base) {
    struct memory_space space;
    if (count < 1 || !devices || !memory_space_find(base, &space)) return omp_null_mem_space;
    int only = with_host ? PROVIDER_HOST : NO_DEVICE;
    bool several = false;
    for (int i = 0; i < count; i++) {
        int device = device_resolve(devices[i], "a memory space routine");
        if (device == NO_DEVICE) return omp_null_mem_space;
        several |= only != NO_DEVICE && only != device;
        only = device;
    }
    if (several) return llvm_omp_target_shared_mem_space;
    if (only != PROVIDER_HOST) return (omp_memspace_handle_t)(FIRST_DEVICE_SPACE + (uintptr_t)only);
    return base == omp_null_mem_space ? (omp_memspace_handle_t)LLVM_DEFAULT_SPACE : base;
}

#define ALLOCATOR(source, fallback_value)                                                          \
    {.space = {source, DEVICE_NUMBER_DEFAULT},                                                     \
     .alignment = 1,                                                                               \
     .fallback = (fallback_value),                                                                 \
     .partition = omp_atv_environment}

// The host has one kind of memory, so the standard's eight allocators are one.
static struct allocator predefined[] = {
    [SOURCE_HOST] = ALLOCATOR(SOURCE_HOST, omp_atv_null_fb),
    [SOURCE_PINNED] = ALLOCATOR(SOURCE_PINNED, omp_atv_null_fb),
    [SOURCE_MANAGED] = ALLOCATOR(SOURCE_MANAGED, omp_atv_null_fb),
    [SOURCE_DEVICE] = ALLOCATOR(SOURCE_DEVICE, omp_atv_null_fb),
};

static struct allocator *try_find(omp_allocator_handle_t handle) {
    switch ((uintptr_t)handle) {
    case omp_default_mem_alloc ... omp_thread_mem_alloc: return &predefined[SOURCE_HOST];
    case llvm_omp_target_host_mem_alloc:
    case ompx_gnu_pinned_mem_alloc: return &predefined[SOURCE_PINNED];
    case llvm_omp_target_shared_mem_alloc:
    case ompx_gnu_managed_mem_alloc: return &predefined[SOURCE_MANAGED];
    case llvm_omp_target_device_mem_alloc: return &predefined[SOURCE_DEVICE];
    default: return (uintptr_t)handle > MAX_PREDEFINED_HANDLE ? (struct allocator *)handle : NULL;
    }
}

struct allocator *allocator_find(omp_allocator_handle_t handle) {
    struct allocator *allocator = try_find(handle ? handle : allocator_default());
    if (!allocator) fatal("%u is not the handle of an allocator", (unsigned)handle);
    return allocator;
}

static bool is_between(uintptr_t value, uintptr_t first, uintptr_t last) {
    return value >= first && value <= last;
}

// Whether the value is one that the key takes. Traits that only permit or hint change nothing.
static bool set_trait(struct allocator *allocator, omp_alloctrait_key_t key, uintptr_t value) {
    if (value == omp_atv_default) return is_between(key, omp_atk_sync_hint, omp_atk_part_size);
    switch (key) {
    case omp_atk_sync_hint: return is_between(value, omp_atv_contended, omp_atv_private);
    case omp_atk_alignment: allocator->alignment = value; return __builtin_popcountl(value) == 1;
    case omp_atk_access: // omp_atv_device has the value of libgomp's omp_atv_all.
        return is_between(value, omp_atv_device, omp_atv_cgroup) || value == omp_atv_all ||
               value == omp_atv_memspace;
    case omp_atk_pool_size: allocator->pool_size = value; return true;
    case omp_atk_fallback:
        allocator->fallback = (omp_alloctrait_value_t)value;
        return is_between(value, omp_atv_default_mem_fb, omp_atv_allocator_fb);
    case omp_atk_fb_data:
        allocator->fallback_allocator = (omp_allocator_handle_t)value;
        return value == omp_null_allocator || try_find(allocator->fallback_allocator);
    case omp_atk_pinned:
        if (value == omp_atv_true && allocator->space.source == SOURCE_HOST)
            allocator->space.source = SOURCE_PINNED;
        return value <= omp_atv_true;
    case omp_atk_partition:
        if (!is_between(value, omp_atv_environment, omp_atv_interleaved)) return false;
        allocator->partition = (omp_alloctrait_value_t)value;
        return true;
    case omp_atk_pin_device:
    case omp_atk_preferred_device: return value <= INT_MAX;
    case omp_atk_device_access:
    case omp_atk_target_access: return is_between(value, omp_atv_single, omp_atv_multiple);
    case omp_atk_atomic_scope: return value == omp_atv_device || value == omp_atv_all;
    case omp_atk_part_size: return value > 0;
    default: return false;
    }
}

static bool is_hint(omp_alloctrait_key_t key) {
    return key == omp_atk_sync_hint || key == omp_atk_access || key == omp_atk_pinned ||
           key >= omp_atk_partition;
}

omp_allocator_handle_t allocator_create(omp_memspace_handle_t space, int count,
                                        const omp_alloctrait_t traits[], bool lenient) {
    struct allocator wanted = ALLOCATOR(SOURCE_HOST, omp_atv_default_mem_fb);
    wanted.lenient = lenient;
    if (!memory_space_find(space, &wanted.space) || (count > 0 && !traits))
        return omp_null_allocator;
    for (int i = 0; i < count; i++)
        if (!set_trait(&wanted, traits[i].key, traits[i].value) &&
            !(lenient && is_hint(traits[i].key)))
            return omp_null_allocator;
    if (wanted.fallback == omp_atv_allocator_fb && !wanted.fallback_allocator)
        return omp_null_allocator;
    struct allocator *allocator = malloc(sizeof *allocator);
    wanted.handle = (omp_allocator_handle_t)(uintptr_t)allocator;
    if (allocator) *allocator = wanted;
    return wanted.handle;
}

void allocator_destroy(omp_allocator_handle_t handle) {
    if ((uintptr_t)handle > MAX_PREDEFINED_HANDLE) free((struct allocator *)handle);
}

static omp_allocator_handle_t initial_default; // Written once, by read_initial_default.

static void read_initial_default(void) {
    initial_default =
        settings.allocator ? allocator_parse(settings.allocator) : omp_default_mem_alloc;
}

omp_allocator_handle_t allocator_default(void) {
    uintptr_t chosen = thread_current()->task->icvs->default_allocator;
    if (chosen) return (omp_allocator_handle_t)chosen;
    static struct os_once once;
    os_once(&once, read_initial_default);
    return initial_default;
}

void allocator_set_default(omp_allocator_handle_t handle) {
    if (!handle) handle = omp_default_mem_alloc;
    if (try_find(handle))
        icvs_modify(thread_current())->default_allocator = handle;
    else
        warn_user("omp_set_default_allocator: %u is not the handle of an allocator",
                  (unsigned)handle);
}
