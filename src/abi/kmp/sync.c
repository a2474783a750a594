// LLVM's barrier, masked, single, scope, ordered and cancellation constructs.
#include "abi/kmp/types.h"
#include "core/barrier.h"
#include "core/cancel.h"
#include "core/loop/ordered.h"

static enum sync_kind barrier_kind(const struct kmp_location *location) {
    if (likely(!hooks_on)) return SYNC_BARRIER;
    return kmp_flags(location) & KMP_BARRIER_EXPLICIT   ? SYNC_BARRIER_EXPLICIT
           : kmp_flags(location) & KMP_BARRIER_IMPLICIT ? SYNC_BARRIER_WORKSHARE
                                                        : SYNC_BARRIER_INTERNAL;
}

static bool internal_barrier(const void *caller) {
    return team_barrier(thread_current(), SYNC_BARRIER_INTERNAL, caller);
}

LLVM_ENTRY(void, __kmpc_barrier, KMP_CALL) {
    struct thread *self = thread_current();
    team_barrier(self, barrier_kind(location), CALLER_WITH_SOURCE);
}

LLVM_ENTRY(int32_t, __kmpc_cancel_barrier, KMP_CALL) {
    struct thread *self = thread_current();
    return !team_barrier(self, barrier_kind(location), CALLER_WITH_SOURCE);
}

// The primary thread runs a block while the others are held.
LLVM_ENTRY(int32_t, __kmpc_barrier_master, KMP_CALL) {
    internal_barrier(CALLER);
    if (member_number(thread_peek()->member) == 0) return true;
    internal_barrier(CALLER);
    return false;
}

LLVM_ENTRY(void, __kmpc_end_barrier_master, KMP_CALL) { internal_barrier(CALLER); }

LLVM_ENTRY(int32_t, __kmpc_barrier_master_nowait, KMP_CALL) {
    internal_barrier(CALLER);
    return member_number(thread_peek()->member) == 0;
}

LLVM_ENTRY(void, __kmpc_flush, UNUSED const struct kmp_location *location) {
    fence_seq_cst();
    EMIT(EVENT_FLUSH, CALLER, NULL, 0);
}

static bool masked(int32_t filter, const void *caller) {
    if ((int32_t)member_number(thread_current()->member) != filter) return false;
    EMIT(EVENT_MASKED_BEGIN, caller, NULL, 0);
    return true;
}

LLVM_ENTRY(int32_t, __kmpc_masked, KMP_CALL, int32_t filter) { return masked(filter, CALLER); }
LLVM_ENTRY(int32_t, __kmpc_master, KMP_CALL) { return masked(0, CALLER); }
LLVM_ENTRY(void, __kmpc_end_masked, KMP_CALL) { EMIT(EVENT_MASKED_END, CALLER, NULL, 0); }
EXPORT_LLVM(entry___kmpc_end_masked, __kmpc_end_master);

LLVM_ENTRY(int32_t, __kmpc_single, KMP_CALL) {
    return single_begin(thread_current()->member, false, CALLER_WITH_SOURCE);
}

LLVM_ENTRY(void, __kmpc_end_single, KMP_CALL) {
    EMIT(EVENT_WORK_END, CALLER, NULL, WORK_SINGLE_EXECUTOR);
}

// The second barrier keeps the source alive until all have copied it.
LLVM_ENTRY(void, __kmpc_copyprivate, KMP_CALL, UNUSED size_t size, void *data,
           void (*copy)(void *to, void *from), int32_t is_source) {
    struct thread *self = thread_current();
    void *source = team_broadcast(self, is_source ? data : NULL, CALLER_WITH_SOURCE);
    if (source && !is_source) copy(data, source);
    team_barrier(self, SYNC_BARRIER_WORKSHARE, CALLER);
}

LLVM_ENTRY(void *, __kmpc_copyprivate_light, KMP_CALL, void *data) {
    return team_broadcast(thread_current(), data, CALLER);
}

// The compiler does all that a scope needs; only tools are told.
LLVM_ENTRY(void, __kmpc_scope, KMP_CALL, UNUSED void *reserved) {
    thread_current();
    EMIT(EVENT_WORK_BEGIN, CALLER, &(uint64_t){1}, WORK_SCOPE);
}

LLVM_ENTRY(void, __kmpc_end_scope, KMP_CALL, UNUSED void *reserved) {
    EMIT(EVENT_WORK_END, CALLER, NULL, WORK_SCOPE);
}

LLVM_ENTRY(void, __kmpc_ordered, KMP_CALL) { ordered_enter(thread_current()->member, CALLER); }
LLVM_ENTRY(void, __kmpc_end_ordered, KMP_CALL) { ordered_leave(thread_current()->member, CALLER); }

// The kinds are the core's, from 1.
LLVM_ENTRY(int32_t, __kmpc_cancel, KMP_CALL, int32_t kind) {
    return cancel_request(thread_current(), kind - 1, CALLER);
}

LLVM_ENTRY(int32_t, __kmpc_cancellationpoint, KMP_CALL, int32_t kind) {
    return cancel_point(thread_current(), kind - 1, CALLER);
}
