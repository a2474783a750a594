// GCC's task, taskloop, taskwait and taskgroup constructs. A task's data is on its creator's stack,
// and the runtime copies it, with the program's own function if there is one.
#include <string.h>

#include "abi/export.h"
#include "abi/gomp/depend.h"
#include "abi/gomp/loop.h"
#include "abi/gomp/task_reduction.h"
#include "core/task/detach.h"
#include "core/task/schedule.h"
#include "core/task/spawn.h"
#include "core/task/taskloop.h"

enum {
    GOMP_UNTIED = 1 << 0,
    GOMP_FINAL = 1 << 1,
    GOMP_MERGEABLE = 1 << 2,
    GOMP_DEPEND = 1 << 3,
    GOMP_PRIORITY = 1 << 4,
    GOMP_UP = 1 << 8,
    GOMP_GRAINSIZE = 1 << 9,
    GOMP_IF = 1 << 10,
    GOMP_NOGROUP = 1 << 11,
    GOMP_REDUCTION = 1 << 12,
    GOMP_DETACH = 1 << 13,
    GOMP_STRICT = 1 << 14,
};

typedef void gomp_copier(void *to, void *from);

static unsigned task_flags(unsigned flags, bool deferrable, gomp_copier *copy) {
    return (flags & GOMP_FINAL ? TASK_FINAL : 0) | (flags & GOMP_UNTIED ? TASK_UNTIED : 0) |
           (flags & GOMP_MERGEABLE ? TASK_MERGEABLE : 0) | (deferrable ? 0 : TASK_UNDEFERRED) |
           (copy ? TASK_CLEANS_UP : 0);
}

static void copy_data(void *to, void *from, size_t size, gomp_copier *copy) {
    if (copy) {
        copy(to, from);
    } else if (size) {
        memcpy(to, from, size);
    }
}

static NOINLINE void defer_plain(struct thread *self, task_body *body, void *data, size_t size,
                                 size_t alignment, unsigned flags) {
    struct task *task = task_create(self, body, size, alignment, flags);
    copy_data(task->payload, data, size, NULL);
    task_defer(self, task);
}

// An older compiler passes fewer arguments, and then sets no flag for them.
static NOINLINE void spawn_general(task_body *body, void *data, gomp_copier *copy, long size,
                                   long alignment, bool deferrable, unsigned flags, void **depend,
                                   int priority, void **event, const void *caller) {
    struct thread *self = thread_current();
    struct task *task =
        task_create(self, body, size, alignment, task_flags(flags, deferrable, copy));
    if (flags & GOMP_PRIORITY) task->priority = task_priority(priority);
    if (flags & GOMP_DETACH) {
        task_detach(self, task);
        *event = task;
        if (data) *(void **)data = task; // The task's own copy of the handle.
    }
    copy_data(task->payload, data, size, copy);
    if (!(flags & GOMP_DEPEND)) {
        task_submit(self, task, NULL, caller);
        return;
    }
    struct dependence_list dependences;
    gomp_decode_dependences(&dependences, depend);
    task_submit(self, task, &dependences, caller);
    dependence_list_free(&dependences);
}

GNU_ENTRY("GOMP_2.0", void, GOMP_task, task_body *body, void *data, gomp_copier *copy, long size,
          long alignment, bool deferrable, unsigned flags, void **depend, int priority,
          void **event) {
    struct thread *self = thread_peek();
    if (unlikely(copy || flags & (GOMP_DEPEND | GOMP_PRIORITY | GOMP_DETACH) ||
                 self->task->flags & TASK_WATCHED)) {
        spawn_general(body, data, copy, size, alignment, deferrable, flags, depend, priority, event,
                      CALLER);
    } else if (!deferrable || task_should_run_now(self)) {
        task_call(self, body, data, flags & GOMP_FINAL ? TASK_FINAL : 0);
    } else {
        defer_plain(self, body, data, size, alignment, flags & GOMP_FINAL ? TASK_FINAL : 0);
    }
}

GNU_ENTRY("GOMP_2.0", void, GOMP_taskwait, void) { taskwait(thread_peek(), CALLER); }
GNU_ENTRY("GOMP_3.0", void, GOMP_taskyield, void) { taskyield(thread_peek()); }

GNU_ENTRY("GOMP_4.0", void, GOMP_taskgroup_start, void) {
    taskgroup_begin(thread_current(), false, CALLER);
}

GNU_ENTRY("GOMP_4.0", void, GOMP_taskgroup_end, void) { taskgroup_end(thread_current(), CALLER); }

// A taskloop's data begins with its two bounds, and then under GOMP_REDUCTION with a pointer.
static ALWAYS_INLINE void prepare(const struct taskloop *loop, char *payload, uint64_t begin,
                                  uint64_t end, size_t width) {
    copy_data(payload, loop->pattern, loop->size, (gomp_copier *)loop->copy);
    gomp_store(payload, loop->first + begin * loop->step, width);
    gomp_store(payload + width, loop->first + end * loop->step, width);
}

static void prepare_long(const struct taskloop *loop, void *payload, uint64_t begin, uint64_t end) {
    prepare(loop, payload, begin, end, sizeof(long));
}

static void prepare_ull(const struct taskloop *loop, void *payload, uint64_t begin, uint64_t end) {
    prepare(loop, payload, begin, end, sizeof(gomp_ull));
}

static void taskloop(task_body *body, void *data, gomp_copier *copy, long size, long alignment,
                     unsigned flags, unsigned long amount, int priority, struct gomp_space space,
                     size_t width, const void *caller) {
    struct thread *self = thread_current();
    struct taskloop loop = {
        .trip_count = space.trip_count,
        .split = flags & GOMP_GRAINSIZE ? SPLIT_GRAINSIZE
                 : amount               ? SPLIT_NUM_TASKS
                                        : SPLIT_DEFAULT,
        .amount = amount,
        .strict = flags & GOMP_STRICT,
        .eager = copy || flags & GOMP_NOGROUP,
        .body = body,
        .size = size,
        .alignment = alignment,
        .flags = task_flags(flags, flags & GOMP_IF, copy),
        .priority = task_priority(priority),
        .prepare = width == sizeof(long) ? prepare_long : prepare_ull,
        .pattern = data,
        .copy = (void (*)(void))copy,
        .first = space.first,
        .step = space.step,
    };
    if (!(flags & GOMP_NOGROUP)) taskgroup_begin(self, false, caller);
    if (flags & GOMP_REDUCTION)
        gomp_reduction_register(self, *(uintptr_t **)((char *)data + 2 * width));
    taskloop_run(self, &loop, caller);
    if (!(flags & GOMP_NOGROUP)) taskgroup_end(self, caller);
}

GNU_ENTRY("GOMP_4.5", void, GOMP_taskloop, task_body *body, void *data, gomp_copier *copy,
          long size, long alignment, unsigned flags, unsigned long amount, int priority, long from,
          long to, long step) {
    taskloop(body, data, copy, size, alignment, flags, amount, priority,
             gomp_signed_space(from, to, step), sizeof from, CALLER);
}

GNU_ENTRY("GOMP_4.5", void, GOMP_taskloop_ull, task_body *body, void *data, gomp_copier *copy,
          long size, long alignment, unsigned flags, unsigned long amount, int priority,
          gomp_ull from, gomp_ull to, gomp_ull step) {
    taskloop(body, data, copy, size, alignment, flags, amount, priority,
             gomp_unsigned_space(flags & GOMP_UP, from, to, step), sizeof from, CALLER);
}
