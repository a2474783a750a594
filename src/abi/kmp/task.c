#include "abi/kmp/task.h"

#include "abi/kmp/depend.h"
#include "core/cancel.h"
#include "core/task/detach.h"
#include "core/task/helpers.h"
#include "core/task/schedule.h"
#include "core/task/spawn.h"

enum {
    KMP_TIED = 1 << 0,
    KMP_FINAL = 1 << 1,
    KMP_MERGED = 1 << 2,
    KMP_DESTRUCTORS = 1 << 3,
    KMP_PROXY = 1 << 4,
    KMP_PRIORITY = 1 << 5,
};

static void run_plain(void *payload) {
    struct kmp_task *task = payload;
    if (likely(task->routine)) task->routine(0, task); // Intel's `taskwait nowait` has none.
}

// At each scheduling point an untied task submits itself and returns. It is called again from
// here, so the stack does not grow.
static void finish_parts(struct task *task) {
    struct kmp_task *payload = task->payload;
    while (task->flags & TASK_RESUMES) {
        task->flags &= ~TASK_RESUMES;
        unlikely(hooks_exact) ? hooks_call_body(run_plain, payload) : run_plain(payload);
    }
    if (task->flags & TASK_CLEANS_UP) payload->destructors(0, payload);
}

static void run_in_parts(void *payload) {
    struct task *task = task_of_payload(payload);
    if (task->flags & TASK_DETACHED || !task_is_cancelled(thread_peek()->member->team, task))
        task->flags |= TASK_RESUMES;
    finish_parts(task);
}

kmp_routine *kmp_task_routine(const struct task *task) {
    if (task->body != run_plain && task->body != run_in_parts) return NULL;
    return ((const struct kmp_task *)task->payload)->routine;
}

static struct kmp_task *fill(struct task *task, size_t own_size, size_t total_size,
                             kmp_routine *routine) {
    struct kmp_task *payload = task->payload;
    payload->shareds = (char *)payload + own_size;
    payload->routine = routine;
    payload->part = 0;
    task->mark = (int64_t)total_size; // Free until the task begins. A taskloop's clones need it.
    return payload;
}

static NOINLINE struct kmp_task *allocate_general(int32_t given, unsigned flags, size_t size,
                                                  size_t shareds_size, kmp_routine *routine) {
    struct thread *self = thread_current();
    flags |= (given & KMP_TIED ? 0 : TASK_UNTIED) | (given & KMP_FINAL ? TASK_FINAL : 0) |
             (given & KMP_MERGED ? TASK_MERGEABLE : 0) |
             (given & KMP_DESTRUCTORS ? TASK_CLEANS_UP : 0);
    task_body *body = flags & (TASK_UNTIED | TASK_CLEANS_UP) ? run_in_parts : run_plain;
    size_t own_size = align_up(size, sizeof(void *));
    struct task *task =
        task_create(self, body, own_size + shareds_size, kmp_task_alignment(size), flags);
    task->priority = (given & KMP_PRIORITY) != 0;
    if (given & KMP_PROXY) task_detach(self, task);
    return fill(task, own_size, own_size + shareds_size, routine);
}

LLVM_ENTRY(struct kmp_task *, __kmpc_omp_task_alloc, KMP_CALL, int32_t flags, size_t size,
           size_t shareds_size, kmp_routine *routine) {
    struct thread *self = thread_peek();
    size_t total_size = size + shareds_size;
    unsigned size_class = total_size > CACHE_LINE;
    // The usual task is tied, small, and needs only a block that is at hand.
    if (unlikely(flags != KMP_TIED || total_size > LINE_PAIR || size % sizeof(void *) ||
                 !self->pools[POOL_TASK + size_class].free))
        return allocate_general(flags, 0, size, shareds_size, routine);
    return fill(task_create_in_class(self, run_plain, size_class, 0), size, total_size, routine);
}

static void run_and_clean_up(void *payload) {
    struct kmp_task *task = payload;
    run_plain(task);
    if (task_of_payload(task)->flags & TASK_CLEANS_UP) task->destructors(0, task);
}

static void run_on_helper(UNUSED void *payload) {
    helpers_take_over(thread_peek(), run_and_clean_up);
}

// One that has no dependences goes to its helper at once, since no member may be free to take it.
LLVM_ENTRY(struct kmp_task *, __kmpc_omp_target_task_alloc, KMP_CALL, int32_t flags, size_t size,
           size_t shareds_size, kmp_routine *routine, UNUSED int64_t device) {
    struct kmp_task *payload = allocate_general(flags, TASK_TARGET, size, shareds_size, routine);
    if (!(flags & (KMP_FINAL | KMP_PROXY)) && helpers_are_available(thread_peek())) {
        task_of_payload(payload)->body = run_on_helper;
        task_of_payload(payload)->flags |= TASK_UNDEFERRED;
    }
    return payload;
}

LLVM_ENTRY(int32_t, __kmpc_omp_task, KMP_CALL, struct kmp_task *payload) {
    struct thread *self = thread_peek();
    if (unlikely(task_of_payload(payload) == self->task)) {
        self->task->flags |= TASK_RESUMES;
    } else {
        task_submit(self, kmp_task_ready(payload), NULL, CALLER);
    }
    return 0;
}
EXPORT_LLVM(entry___kmpc_omp_task, __kmpc_omp_task_parts);

LLVM_ENTRY(void, __kmpc_omp_task_begin_if0, KMP_CALL, struct kmp_task *payload) {
    struct thread *self = thread_peek();
    struct task *task = task_of_payload(payload);
    if (unlikely(task->flags & TASK_DETACHED)) kmp_register_undeferred(self, task);
    task_begin_undeferred(self, task, CALLER);
}

LLVM_ENTRY(void, __kmpc_omp_task_complete_if0, KMP_CALL, struct kmp_task *payload) {
    struct task *task = task_of_payload(payload);
    finish_parts(task);
    task_end_undeferred(thread_peek(), task);
}

LLVM_ENTRY(int32_t, __kmpc_omp_taskwait, KMP_CALL) {
    taskwait(thread_peek(), CALLER_WITH_SOURCE);
    return 0;
}

LLVM_ENTRY(int32_t, __kmpc_omp_taskyield, KMP_CALL, UNUSED int32_t end_part) {
    taskyield(thread_peek());
    return 0;
}

// The affinity clause is a hint. Tasks stay near their creator as it is.
LLVM_ENTRY(int32_t, __kmpc_omp_reg_task_with_affinity, KMP_CALL, UNUSED struct kmp_task *task,
           UNUSED int32_t count, UNUSED void *list) {
    return 0;
}

LLVM_ENTRY(void *, __kmpc_task_allow_completion_event, KMP_CALL, struct kmp_task *payload) {
    struct task *task = task_of_payload(payload);
    struct thread *self = thread_peek();
    task_detach(self, task);
    self->undeferred = (struct pending_dependences){.detached = task};
    return task;
}

// A proxy task is a detached one that is named by its payload.
LLVM_ENTRY(void, __kmpc_proxy_task_completed, UNUSED int32_t gtid, struct kmp_task *payload) {
    task_fulfill(task_of_payload(payload), CALLER);
}

LLVM_ENTRY(void, __kmpc_proxy_task_completed_ooo, struct kmp_task *payload) {
    task_fulfill(task_of_payload(payload), CALLER);
}

// For Heddle's offload library: inside a deferred target task, an event that the task's completion
// waits for. Elsewhere NULL, and the caller must finish its work before it returns.
PRIVATE_ENTRY(void *, heddle_task_hold, void) {
    struct thread *self = thread_peek();
    // A target task is final only where it is included in a final task.
    if ((self->task->flags & (TASK_TARGET | TASK_UNDEFERRED | TASK_FINAL)) != TASK_TARGET)
        return NULL;
    task_detach(self, self->task);
    return self->task;
}

// LLVM's offload library asks these two whether it may leave a target task to be polled. Heddle
// does not poll tasks, so that library waits for the device.
LLVM_ENTRY(bool, __kmpc_omp_has_task_team, UNUSED int32_t gtid) { return false; }
LLVM_ENTRY(void **, __kmpc_omp_get_target_async_handle_ptr, UNUSED int32_t gtid) { return NULL; }
