// What OMPT keeps for each thread and task.
//
// The inquiry routines read only these records, and may do so in a signal handler. So a record is
// filled before it becomes its thread's current task, and is reused only after it has ceased to be.
#pragma once

#include "core/thread.h"
#include "tools/calls.h"
#include "tools/ompt/callbacks.h"

// The thread that runs the task writes it, except where noted.
struct task_record {
    struct block block;
    ompt_data_t data;
    ompt_frame_t frame;
    int flags;           // Of ompt_task_flag_t.
    ompt_data_t creator; // A copy of its data, which may not last as long as this task.

    // These are set when it begins.
    struct task_record *below; // The task that it interrupted, or that began its region.
    ompt_data_t *parallel;
    unsigned team_size, thread_number;
    ompt_data_t initial_parallel; // What `parallel` points to in an initial task.
    bool is_on_own_stack;         // `below` belongs to another thread.
    bool in_league;

    _Atomic int state; // Of its thread, while it is the current task.
    int state_before_mutex;
    ompt_wait_id_t wait_id;
    unsigned entries; // The open constructs that keep it inside the runtime.
    void *memory;
    size_t memory_size;

    ompt_work_t loop; // The loop, sections or distribute construct that it is in, or 0.
    const void *loop_caller;
    const void *single_caller; // Not NULL in a single construct that it executes.
    unsigned taskgroups, taskgroups_at_single;
    struct work_size taskloop;   // The one whose tasks it is creating; otherwise `count` is 0.
    uint64_t taskloop_tasks;     // So far.
    ompt_dispatch_chunk_t chunk; // Of a task of a taskloop.

    // Its creator's thread writes this: the last sibling that was reported to follow it.
    uint64_t last_sink;
    // Of a detached task: under the lock, whichever of its body and its event ends first sets this.
    struct lock detach_lock;
    bool is_half_done;
};

// The device construct or routine that a thread is in.
struct target_record {
    int device;
    ompt_id_t id, operation_id; // 0 outside a construct, and outside an operation.
    ompt_data_t data;
    ompt_data_t task_data; // For a construct that has no target task.
};

// Only its thread uses it, but for the pool.
struct thread_record {
    ompt_data_t data;
    _Atomic(struct task_record *) task; // NULL in an idle worker.
    struct task_record *created;        // Its latest explicit task.
    uint64_t creations;
    const struct slab *task_slabs[TASK_SIZES]; // The newest that the sanitizer was told of.
    unsigned hint;                             // For its next lock operation.
    struct target_record target;
    struct call_cache *calls;
    struct pool records;
};

// NULL in a thread that has not used OpenMP.
extern _Thread_local _Atomic(struct thread_record *) this_thread;

static inline struct thread_record *record_of_thread(void) { return load_acquire(&this_thread); }

static inline struct task_record *current_record(void) {
    struct thread_record *thread = record_of_thread();
    return thread ? load_acquire(&thread->task) : NULL;
}

static inline void set_current_record(struct task_record *task) {
    store_release(&record_of_thread()->task, task);
}

struct task_record *record_create(int flags);
void record_free(struct task_record *task); // On any thread.

// These pairs nest. Between them the task's enter frame is set.
void record_enter_runtime(struct task_record *task, const void *caller);
void record_enter_offload(struct task_record *task, const void *caller); // The offload library.
void record_leave_runtime(struct task_record *task);

void record_set_state(struct task_record *task, ompt_state_t state, const void *awaited);
void record_resume_work(struct task_record *task);

// Sets the current task's exit frame, or has it set. `call` is the object of EVENT_BODY_CALL.
void record_call_body(struct task_record *task, struct body_call *call);
void record_end_body(struct task_record *task);
