#include "tools/ompt/records.h"

#include "os/library.h"

// Tools read the flags even of a frame that is not set.
enum { FRAME_FLAGS = ompt_frame_runtime | ompt_frame_cfa };

_Thread_local _Atomic(struct thread_record *) this_thread;

struct task_record *record_create(int flags) {
    struct task_record *task = pool_take(&record_of_thread()->records);
    *task = (struct task_record){
        .block = task->block,
        .frame = {.exit_frame_flags = FRAME_FLAGS, .enter_frame_flags = FRAME_FLAGS},
        .flags = flags,
        .state = ompt_state_overhead};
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

// The frame of the entry point that the task has called, which lasts until the task goes on. The
// search passes at most `foreign_calls` calls from outside this library. After a tail call the task
// has no frame left, and the runtime's outermost below the body's stands in.
static void *entry_frame(const struct task_record *task, const void *caller,
                         unsigned foreign_calls) {
    struct call_query query = {.caller = caller,
                               .top = task->frame.exit_frame.ptr,
                               .program_calls = foreign_calls,
                               .is_thorough = true};
    struct os_call calls[MAX_CALLS];
    unsigned count = calls_find(record_of_thread()->calls, &query, calls), entry = 0;
    for (unsigned i = 0; i < count; i++) {
        if (calls[i].return_address == caller) return (void *)calls[i].frame;
        if (i && entry == i - 1 && os_is_own_code(calls[entry].return_address)) entry = i;
    }
    return (void *)calls[entry].frame;
}

static void enter(struct task_record *task, const void *caller, unsigned foreign_calls) {
    // At the end of its region a task has no frames of its own left.
    bool has_frames = task->frame.exit_frame.ptr || !task->below;
    if (task->entries++ == 0 && has_frames)
        task->frame.enter_frame.ptr = entry_frame(task, caller, foreign_calls);
}

void record_enter_runtime(struct task_record *task, const void *caller) { enter(task, caller, 1); }

void record_enter_offload(struct task_record *task, const void *caller) {
    enter(task, caller, MAX_CALLS);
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

void record_call_body(struct task_record *task, struct body_call *call) {
    if (call) {
        call->frame = (_Atomic(void *) *)&task->frame.exit_frame.ptr;
    } else {
        // The program will call the body from where it has called the entry point.
        task->frame.exit_frame.ptr = entry_frame(task, NULL, 1);
    }
    record_resume_work(task);
}

void record_end_body(struct task_record *task) {
    record_set_state(task, ompt_state_overhead, NULL);
    task->frame.exit_frame.ptr = NULL;
}
