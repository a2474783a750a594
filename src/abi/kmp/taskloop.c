// LLVM's taskloop: the compiler fills one task as a pattern, and the runtime clones it.
#include "core/task/taskloop.h"

#include <string.h>

#include "abi/kmp/loop.h"
#include "abi/kmp/task.h"
#include "core/task/spawn.h"

// Constructs the clone's private copies, and tells it whether it has the last iteration.
typedef void kmp_duplicator(struct kmp_task *to, struct kmp_task *from, int32_t is_last);

static void prepare(const struct taskloop *loop, void *payload, uint64_t begin, uint64_t end) {
    struct kmp_task *pattern = loop->pattern;
    struct kmp_task *clone = memcpy(payload, pattern, loop->size);
    clone->shareds = (char *)clone + ((char *)pattern->shareds - (char *)pattern);
    *(uint64_t *)((char *)clone + loop->offsets[0]) = loop->first + begin * loop->step;
    *(uint64_t *)((char *)clone + loop->offsets[1]) = loop->first + (end - 1) * loop->step;
    if (loop->copy) ((kmp_duplicator *)loop->copy)(clone, pattern, end == loop->trip_count);
}

static void dispose(const struct taskloop *loop) {
    struct kmp_task *pattern = loop->pattern;
    if (loop->flags & TASK_CLEANS_UP) pattern->destructors(0, pattern);
    task_free(thread_peek(), task_of_payload(pattern));
}

// Compilers number the iterations from 0, so an empty loop ends at -1.
static void taskloop(struct kmp_task *pattern, bool deferrable, const int64_t *lower,
                     const int64_t *upper, int64_t step, bool nogroup, int32_t split,
                     uint64_t amount, bool strict, kmp_duplicator *duplicate, const void *caller) {
    struct thread *self = thread_peek();
    struct task *task = kmp_task_ready(pattern);
    struct taskloop loop = {
        .trip_count = KMP_SPACE(*lower, *upper, step).trip_count,
        .split = split,
        .amount = amount,
        .strict = strict,
        // Copy constructors read the original variables, which may be gone after this call.
        .eager = duplicate && nogroup,
        .body = task->body,
        .size = task->mark,
        .alignment = kmp_task_alignment((char *)pattern->shareds - (char *)pattern),
        .flags = (task->flags & (TASK_FINAL | TASK_UNTIED | TASK_MERGEABLE | TASK_CLEANS_UP)) |
                 (deferrable ? 0 : TASK_UNDEFERRED),
        .priority = task->priority,
        .prepare = prepare,
        .dispose = dispose,
        .pattern = pattern,
        .copy = (void (*)(void))duplicate,
        .first = *lower,
        .step = step,
        .offsets = {(const char *)lower - (char *)pattern, (const char *)upper - (char *)pattern},
    };
    if (!nogroup) taskgroup_begin(self, false, caller);
    taskloop_run(self, &loop, caller);
    if (!nogroup) taskgroup_end(self, caller);
}

LLVM_ENTRY(void, __kmpc_taskloop, KMP_CALL, struct kmp_task *pattern, int32_t deferrable,
           const int64_t *lower, const int64_t *upper, int64_t step, int32_t nogroup, int32_t split,
           uint64_t amount, kmp_duplicator *duplicate) {
    taskloop(pattern, deferrable, lower, upper, step, nogroup, split, amount, false, duplicate,
             CALLER);
}

LLVM_ENTRY(void, __kmpc_taskloop_5, KMP_CALL, struct kmp_task *pattern, int32_t deferrable,
           const int64_t *lower, const int64_t *upper, int64_t step, int32_t nogroup, int32_t split,
           uint64_t amount, int32_t strict, kmp_duplicator *duplicate) {
    taskloop(pattern, deferrable, lower, upper, step, nogroup, split, amount, strict, duplicate,
             CALLER);
}
