// GCC's doacross loops. It numbers each dimension from 0, and shares out only the first, into which
// it has folded any collapsed loops. Each entry point has a form for `long` and one for `ull`.
#include "core/loop/doacross.h"

#include <stdarg.h>

#include "abi/export.h"
#include "abi/gomp/loop.h"

static uint64_t element(const void *list, unsigned index, size_t width) {
    return width == sizeof(long) ? (uint64_t)((const long *)list)[index]
                                 : ((const gomp_ull *)list)[index];
}

static bool start(unsigned rank, const void *counts, unsigned long code, uint64_t chunk,
                  void *first, void *bound, size_t width, const void *caller) {
    struct thread *self = thread_current();
    struct schedule schedule = gomp_schedule(self, code, chunk);
    struct dimension dimensions[rank];
    for (unsigned i = 0; i < rank; i++)
        dimensions[i] = (struct dimension){.count = element(counts, i, width)};
    doacross_begin(self->member, rank, dimensions, &schedule);
    uint64_t shared = element(counts, 0, width);
    gomp_loop_begin(self->member, &(struct gomp_space){0, shared, 1, shared}, schedule, caller);
    return gomp_loop_next(self->member, first, bound, width);
}

static ALWAYS_INLINE void post(const void *given, size_t width, const void *caller) {
    struct member *member = thread_peek()->member;
    unsigned rank;
    if (!doacross_dimensions(member, &rank)) return;
    uint64_t iteration[rank];
    for (unsigned i = 0; i < rank; i++) iteration[i] = element(given, i, width);
    doacross_post(member, iteration, caller);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type.

#define CHUNKED(form, type, name, kind)                                                            \
    GNU_ENTRY("GOMP_4.5", bool, GOMP_loop_##form##doacross_##name##_start, unsigned rank,          \
              const type counts[], type chunk, type *first, type *bound) {                         \
        return start(rank, counts, kind, chunk, first, bound, sizeof(type), CALLER);               \
    }

#define ENTRIES(form, type)                                                                        \
    CHUNKED(form, type, static, SCHEDULE_STATIC)                                                   \
    CHUNKED(form, type, dynamic, SCHEDULE_DYNAMIC)                                                 \
    CHUNKED(form, type, guided, SCHEDULE_GUIDED)                                                   \
    GNU_ENTRY("GOMP_4.5", bool, GOMP_loop_##form##doacross_runtime_start, unsigned rank,           \
              const type counts[], type *first, type *bound) {                                     \
        return start(rank, counts, GOMP_RUNTIME, 0, first, bound, sizeof(type), CALLER);           \
    }                                                                                              \
    GNU_ENTRY("GOMP_5.0", bool, GOMP_loop_##form##doacross_start, unsigned rank,                   \
              const type counts[], long code, type chunk, type *first, type *bound,                \
              uintptr_t *reductions, void **memory) {                                              \
        gomp_workshare_extras(thread_current(), reductions, memory, CALLER);                       \
        return start(rank, counts, code, chunk, first, bound, sizeof(type), CALLER);               \
    }                                                                                              \
    GNU_ENTRY("GOMP_4.5", void, GOMP_doacross_##form##post, const type iteration[]) {              \
        post(iteration, sizeof(type), CALLER);                                                     \
    }                                                                                              \
    GNU_ENTRY("GOMP_4.5", void, GOMP_doacross_##form##wait, type outermost, ...) {                 \
        struct member *member = thread_peek()->member;                                             \
        unsigned rank;                                                                             \
        if (!doacross_dimensions(member, &rank)) return;                                           \
        uint64_t iteration[rank];                                                                  \
        va_list others;                                                                            \
        va_start(others, outermost);                                                               \
        iteration[0] = outermost;                                                                  \
        for (unsigned i = 1; i < rank; i++) iteration[i] = va_arg(others, type);                   \
        va_end(others);                                                                            \
        doacross_wait(member, iteration, CALLER);                                                  \
    }

// NOLINTEND(bugprone-macro-parentheses)

ENTRIES(, long)
ENTRIES(ull_, gomp_ull)
