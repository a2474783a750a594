// LLVM's reductions. The runtime's answer tells the compiler's code what to do with its part: 0 for
// nothing, 1 to add it and call the end, 2 to add it atomically.
#include "abi/kmp/types.h"
#include "core/barrier.h"
#include "core/reduction.h"

#define REDUCE_PARAMETERS                                                                          \
    KMP_CALL, int32_t variables, size_t list_size, void *list, combiner *combine, UNUSED void *lock

_Static_assert(REDUCTION_TAKEN == 0 && REDUCTION_PLAIN == 1 && REDUCTION_ATOMIC == 2, "as LLVM's");

// More than a scalar or two is quicker under one lock. An array section has its length in the list.
static int32_t reduce(const struct kmp_location *location, int32_t variables, size_t list_size,
                      void *list, combiner *combine, bool nowait, const void *caller) {
    bool atomic = kmp_flags(location) & KMP_ATOMIC_REDUCE && variables <= 2 &&
                  list_size <= variables * sizeof(void *);
    return reduction_begin(thread_current(), &(struct contribution){list, combine, atomic, nowait},
                           caller);
}

// clang and flang follow a blocking reduction with a barrier of their own, so it needs none here.
// Other compilers leave the length of the source text at 0.
static void barrier_unless_emitted(const struct kmp_location *location, const void *caller) {
    if (unlikely(!location || !location->source_length))
        team_barrier(thread_current(), SYNC_BARRIER_INTERNAL, caller);
}

LLVM_ENTRY(int32_t, __kmpc_reduce_nowait, REDUCE_PARAMETERS) {
    return reduce(location, variables, list_size, list, combine, true, CALLER);
}

LLVM_ENTRY(void, __kmpc_end_reduce_nowait, KMP_CALL, UNUSED void *lock) {
    reduction_end(thread_current(), CALLER);
}

LLVM_ENTRY(int32_t, __kmpc_reduce, REDUCE_PARAMETERS) {
    int32_t duty = reduce(location, variables, list_size, list, combine, false, CALLER);
    if (duty == REDUCTION_TAKEN) barrier_unless_emitted(location, CALLER_WITH_SOURCE);
    return duty;
}

// This one is called after the atomic form too.
LLVM_ENTRY(void, __kmpc_end_reduce, KMP_CALL, UNUSED void *lock) {
    reduction_end(thread_current(), CALLER);
    barrier_unless_emitted(location, CALLER_WITH_SOURCE);
}
