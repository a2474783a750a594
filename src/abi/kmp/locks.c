// LLVM's critical construct and lock entry points. There is one kind of lock, so hints change
// nothing.
#include "abi/kmp/types.h"
#include "core/critical.h"

LLVM_ENTRY(void, __kmpc_critical, KMP_CALL, critical_variable *name) {
    critical_enter(name, CRITICAL_LLVM, CALLER_WITH_SOURCE);
}

LLVM_ENTRY(void, __kmpc_critical_with_hint, KMP_CALL, critical_variable *name, uint32_t hint) {
    if (unlikely(!load_acquire(name) || hooks_on)) mutex_hint(hint);
    critical_enter(name, CRITICAL_LLVM, CALLER_WITH_SOURCE);
}

LLVM_ENTRY(void, __kmpc_end_critical, KMP_CALL, critical_variable *name) {
    critical_leave(name, CALLER);
}

LLVM_ENTRY(void, __kmpc_init_lock, KMP_CALL, struct lock *lock) {
    mutex_init(lock, MUTEX_LOCK, CALLER);
}
EXPORT_LLVM(entry___kmpc_init_lock, __kmpc_init_lock_with_hint);

LLVM_ENTRY(void, __kmpc_destroy_lock, KMP_CALL, struct lock *lock) {
    mutex_destroy(lock, MUTEX_LOCK, CALLER);
}

LLVM_ENTRY(void, __kmpc_set_lock, KMP_CALL, struct lock *lock) {
    mutex_acquire(lock, MUTEX_LOCK, CALLER);
}

LLVM_ENTRY(void, __kmpc_unset_lock, KMP_CALL, struct lock *lock) {
    mutex_release(lock, MUTEX_LOCK, CALLER);
}

LLVM_ENTRY(int, __kmpc_test_lock, KMP_CALL, struct lock *lock) { return mutex_test(lock, CALLER); }

LLVM_ENTRY(void, __kmpc_init_nest_lock, KMP_CALL, struct nest_lock *nest) {
    mutex_init(&nest->lock, MUTEX_NEST_LOCK, CALLER);
}
EXPORT_LLVM(entry___kmpc_init_nest_lock, __kmpc_init_nest_lock_with_hint);

LLVM_ENTRY(void, __kmpc_destroy_nest_lock, KMP_CALL, struct nest_lock *nest) {
    mutex_destroy(&nest->lock, MUTEX_NEST_LOCK, CALLER);
}

LLVM_ENTRY(void, __kmpc_set_nest_lock, KMP_CALL, struct nest_lock *nest) {
    nest_lock_acquire(nest, OWNER_THREAD, CALLER);
}

LLVM_ENTRY(void, __kmpc_unset_nest_lock, KMP_CALL, struct nest_lock *nest) {
    nest_lock_release(nest, CALLER);
}

LLVM_ENTRY(int, __kmpc_test_nest_lock, KMP_CALL, struct nest_lock *nest) {
    return nest_lock_test(nest, OWNER_THREAD, CALLER);
}
