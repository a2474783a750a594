#include "abi/gomp/task_reduction.h"

#include <stdlib.h>
#include <string.h>

#include "abi/export.h"
#include "abi/gomp/parallel.h"
#include "base/alloc.h"
#include "base/message.h"
#include "core/barrier.h"
#include "core/loop/workshare.h"
#include "core/task/group.h"

// The compiler's array of words.
struct reductions {
    uintptr_t count;
    uintptr_t block_size;
    union {
        uintptr_t alignment; // From the compiler.
        char *blocks;        // From the runtime.
    };
    uintptr_t allocator;
    // These three are the runtime's.
    uintptr_t unused;
    struct scratch *scratch;
    char *blocks_end;
    struct {
        char *original;
        uintptr_t offset;
        uintptr_t unused;
    } items[];
};

static void set_blocks(struct reductions *reductions, void *blocks, unsigned threads) {
    reductions->blocks = blocks;
    reductions->blocks_end = reductions->blocks + reductions->block_size * threads;
}

static void allocate_blocks(struct reductions *reductions, unsigned threads) {
    size_t size = reductions->block_size * threads;
    void *blocks = allocate_aligned(size, reductions->alignment, "a task reduction");
    set_blocks(reductions, memset(blocks, 0, size), threads);
}

void gomp_reduction_register(struct thread *self, uintptr_t *descriptor) {
    allocate_blocks((struct reductions *)descriptor, member_team_size(self->member));
    self->task->group->gnu_reductions = descriptor;
}

GNU_ENTRY("GOMP_5.0", void, GOMP_taskgroup_reduction_register, uintptr_t *descriptor) {
    gomp_reduction_register(thread_current(), descriptor);
}

GNU_ENTRY("GOMP_5.0", void, GOMP_taskgroup_reduction_unregister, struct reductions *reductions) {
    free(reductions->blocks);
}

void gomp_workshare_reduction_begin(struct thread *self, uintptr_t *descriptor,
                                    const void *caller) {
    struct reductions *reductions = (struct reductions *)descriptor;
    unsigned threads = member_team_size(self->member);
    reductions->scratch =
        scratch_acquire(self->member, reductions->block_size * threads, reductions->alignment);
    set_blocks(reductions, reductions->scratch->memory, threads);
    taskgroup_begin(self, true, caller)->gnu_reductions = reductions;
}

GNU_ENTRY("GOMP_5.1", void, GOMP_scope_start, uintptr_t *descriptor) {
    gomp_workshare_reduction_begin(thread_current(), descriptor, CALLER);
}

GNU_ENTRY("GOMP_5.0", void, GOMP_workshare_task_reduction_unregister, bool cancelled) {
    struct thread *self = thread_current();
    struct reductions *reductions = taskgroup_wait(self, CALLER)->gnu_reductions;
    taskgroup_close(self);
    scratch_release(self->member, &reductions->scratch);
    if (!cancelled) team_barrier(self, SYNC_BARRIER_INTERNAL, CALLER);
}

static void invoke_in_group(struct thread *self, const struct work *work) {
    taskgroup_begin(self, true, NULL)->gnu_reductions = work->arguments[1].pointer;
    gomp_call_body(work);
    taskgroup_end(self, NULL);
}

// The region's data begins with a pointer to the descriptor.
GNU_ENTRY("GOMP_5.0", unsigned, GOMP_parallel_reductions, gomp_body *body, void *data,
          unsigned num_threads, unsigned flags) {
    struct thread *self = thread_current();
    struct reductions *reductions = *(struct reductions **)data;
    struct team *team = gomp_form_team(self, num_threads, flags, CALLER);
    unsigned threads = team->size;
    allocate_blocks(reductions, threads);
    region_run(self, team,
               &(struct work){invoke_in_group, (void (*)(void))body, {{data}, {reductions}}},
               CALLER);
    return threads;
}

// `*address` is an original, or in some thread's block. It becomes the one in block `thread`.
static bool remap(const struct reductions *reductions, unsigned thread, char **address,
                  char **original) {
    uintptr_t distance = (uintptr_t)*address - (uintptr_t)reductions->blocks;
    bool is_private = distance < (uintptr_t)(reductions->blocks_end - reductions->blocks);
    uintptr_t offset = is_private ? distance % reductions->block_size : 0;
    bool found = is_private;
    for (uintptr_t i = 0; i < reductions->count && (original || !found); i++) {
        if (is_private ? reductions->items[i].offset != offset
                       : reductions->items[i].original != *address)
            continue;
        offset = reductions->items[i].offset;
        if (original) *original = reductions->items[i].original;
        found = true;
        break;
    }
    if (found) *address = reductions->blocks + thread * reductions->block_size + offset;
    return found;
}

// The first `with_originals` addresses also get their originals, after all `count` of them.
GNU_ENTRY("GOMP_5.0", void, GOMP_task_reduction_remap, size_t count, size_t with_originals,
          char **addresses) {
    struct thread *self = thread_current();
    for (size_t i = 0; i < count; i++) {
        char **original = i < with_originals ? &addresses[count + i] : NULL;
        const struct taskgroup *group = taskgroup_reducing(self->task->group);
        while (group &&
               !(group->gnu_reductions && remap(group->gnu_reductions, member_number(self->member),
                                                &addresses[i], original)))
            group = group->outer_reducing;
        if (!group) fatal("an in_reduction clause has no matching task reduction around it");
    }
}
