// GCC's doacross loops. It numbers each dimension from 0, and shares out only the first, into which
// it has folded any collapsed loops. The `long` and `ull` forms carry the same bits.
#include "core/loop/doacross.h"

#include <stdarg.h>

#include "abi/export.h"
#include "abi/gomp/loop.h"

static bool start(unsigned rank, const uint64_t counts[], unsigned long code, uint64_t chunk,
                  void *first, void *bound, const void *caller) {
    struct thread *self = thread_current();
    struct schedule schedule = gomp_schedule(self, code, chunk);
    struct dimension dimensions[rank];
    for (unsigned i = 0; i < rank; i++) dimensions[i] = (struct dimension){.count = counts[i]};
    doacross_begin(self->member, rank, dimensions, &schedule);
    gomp_loop_begin(self->member, &(struct gomp_space){0, counts[0], 1, counts[0]}, schedule,
                    caller);
    return gomp_loop_next(self->member, first, bound);
}

#define EXPORT_BOTH(function, name, version)                                                       \
    EXPORT_GNU(function, GOMP_loop_doacross_##name, version);                                      \
    EXPORT_GNU(function, GOMP_loop_ull_doacross_##name, version)

#define CHUNKED(name, kind)                                                                        \
    static bool start_##name(unsigned rank, const uint64_t counts[], uint64_t chunk, void *first,  \
                             void *bound) {                                                        \
        return start(rank, counts, kind, chunk, first, bound, CALLER);                             \
    }                                                                                              \
    EXPORT_BOTH(start_##name, name##_start, "GOMP_4.5");

CHUNKED(static, SCHEDULE_STATIC)
CHUNKED(dynamic, SCHEDULE_DYNAMIC)
CHUNKED(guided, SCHEDULE_GUIDED)

static bool start_runtime(unsigned rank, const uint64_t counts[], void *first, void *bound) {
    return start(rank, counts, GOMP_RUNTIME, 0, first, bound, CALLER);
}
EXPORT_BOTH(start_runtime, runtime_start, "GOMP_4.5");

static bool start_general(unsigned rank, const uint64_t counts[], long code, uint64_t chunk,
                          void *first, void *bound, uintptr_t *reductions, void **memory) {
    gomp_workshare_extras(thread_current(), reductions, memory, CALLER);
    return start(rank, counts, code, chunk, first, bound, CALLER);
}
EXPORT_BOTH(start_general, start, "GOMP_5.0");

static void post(const uint64_t iteration[]) {
    struct member *member = thread_peek()->member;
    if (member->loop.doacross) doacross_post(member, iteration, CALLER);
}
EXPORT_GNU(post, GOMP_doacross_post, "GOMP_4.5");
EXPORT_GNU(post, GOMP_doacross_ull_post, "GOMP_4.5");

static void await(uint64_t outermost, ...) {
    struct member *member = thread_peek()->member;
    unsigned rank;
    if (!doacross_dimensions(member, &rank)) return;
    uint64_t iteration[rank];
    va_list others;
    va_start(others, outermost);
    iteration[0] = outermost;
    for (unsigned i = 1; i < rank; i++) iteration[i] = va_arg(others, uint64_t);
    va_end(others);
    doacross_wait(member, iteration, CALLER);
}
EXPORT_GNU(await, GOMP_doacross_wait, "GOMP_4.5");
EXPORT_GNU(await, GOMP_doacross_ull_wait, "GOMP_4.5");
