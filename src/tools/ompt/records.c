#include "tools/ompt/records.h"

_Thread_local _Atomic(struct thread_record *) this_thread;

struct task_record *record_create(int flags) {
    struct task_record *task = pool_take(&record_of_thread()->records);
    *task =
        (struct task_record){.block = task->block, .flags = flags, .state = ompt_state_overhead};
    return task;
}

void record_free(struct task_record *task) {
    struct thread_record *thread = record_of_thread();
    if (thread && task->block.home == &thread->records) {
        pool_put(&task->block);
    } else {
        pool_return(&task->block);
    }
}

// A signal handler that finds the address finds its flags too.
static void set_enter_frame(struct task_record *task, const void *address) {
    task->frame.enter_frame_flags = ompt_frame_runtime | ompt_frame_stackaddress;
    fence_compiler();
    task->frame.enter_frame.ptr = (void *)address;
}

void record_enter_runtime(struct task_record *task) {
    // At the end of its region a task has no frames of its own left.
    bool has_frames = task->frame.exit_frame.ptr || !task->below;
    if (task->entries++ == 0 && has_frames) set_enter_frame(task, hooks_sender_frame);
}

void record_leave_runtime(struct task_record *task) {
    if (--task->entries == 0) task->frame.enter_frame.ptr = NULL;
}

void record_set_state(struct task_record *task, ompt_state_t state, const void *awaited) {
    task->wait_id = (uintptr_t)awaited;
    store_release(&task->state, state);
}

void record_resume_work(struct task_record *task) {
    const struct team *team = thread_peek()->member->team;
    record_set_state(task, team->level ? ompt_state_work_parallel : ompt_state_work_serial, NULL);
}

void record_call_body(struct task_record *task, const void *frame, bool by_program) {
    // The function that gave the task below its enter frame may have returned since. That frame
    // must not lie deeper than this one.
    struct task_record *below = task->below;
    if (below && !task->is_on_own_stack && below->frame.enter_frame.ptr &&
        (uintptr_t)below->frame.enter_frame.ptr < (uintptr_t)frame)
        set_enter_frame(below, frame);

    task->frame.exit_frame_flags =
        ompt_frame_runtime | (by_program ? ompt_frame_cfa : ompt_frame_framepointer);
    fence_compiler();
    task->frame.exit_frame.ptr = (void *)frame;
    record_resume_work(task);
}

void record_end_body(struct task_record *task) {
    record_set_state(task, ompt_state_overhead, NULL);
    task->frame.exit_frame.ptr = NULL;
}
