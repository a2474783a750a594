// Loops with `ordered(n)`, whose iterations wait for one another: a bit for each iteration says
// that it has passed its source. A team of one runs them in order and needs nothing.
#include "team.h"

// As clang describes a loop of the nest: from 0, by 1, with `count` iterations.
struct dimension {
    int64_t lower, count, stride;
};

struct doacross {
    uint32_t rank;
    uint32_t *passed;
    int64_t counts[];
};

// Written by thread 0, between two barriers.
static struct doacross *SHARED doacross;

static struct doacross *make_doacross(uint32_t rank, const struct dimension *dimensions) {
    uint64_t iterations = 1;
    for (uint32_t i = 0; i < rank; i++) iterations *= dimensions[i].count;
    size_t words = iterations / 32 + 1;
    struct doacross *loop =
        malloc_or_fail(sizeof *loop + rank * sizeof(int64_t) + words * sizeof(uint32_t));
    loop->rank = rank;
    loop->passed = (uint32_t *)&loop->counts[rank];
    for (uint32_t i = 0; i < rank; i++) loop->counts[i] = dimensions[i].count;
    for (size_t i = 0; i < words; i++) loop->passed[i] = 0;
    return loop;
}

// The iteration's place in the nest, or -1 if there is no such iteration.
static int64_t place_of(const int64_t *iteration) {
    int64_t place = 0;
    for (uint32_t i = 0; i < doacross->rank; i++) {
        if (iteration[i] < 0 || iteration[i] >= doacross->counts[i]) return -1;
        place = place * doacross->counts[i] + iteration[i];
    }
    return place;
}

void __kmpc_doacross_init(location, int32_t, int32_t rank, const struct dimension *dimensions) {
    if (team_size() == 1) return;
    if (thread_number() == 0) doacross = make_doacross(rank, dimensions);
    // The cleared bits are visible to the team.
    team_barrier();
}

void __kmpc_doacross_wait(location, int32_t, const int64_t *iteration) {
    if (team_size() == 1) return;
    int64_t place = place_of(iteration);
    if (place < 0) return;
    while (!(load_relaxed(&doacross->passed[place / 32]) >> place % 32 & 1)) relax();
    // Acquire: what the awaited iteration wrote before its source is visible.
    fence_block();
}

void __kmpc_doacross_post(location, int32_t, const int64_t *iteration) {
    if (team_size() == 1) return;
    int64_t place = place_of(iteration);
    if (place < 0) return;
    // Release: pairs with the fence in __kmpc_doacross_wait.
    fence_block();
    or_relaxed(&doacross->passed[place / 32], UINT32_C(1) << place % 32);
}

void __kmpc_doacross_fini(location, int32_t) {
    if (team_size() == 1) return;
    // Nobody is still waiting on a bit.
    team_barrier();
    if (thread_number() == 0) free(doacross);
}
