// Lock routines. Every front end gives a lock at least four bytes, and a nested lock eight.
#include "abi/omp/routine.h"
#include "core/mutex.h"

static struct lock *plain(omp_lock_t *lock) { return (struct lock *)lock; }
static struct nest_lock *nested(omp_nest_lock_t *lock) { return (struct nest_lock *)lock; }

// A routine that has not changed since OpenMP 1.0.
#define LOCK_ROUTINE(result, name, type)                                                           \
    DECLARE_ROUTINE(name);                                                                         \
    EXPORT_GNU(routine_##name, name, "OMP_3.0");                                                   \
    EXPORT_AS(routine_##name, #name "@OMP_1.0");                                                   \
    result routine_##name(type *lock)

LOCK_ROUTINE(void, omp_init_lock, omp_lock_t) { mutex_init(plain(lock), MUTEX_LOCK, CALLER); }
LOCK_ROUTINE(void, omp_destroy_lock, omp_lock_t) { mutex_destroy(plain(lock), MUTEX_LOCK, CALLER); }
LOCK_ROUTINE(void, omp_set_lock, omp_lock_t) { mutex_acquire(plain(lock), MUTEX_LOCK, CALLER); }
LOCK_ROUTINE(void, omp_unset_lock, omp_lock_t) { mutex_release(plain(lock), MUTEX_LOCK, CALLER); }
LOCK_ROUTINE(int, omp_test_lock, omp_lock_t) { return mutex_test(plain(lock), CALLER); }

LOCK_ROUTINE(void, omp_init_nest_lock, omp_nest_lock_t) {
    mutex_init(&nested(lock)->lock, MUTEX_NEST_LOCK, CALLER);
}

LOCK_ROUTINE(void, omp_destroy_nest_lock, omp_nest_lock_t) {
    mutex_destroy(&nested(lock)->lock, MUTEX_NEST_LOCK, CALLER);
}

LOCK_ROUTINE(void, omp_unset_nest_lock, omp_nest_lock_t) {
    nest_lock_release(nested(lock), CALLER);
}

GNU_FORM("OMP_3.0", void, omp_set_nest_lock, omp_nest_lock_t *lock) {
    nest_lock_acquire(nested(lock), OWNER_TASK, CALLER);
}

GNU_FORM("OMP_3.0", int, omp_test_nest_lock, omp_nest_lock_t *lock) {
    return nest_lock_test(nested(lock), OWNER_TASK, CALLER);
}

// In libomp, and before OpenMP 3.0, a nested lock belongs to a thread.

LLVM_FORM(void, omp_set_nest_lock, omp_nest_lock_t *lock) {
    nest_lock_acquire(nested(lock), OWNER_THREAD, CALLER);
}
EXPORT_AS(llvm_omp_set_nest_lock, "omp_set_nest_lock@OMP_1.0");
EXPORT_AS(llvm_omp_set_nest_lock, "omp_set_nest_lock_@OMP_1.0");

LLVM_FORM(int, omp_test_nest_lock, omp_nest_lock_t *lock) {
    return nest_lock_test(nested(lock), OWNER_THREAD, CALLER);
}
EXPORT_AS(llvm_omp_test_nest_lock, "omp_test_nest_lock@OMP_1.0");
EXPORT_AS(llvm_omp_test_nest_lock, "omp_test_nest_lock_@OMP_1.0");

LLVM_ROUTINE(void, omp_init_lock_with_hint, omp_lock_t *lock, omp_sync_hint_t hint) {
    mutex_hint(hint);
    mutex_init(plain(lock), MUTEX_LOCK, CALLER);
}

LLVM_ROUTINE(void, omp_init_nest_lock_with_hint, omp_nest_lock_t *lock, omp_sync_hint_t hint) {
    mutex_hint(hint);
    mutex_init(&nested(lock)->lock, MUTEX_NEST_LOCK, CALLER);
}
