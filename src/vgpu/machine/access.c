#include "vgpu/machine/access.h"

#include <sys/mman.h>
#include <unistd.h>

#include "vgpu/machine/memory.h"
#include "vgpu/names.h"

enum { REASON_SIZE = 400 };

static void forget(struct cached_range *range) {
    memory_drop(range->allocation);
    *range = (struct cached_range){0};
}

static void forget_ranges(struct launch *launch, bool only_freed) {
    for (enum direction direction = READ; direction <= WRITE; direction++) {
        for (unsigned site = 0; site < ACCESS_SITES; site++) {
            struct cached_range *range = &launch->cache[direction][site];
            if (range->allocation && (!only_freed || load_relaxed(&range->allocation->is_freed)))
                forget(range);
        }
    }
}

void refresh_cache(struct launch *launch) {
    uint64_t generation = memory_generation();
    if (generation != launch->memory_generation) forget_ranges(launch, true);
    launch->memory_generation = generation;
}

void clear_cache(struct launch *launch) { forget_ranges(launch, false); }

static bool is_accessible(const struct launch *launch, const struct allocation *allocation,
                          enum direction direction) {
    if (allocation->use == USE_CONSTANT && direction == WRITE) return false;
    return memory_is_visible(allocation, launch->request.kernel->module->memory);
}

static void cache_host_page(struct cached_range *range, uint64_t address) {
    uint64_t size = sysconf(_SC_PAGESIZE);
    unsigned char *page = (unsigned char *)(uintptr_t)(address & -size);
    unsigned char is_resident;
    if (!mincore(page, size, &is_resident))
        *range = (struct cached_range){(uintptr_t)page, size, page, NULL};
}

static unsigned char *in_global(struct launch *launch, unsigned site, uint64_t address,
                                unsigned size, enum direction direction) {
    struct cached_range *range = &launch->cache[direction][site];
    if (in_range(range, address, size)) return in_range(range, address, size);
    forget(range);
    struct allocation *found = memory_find(address, size);
    if (found && is_accessible(launch, found, direction))
        *range = (struct cached_range){found->address, found->size, found->bytes, found};
    else if (found)
        memory_drop(found);
    else if (launch->request.shares_host_memory)
        cache_host_page(range, address);
    return in_range(range, address, size);
}

static void explain_stack(const struct thread *thread, uint64_t address, char *reason) {
    uint64_t owner = (address - STACK_WINDOWS) >> STACK_WINDOW_BITS;
    if (owner == (thread->windows[SPACE_LOCAL] - STACK_WINDOWS) >> STACK_WINDOW_BITS)
        snprintf(reason, REASON_SIZE,
                 "out of bounds of the thread's stack, or in a function that has returned");
    else
        snprintf(reason, REASON_SIZE,
                 "on another thread's stack, that of thread %lu in team %lu, which is private",
                 owner % MAX_TEAM_THREADS, owner / MAX_TEAM_THREADS);
}

static void explain_shared(const struct thread *thread, uint64_t address, char *reason) {
    const struct launch *launch = thread->launch;
    uint64_t offset = address - thread->windows[SPACE_SHARED];
    if (offset >> SHARED_WINDOW_BITS) {
        snprintf(reason, REASON_SIZE, "in another team's shared memory, that of team %lu",
                 (address - SHARED_WINDOWS) >> SHARED_WINDOW_BITS);
        return;
    }
    int64_t nearest = (int64_t)offset - DYNAMIC_SHARED_OFFSET;
    snprintf(reason, REASON_SIZE,
             "out of bounds, at offset %ld of %u bytes of dynamic shared memory", nearest,
             launch->request.dynamic_shared_bytes);
    uint64_t least = nearest < 0 ? -nearest : 0;
    FOR_EACH (index, launch->request.needs->shared_variables) {
        const struct shared_variable *variable = &launch->request.kernel->module->shared.at[*index];
        int64_t within = (int64_t)offset - variable->offset;
        uint64_t distance =
            within < 0 ? -(uint64_t)within : within - min_u64(within, variable->size);
        if (distance >= least) continue;
        least = distance;
        snprintf(reason, REASON_SIZE, "out of bounds, at offset %ld of shared '%.200s' (%u bytes)",
                 within, READABLE(variable->name), variable->size);
    }
}

static void explain_global(const struct launch *launch, uint64_t address, unsigned size,
                           char *reason) {
    struct allocation *found = memory_find(address, size);
    const struct device_memory *own = launch->request.kernel->module->memory;
    if (found && found->owner != own)
        snprintf(reason, REASON_SIZE, "memory of device %d, but the kernel runs on device %d",
                 found->owner->ordinal, own->ordinal);
    else if (found)
        snprintf(reason, REASON_SIZE, "'%.200s' is constant", READABLE(found->name));
    else
        memory_describe(address, size, reason, REASON_SIZE);
    memory_drop(found);
}

// LLVM reads the last three words of a shared variable as a vector of four, and ignores the fourth.
static unsigned used_bytes(const struct thread *thread, uint64_t address, unsigned size,
                           enum direction direction) {
    bool is_static = address - thread->windows[SPACE_SHARED] < DYNAMIC_SHARED_OFFSET;
    return direction == READ && size == 16 && is_static ? 12 : size;
}

static unsigned char *in_any_space(struct thread *thread, unsigned site, uint64_t address,
                                   unsigned size, enum direction direction) {
    switch (space_of(address)) {
    case SPACE_LOCAL: return in_own_stack(thread, address, size);
    case SPACE_SHARED:
        return in_own_shared(thread, address, used_bytes(thread, address, size, direction));
    default: return in_global(thread->launch, site, address, size, direction);
    }
}

unsigned char *locate_slowly(struct thread *thread, const struct instruction *in, uint64_t address,
                             unsigned size, enum direction direction) {
    static const char *const names[] = {"generic", "global", "constant", "shared", "local"};
    enum space space = space_of(address);
    bool is_in_space = in->space == SPACE_GENERIC || in->space == space ||
                       (in->space == SPACE_CONST && space == SPACE_GLOBAL);
    unsigned char *bytes = in_any_space(thread, in->site, address, size, direction);
    if (bytes && is_in_space && !(address & (size - 1))) return bytes;

    char reason[REASON_SIZE];
    if (bytes && is_in_space)
        snprintf(reason, sizeof reason, "misaligned address");
    else if (bytes)
        snprintf(reason, sizeof reason, "a %s access to %s memory", names[in->space], names[space]);
    else if (space == SPACE_LOCAL)
        explain_stack(thread, address, reason);
    else if (space == SPACE_SHARED)
        explain_shared(thread, address, reason);
    else
        explain_global(thread->launch, address, size, reason);
    fault(thread, in, bytes && is_in_space ? FAULT_ALIGNMENT : FAULT_ADDRESS,
          "invalid %s of %u byte%s at %#lx: %s", direction == READ ? "read" : "write", size,
          size == 1 ? "" : "s", address, reason);
}

bool poll_may_have_changed(struct thread *thread) {
    const struct poll *poll = &thread->poll;
    const unsigned char *bytes =
        in_any_space(thread, poll->in->site, poll->address, poll->size, READ);
    return !bytes || read_memory(bytes, poll->size) != poll->value;
}
