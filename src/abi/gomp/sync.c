// GCC's barrier, single, critical, atomic, ordered and cancellation constructs.
#include "abi/export.h"
#include "core/barrier.h"
#include "core/cancel.h"
#include "core/critical.h"
#include "core/loop/ordered.h"

GNU_ENTRY("GOMP_1.0", void, GOMP_barrier, void) {
    team_barrier(thread_current(), SYNC_BARRIER, CALLER);
}

GNU_ENTRY("GOMP_4.0", bool, GOMP_barrier_cancel, void) {
    return !team_barrier(thread_current(), SYNC_BARRIER, CALLER);
}

// No call marks the end of the construct.
GNU_ENTRY("GOMP_1.0", bool, GOMP_single_start, void) {
    return single_begin(thread_current()->member, true, CALLER);
}

// NULL tells the thread to run the construct.
GNU_ENTRY("GOMP_1.0", void *, GOMP_single_copy_start, void) {
    struct thread *self = thread_current();
    return single_begin(self->member, false, CALLER) ? NULL : team_broadcast(self, NULL, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_single_copy_end, void *data) {
    EMIT(EVENT_WORK_END, CALLER, NULL, WORK_SINGLE_EXECUTOR);
    team_broadcast(thread_current(), data, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_critical_start, void) {
    critical_enter(&gnu_unnamed_critical, CRITICAL_GNU, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_critical_end, void) {
    critical_leave(&gnu_unnamed_critical, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_critical_name_start, critical_variable *name) {
    critical_enter(name, CRITICAL_GNU, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_critical_name_end, critical_variable *name) {
    critical_leave(name, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_atomic_start, void) {
    mutex_acquire(&atomic_fallback, MUTEX_ATOMIC, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_atomic_end, void) {
    mutex_release(&atomic_fallback, MUTEX_ATOMIC, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_ordered_start, void) {
    ordered_enter(thread_current()->member, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_ordered_end, void) {
    ordered_leave(thread_current()->member, CALLER);
}

// GCC has a bit for each kind, in the core's order.
static enum cancel_kind cancel_kind(int bit) { return __builtin_ctz(bit); }

GNU_ENTRY("GOMP_4.0", bool, GOMP_cancellation_point, int which) {
    return cancel_point(thread_current(), cancel_kind(which), CALLER);
}

GNU_ENTRY("GOMP_4.0", bool, GOMP_cancel, int which, bool condition) {
    return (condition ? cancel_request : cancel_point)(thread_current(), cancel_kind(which),
                                                       CALLER);
}
