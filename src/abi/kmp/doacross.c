// LLVM's doacross loops. The runtime is not told how many of the loops are collapsed.
#include "core/loop/doacross.h"

#include "abi/kmp/loop.h"

struct kmp_dimension {
    int64_t lower, upper, step;
};

LLVM_ENTRY(void, __kmpc_doacross_init, KMP_CALL, int32_t rank, const struct kmp_dimension *given) {
    struct dimension dimensions[rank];
    for (int32_t i = 0; i < rank; i++) {
        struct kmp_space space = KMP_SPACE(given[i].lower, given[i].upper, given[i].step);
        dimensions[i] = (struct dimension){space.trip_count, given[i].lower, given[i].step};
    }
    doacross_begin(thread_current()->member, rank, dimensions, NULL);
}

LLVM_ENTRY(void, __kmpc_doacross_fini, KMP_CALL) { doacross_end(thread_current()->member); }

typedef void doacross_step(struct member *member, const uint64_t iteration[], const void *caller);

// A value before the first gets a number that is out of range.
static void at_iteration(doacross_step *step, const int64_t values[], const void *caller) {
    struct member *member = thread_peek()->member;
    unsigned rank;
    const struct dimension *dimensions = doacross_dimensions(member, &rank);
    if (!dimensions) return;
    uint64_t iteration[rank];
    for (unsigned i = 0; i < rank; i++)
        iteration[i] = KMP_SPACE(dimensions[i].first, values[i], dimensions[i].step).trip_count - 1;
    step(member, iteration, caller);
}

LLVM_ENTRY(void, __kmpc_doacross_wait, KMP_CALL, const int64_t *values) {
    at_iteration(doacross_wait, values, CALLER);
}

LLVM_ENTRY(void, __kmpc_doacross_post, KMP_CALL, const int64_t *values) {
    at_iteration(doacross_post, values, CALLER);
}
