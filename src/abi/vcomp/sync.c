// Microsoft's barrier, master, single, copyprivate, critical, ordered and flush constructs.
#include <stdarg.h>
#include <stdlib.h>

#include "abi/vcomp/entry.h"
#include "base/alloc.h"
#include "core/barrier.h"
#include "core/loop/ordered.h"
#include "core/mutex.h"

VCOMP_ENTRY(void, _vcomp_barrier, void) { team_barrier(thread_current(), SYNC_BARRIER, CALLER); }

// Every thread calls it, and only the primary one has to wait, as it must while the others copy
// its threadprivate variables.
VCOMP_ENTRY(void, _vcomp_master_barrier, void) {
    team_barrier(thread_current(), SYNC_BARRIER_INTERNAL, CALLER);
}

VCOMP_ENTRY(void, _vcomp_flush, void) {
    fence_seq_cst();
    EMIT(EVENT_FLUSH, CALLER, NULL, 0);
}

VCOMP_ENTRY(int, _vcomp_master_begin, void) {
    if (member_number(thread_current()->member) != 0) return false;
    EMIT(EVENT_MASKED_BEGIN, CALLER, NULL, 0);
    return true;
}

VCOMP_ENTRY(void, _vcomp_master_end, void) {
    if (member_number(thread_peek()->member) == 0) EMIT(EVENT_MASKED_END, CALLER, NULL, 0);
}

// Every thread calls the end of a single construct, but tools hear only of the executor's. Singles
// nest only through regions, so there is a bit for each level.
static _Thread_local uint64_t executing_singles;

static uint64_t bit_of_level(const struct thread *self) {
    return (uint64_t)1 << self->member->team->level % 64;
}

VCOMP_ENTRY(int, _vcomp_single_begin, UNUSED unsigned flags) {
    struct thread *self = thread_current();
    if (!single_begin(self->member, false, CALLER)) return false;
    executing_singles |= bit_of_level(self);
    return true;
}

static void end_single(const struct thread *self, const void *caller) {
    if (!(executing_singles & bit_of_level(self))) return;
    executing_singles &= ~bit_of_level(self);
    EMIT(EVENT_WORK_END, caller, NULL, WORK_SINGLE_EXECUTOR);
}

VCOMP_ENTRY(void, _vcomp_single_end, void) { end_single(thread_peek(), CALLER); }

// The executor passes the addresses of all the variables at once, and each other thread asks for
// them one by one. Those then call a barrier, for which the executor waits inside its one call.
struct broadcast {
    unsigned count;
    void **addresses;
};

VCOMP_ENTRY(void, _vcomp_copyprivate_broadcast, unsigned count, ...) {
    void *addresses[count + 1];
    va_list arguments;
    va_start(arguments, count);
    for (unsigned i = 0; i < count; i++) addresses[i] = va_arg(arguments, void *);
    va_end(arguments);
    struct thread *self = thread_current();
    struct broadcast all = {count, addresses};
    end_single(self, CALLER);
    team_broadcast(self, &all, CALLER);
    team_barrier(self, SYNC_BARRIER, CALLER);
}

VCOMP_ENTRY(void *, _vcomp_copyprivate_receive, void) {
    static _Thread_local struct broadcast left;
    if (!left.count) left = *(struct broadcast *)team_broadcast(thread_current(), NULL, CALLER);
    left.count--;
    return *left.addresses++;
}

// A name is a zeroed pointer in the program. The end of the construct is given what it points to.
static COLD struct lock *create_lock(_Atomic(struct lock *) *name) {
    struct lock *lock = allocate_lines(sizeof *lock, "a critical section"), *other = NULL;
    if (cas_acq_rel(name, &other, lock)) return lock;
    free(lock);
    return other;
}

VCOMP_ENTRY(void, _vcomp_enter_critsect, _Atomic(struct lock *) *name) {
    struct lock *lock = load_acquire(name);
    mutex_acquire(likely(lock) ? lock : create_lock(name), MUTEX_CRITICAL, CALLER);
}

VCOMP_ENTRY(void, _vcomp_leave_critsect, struct lock *lock) {
    mutex_release(lock, MUTEX_CRITICAL, CALLER);
}

VCOMP_ENTRY(void, _vcomp_ordered_begin, void) { ordered_enter(thread_current()->member, CALLER); }
VCOMP_ENTRY(void, _vcomp_ordered_end, void) { ordered_leave(thread_current()->member, CALLER); }

// The end of an iteration of an ordered loop: the core passes the turn by chunks instead.
VCOMP_ENTRY(void, _vcomp_ordered_loop_end, void) {}
