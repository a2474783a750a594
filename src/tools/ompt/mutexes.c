// Locks, critical sections, ordered regions and the atomics that take a lock.
#include "core/mutex.h"
#include "tools/ompt/events.h"
#include "tools/ompt/inquiry.h"

static const struct {
    uint8_t kind;
    uint8_t state; // 0 for a test, which does not wait, and has no second event if it fails.
} mutexes[] = {
    [MUTEX_LOCK] = {ompt_mutex_lock, ompt_state_wait_lock},
    [MUTEX_TEST_LOCK] = {ompt_mutex_test_lock, 0},
    [MUTEX_NEST_LOCK] = {ompt_mutex_nest_lock, ompt_state_wait_lock},
    [MUTEX_TEST_NEST_LOCK] = {ompt_mutex_test_nest_lock, 0},
    [MUTEX_CRITICAL] = {ompt_mutex_critical, ompt_state_wait_critical},
    [MUTEX_ATOMIC] = {ompt_mutex_atomic, ompt_state_wait_atomic},
    [MUTEX_ORDERED] = {ompt_mutex_ordered, ompt_state_wait_ordered},
};

static unsigned take_hint(void) {
    struct thread_record *thread = record_of_thread();
    unsigned hint = thread->hint;
    thread->hint = 0;
    return hint;
}

// For the holder.
static bool is_nested(const void *lock, enum mutex_kind kind) {
    return (kind == MUTEX_NEST_LOCK || kind == MUTEX_TEST_NEST_LOCK) &&
           ((const struct nest_lock *)lock)->count > 1;
}

static void begin_wait(struct task_record *task, ompt_state_t state, const void *lock) {
    task->state_before_mutex = load_relaxed(&task->state);
    record_enter_runtime(task, NULL);
    record_set_state(task, state, lock);
}

static void end_wait(struct task_record *task) {
    record_set_state(task, task->state_before_mutex, NULL);
    record_leave_runtime(task);
}

void on_mutex(struct task_record *task, enum event event, const void *lock, enum mutex_kind kind,
              const void *caller) {
    ompt_mutex_t type = mutexes[kind].kind;
    ompt_wait_id_t id = (uintptr_t)lock;
    unsigned impl = kind == MUTEX_ORDERED ? MUTEX_IMPL_TURN : MUTEX_IMPL_FUTEX;
    unsigned hint = event == EVENT_MUTEX_INIT || event == EVENT_MUTEX_REQUEST ? take_hint() : 0;
    switch (event) {
    case EVENT_MUTEX_INIT:
        DISPATCH_AS(mutex_acquire, lock_init, type, hint, impl, id, caller);
        break;
    case EVENT_MUTEX_DESTROY: DISPATCH_AS(mutex, lock_destroy, type, id, caller); break;
    case EVENT_MUTEX_REQUEST:
        DISPATCH(mutex_acquire, type, hint, impl, id, caller);
        if (mutexes[kind].state) begin_wait(task, mutexes[kind].state, lock);
        break;
    case EVENT_MUTEX_ACQUIRED:
        if (mutexes[kind].state) end_wait(task);
        if (is_nested(lock, kind)) {
            DISPATCH(nest_lock, ompt_scope_begin, id, caller);
        } else {
            DISPATCH_AS(mutex, mutex_acquired, type, id, caller);
        }
        break;
    default:
        if (is_nested(lock, kind)) {
            DISPATCH(nest_lock, ompt_scope_end, id, caller);
        } else {
            DISPATCH_AS(mutex, mutex_released, type, id, caller);
        }
    }
}
