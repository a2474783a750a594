// LLVM's taskgroups and task reductions. The runtime makes, combines and destroys each thread's
// private copies, with the compiler's functions. A copy is made when its thread first asks.
#include <stdlib.h>
#include <string.h>

#include "abi/kmp/types.h"
#include "base/alloc.h"
#include "base/message.h"
#include "core/task/group.h"

struct kmp_reduction {
    void *shared;
    void *original; // For the initializer; `shared` if NULL.
    size_t size;
    void (*initialize)(void *copy, void *original);
    void (*destroy)(void *copy);
    void (*combine)(void *into, void *copy);
    uint32_t flags;
};

// Before OpenMP 5.0 there was no original.
struct kmp_old_reduction {
    void *shared;
    size_t size;
    void (*initialize)(void *copy, void *ignored);
    void (*destroy)(void *copy);
    void (*combine)(void *into, void *copy);
    uint32_t flags;
};

struct reductions {
    int count;
    unsigned threads;
    _Atomic(char *) *copies; // `threads` for each item. Each thread writes its own.
    // A hash table of the copies by their address, which holds indices into `copies`, plus one.
    // Each thread adds its own, and a task can know only the address of one that was added before.
    _Atomic uint32_t *by_address;
    size_t buckets;
    struct kmp_reduction items[];
};

static struct reductions *attach(struct taskgroup *group, int count) {
    unsigned threads = member_team_size(thread_peek()->member);
    size_t each = sizeof(struct kmp_reduction) + threads * (sizeof(char *) + 2 * sizeof(uint32_t));
    struct reductions *reductions =
        allocate_zeroed(1, sizeof *reductions + count * each, "a task reduction");
    reductions->count = count;
    reductions->threads = threads;
    reductions->copies = (_Atomic(char *) *)(reductions->items + count);
    reductions->by_address = (_Atomic uint32_t *)(reductions->copies + (size_t)count * threads);
    reductions->buckets = 2 * (size_t)count * threads;
    return group->llvm_reductions = reductions;
}

static struct taskgroup *declare(struct taskgroup *group, int count,
                                 const struct kmp_reduction *items) {
    memcpy(attach(group, count)->items, items, count * sizeof *items);
    return group;
}

static struct taskgroup *declare_old(struct taskgroup *group, int count,
                                     const struct kmp_old_reduction *items) {
    struct reductions *reductions = attach(group, count);
    for (int i = 0; i < count; i++)
        reductions->items[i] = (struct kmp_reduction){.shared = items[i].shared,
                                                      .size = items[i].size,
                                                      .initialize = items[i].initialize,
                                                      .destroy = items[i].destroy,
                                                      .combine = items[i].combine};
    return group;
}

static void combine(struct reductions *reductions) {
    for (int i = 0; i < reductions->count; i++) {
        const struct kmp_reduction *item = &reductions->items[i];
        for (unsigned thread = 0; thread < reductions->threads; thread++) {
            char *copy = load_relaxed(&reductions->copies[i * reductions->threads + thread]);
            if (!copy) continue;
            item->combine(item->shared, copy);
            if (item->destroy) item->destroy(copy);
            free(copy);
        }
    }
    free(reductions);
}

static char *make_copy(const struct kmp_reduction *item) {
    char *copy = allocate_lines(max_u64(item->size, 1), "a task reduction");
    if (item->initialize) item->initialize(copy, item->original ? item->original : item->shared);
    return copy;
}

static size_t first_bucket(const struct reductions *reductions, const char *address) {
    return ((uintptr_t)address * 0x9e3779b97f4a7c15U >> 32) * reductions->buckets >> 32;
}

static void add_copy(struct reductions *reductions, size_t index, char *copy) {
    store_relaxed(&reductions->copies[index], copy);
    for (size_t i = first_bucket(reductions, copy);; i = (i + 1) % reductions->buckets) {
        uint32_t none = 0;
        if (cas_release(&reductions->by_address[i], &none, index + 1)) return;
    }
}

// `address` is a shared item, or some thread's copy of one. Returns -1 if it is neither.
static int find_item(const struct reductions *reductions, const char *address) {
    for (int i = 0; i < reductions->count; i++)
        if (address == reductions->items[i].shared || address == reductions->items[i].original)
            return i;
    for (size_t i = first_bucket(reductions, address); reductions->count;
         i = (i + 1) % reductions->buckets) {
        uint32_t entry = load_acquire(&reductions->by_address[i]);
        if (!entry) break;
        if (load_relaxed(&reductions->copies[entry - 1]) == address)
            return (int)((entry - 1) / reductions->threads);
    }
    return -1;
}

static char *find_copy(struct reductions *reductions, unsigned thread, const char *address) {
    int item = find_item(reductions, address);
    if (item < 0) return NULL;
    size_t index = (size_t)item * reductions->threads + thread;
    if (!load_relaxed(&reductions->copies[index]))
        add_copy(reductions, index, make_copy(&reductions->items[item]));
    return load_relaxed(&reductions->copies[index]);
}

LLVM_ENTRY(void *, __kmpc_task_reduction_get_th_data, UNUSED int gtid, struct taskgroup *group,
           const char *address) {
    struct thread *self = thread_current();
    for (group = group ? group : self->task->group; group; group = group->outer_reducing) {
        char *copy = group->llvm_reductions
                         ? find_copy(group->llvm_reductions, member_number(self->member), address)
                         : NULL;
        if (copy) return copy;
    }
    fatal("an in_reduction clause has no matching task reduction around it");
}

LLVM_ENTRY(void, __kmpc_taskgroup, KMP_CALL) { taskgroup_begin(thread_current(), false, CALLER); }

static void end_group(const void *caller) {
    struct thread *self = thread_current();
    struct taskgroup *group = taskgroup_wait(self, caller);
    if (group->llvm_reductions) combine(group->llvm_reductions);
    taskgroup_close(self);
}

LLVM_ENTRY(void, __kmpc_end_taskgroup, KMP_CALL) { end_group(CALLER); }

LLVM_ENTRY(void *, __kmpc_taskred_init, UNUSED int gtid, int count,
           const struct kmp_reduction *items) {
    return declare(thread_current()->task->group, count, items);
}

LLVM_ENTRY(void *, __kmpc_task_reduction_init, UNUSED int gtid, int count,
           const struct kmp_old_reduction *items) {
    return declare_old(thread_current()->task->group, count, items);
}

// Under the task modifier each thread has a group of its own, which reduces into that thread's
// private variable. The construct's ordinary reduction then combines those.
LLVM_ENTRY(void *, __kmpc_taskred_modifier_init, KMP_CALL, UNUSED int is_worksharing, int count,
           const struct kmp_reduction *items) {
    return declare(taskgroup_begin(thread_current(), true, CALLER), count, items);
}

LLVM_ENTRY(void *, __kmpc_task_reduction_modifier_init, KMP_CALL, UNUSED int is_worksharing,
           int count, const struct kmp_old_reduction *items) {
    return declare_old(taskgroup_begin(thread_current(), true, CALLER), count, items);
}

LLVM_ENTRY(void, __kmpc_task_reduction_modifier_fini, KMP_CALL, UNUSED int is_worksharing) {
    end_group(CALLER);
}
