#include "core/mutex.h"

LINE_ALIGNED struct lock atomic_fallback;
LINE_ALIGNED _Atomic uint32_t mutex_free_word = LOCK_SLEEPERS;

void mutex_start(void) { store_relaxed(&mutex_free_word, hooks_on ? LOCK_SLEEPERS : 0); }

void mutex_forget_holders(void) { store_relaxed(&atomic_fallback.word, 0); }

static uint32_t plain_holder(void) {
    thread_current();
    return hooks_on ? HOLDER_WATCHED : LOCK_ANONYMOUS;
}

NOINLINE void mutex_acquire_slowly(struct lock *lock, enum mutex_kind kind, const void *caller) {
    uint32_t holder = plain_holder();
    EMIT(EVENT_MUTEX_REQUEST, caller, lock, kind);
    lock_contend(lock, holder);
    EMIT(EVENT_MUTEX_ACQUIRED, caller, lock, kind);
}

NOINLINE void mutex_release_slowly(struct lock *lock, enum mutex_kind kind, const void *caller) {
    EMIT(EVENT_MUTEX_RELEASE, caller, lock, kind);
    lock_release(lock);
}

void mutex_hint(uintptr_t hint) {
    thread_current();
    EMIT(EVENT_MUTEX_HINT, NULL, NULL, hint);
}

bool mutex_test(struct lock *lock, const void *caller) {
    uint32_t holder = plain_holder();
    EMIT(EVENT_MUTEX_REQUEST, caller, lock, MUTEX_TEST_LOCK);
    if (load_relaxed(&lock->word) || !lock_try_as(lock, holder)) return false;

    EMIT(EVENT_MUTEX_ACQUIRED, caller, lock, MUTEX_TEST_LOCK);
    return true;
}

void mutex_init(struct lock *lock, enum mutex_kind kind, const void *caller) {
    thread_current();
    store_relaxed(&lock->word, 0);
    if (kind == MUTEX_NEST_LOCK) CONTAINER_OF(lock, struct nest_lock, lock)->count = 0;
    EMIT(EVENT_MUTEX_INIT, caller, lock, kind);
}

void mutex_destroy(struct lock *lock, enum mutex_kind kind, const void *caller) {
    EMIT(EVENT_MUTEX_DESTROY, caller, lock, kind);
}

// A lock that the caller holds keeps its name, which may be from code with the other kind of owner.
static uint32_t nest_holder(const struct nest_lock *nest, enum lock_owner owner) {
    static _Atomic uint32_t named_tasks;
    struct thread *self = thread_current();
    uint32_t thread = HOLDER_IS_THREAD | (uint32_t)self->id * 2, holder = lock_holder(&nest->lock);
    if (holder && (holder == thread || holder == self->task->lock_id)) return holder;
    if (owner == OWNER_THREAD) return thread;
    while (unlikely(!self->task->lock_id))
        self->task->lock_id = add_relaxed(&named_tasks, 2) % HOLDER_IS_THREAD;
    return self->task->lock_id;
}

static int nest_deeper(struct nest_lock *nest, enum mutex_kind kind, const void *caller) {
    nest->count++;
    EMIT(EVENT_MUTEX_ACQUIRED, caller, nest, kind);
    return (int)nest->count;
}

void nest_lock_acquire(struct nest_lock *nest, enum lock_owner owner, const void *caller) {
    uint32_t holder = nest_holder(nest, owner);
    EMIT(EVENT_MUTEX_REQUEST, caller, nest, MUTEX_NEST_LOCK);
    if (lock_holder(&nest->lock) != holder && !lock_try_as(&nest->lock, holder))
        lock_contend(&nest->lock, holder);
    nest_deeper(nest, MUTEX_NEST_LOCK, caller);
}

int nest_lock_test(struct nest_lock *nest, enum lock_owner owner, const void *caller) {
    uint32_t holder = nest_holder(nest, owner);
    EMIT(EVENT_MUTEX_REQUEST, caller, nest, MUTEX_TEST_NEST_LOCK);
    if (lock_holder(&nest->lock) != holder && !lock_try_as(&nest->lock, holder)) return 0;
    return nest_deeper(nest, MUTEX_TEST_NEST_LOCK, caller);
}

void nest_lock_release(struct nest_lock *nest, const void *caller) {
    EMIT(EVENT_MUTEX_RELEASE, caller, nest, MUTEX_NEST_LOCK);
    if (--nest->count == 0) lock_release(&nest->lock);
}
