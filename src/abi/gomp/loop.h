// GCC's loops: half-open, over `long` or `unsigned long long`. Both are handled as 64 bits that
// wrap, and differ only in how the trip count is found.
#pragma once

#include "core/loop/loop.h"

typedef unsigned long long gomp_ull;

struct gomp_space {
    uint64_t first, bound, step, trip_count;
};

struct gomp_space gomp_signed_space(long first, long bound, long step);
struct gomp_space gomp_unsigned_space(bool up, gomp_ull first, gomp_ull bound, gomp_ull step);

// How an entry point, or its schedule argument, names a schedule: a kind and these. Its modifier
// does not matter.
enum {
    GOMP_RUNTIME = 0,
    GOMP_NONMONOTONIC_RUNTIME = 4, // The argument's name for it; `auto` never reaches the runtime.
    GOMP_KIND_MASK = 0xff,
    GOMP_ORDERED = 1 << 30, // Ours.
};

struct schedule gomp_schedule(const struct thread *self, unsigned long code, uint64_t chunk);

static inline uint64_t gomp_signed_chunk(long chunk) { return chunk > 0 ? chunk : 0; }

void gomp_loop_begin(struct member *member, const struct gomp_space *space,
                     struct schedule schedule, const void *caller);
bool gomp_loop_next(struct member *member, void *first, void *bound, size_t width);

// `width` is the size of the program's variable: that of a gomp_ull, or of a `long`, which on
// Windows is only four bytes.
static ALWAYS_INLINE void gomp_store(void *where, uint64_t value, size_t width) {
    if (sizeof(long) == sizeof value || width == sizeof value) {
        __builtin_memcpy(where, &value, sizeof value);
    } else {
        *(long *)where = (long)value;
    }
}

// What GCC 9 added to the start of a construct: task reductions, and zeroed memory for scans and
// conditional lastprivate. `*memory` holds a size and receives the address. Either may be NULL.
void gomp_workshare_extras(struct thread *self, uintptr_t *reductions, void **memory,
                           const void *caller);

// Ends a loop or sections. Returns whether the region is cancelled.
bool gomp_workshare_end(bool barrier, const void *caller);
