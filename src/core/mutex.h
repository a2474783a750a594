// OpenMP's locks, critical sections and atomic fall-back. None runs tasks while it waits.
#pragma once

#include "core/thread.h"

// It belongs to a task, and fits the eight bytes that gfortran gives it.
struct nest_lock {
    struct lock lock;
    uint32_t count; // The holder's.
};

// A lock that is held under this name is released by the slow path, which tells the tools.
enum { HOLDER_WATCHED = 2 * LOCK_ANONYMOUS };

// Set in the name of a thread that holds a nested lock, and clear in that of a task.
#define HOLDER_IS_THREAD ((uint32_t)1 << 31)

extern struct lock atomic_fallback;

// What the fast path takes a free lock's word to be. Until the runtime has started, and while a
// tool listens, it is a value that no lock has; so the fast path needs no test for either.
extern _Atomic uint32_t mutex_free_word;

void mutex_acquire_slowly(struct lock *lock, enum mutex_kind kind, const void *caller);
void mutex_release_slowly(struct lock *lock, enum mutex_kind kind, const void *caller);

static ALWAYS_INLINE void mutex_acquire(struct lock *lock, enum mutex_kind kind,
                                        const void *caller) {
    uint32_t free = load_relaxed(&mutex_free_word);
    if (unlikely(!cas_acquire(&lock->word, &free, LOCK_ANONYMOUS)))
        mutex_acquire_slowly(lock, kind, caller);
}

static ALWAYS_INLINE void mutex_release(struct lock *lock, enum mutex_kind kind,
                                        const void *caller) {
    if (unlikely(!lock_try_release_as(lock, LOCK_ANONYMOUS)))
        mutex_release_slowly(lock, kind, caller);
}

// One kind of lock serves every hint, so only tools hear of it. Call it before the operation.
void mutex_hint(uintptr_t hint);

bool mutex_test(struct lock *lock, const void *caller);

// `kind` is MUTEX_LOCK or MUTEX_NEST_LOCK; for the second, `lock` is that of a nest_lock.
void mutex_init(struct lock *lock, enum mutex_kind kind, const void *caller);
void mutex_destroy(struct lock *lock, enum mutex_kind kind, const void *caller);

// Who holds a nested lock: the current task, or the thread as in OpenMP 2.5 and in libomp.
enum lock_owner { OWNER_TASK, OWNER_THREAD };

void nest_lock_acquire(struct nest_lock *nest, enum lock_owner owner, const void *caller);
int nest_lock_test(struct nest_lock *nest, enum lock_owner owner, const void *caller);
void nest_lock_release(struct nest_lock *nest, const void *caller);

// Once tools have started, and again whenever the profiler comes or goes.
void mutex_start(void);

// In the child of a fork, frees the runtime's own lock: its holder is gone.
void mutex_forget_holders(void);
