// Static schedules, among the threads of a team and among teams: arithmetic only.
#include "loop.h"

// In a combined loop that the linker has left as two, and without dist_schedule, clang asks for
// chunks of __kmpc_get_hardware_num_threads_in_block() iterations, and starts a parallel region for
// each chunk. With a reduction, every such region ends by combining the team's values, which costs
// many times more than one iteration for each thread. There the function answers this value
// instead, which stands for one large chunk for each team. It exceeds every block size, as the
// function's only other use in an SPMD kernel requires: clang counts up to it to give each thread
// its turn at a critical region.
enum { ONE_CHUNK_FOR_EACH_TEAM = 65521 };

static ALWAYS_INLINE bool wants_large_chunks(void) {
    return is_spmd && !is_converted && reduction_record_size;
}

int32_t __kmpc_get_hardware_num_threads_in_block(void) {
    if (wants_large_chunks() && region_threads == NO_REGION) return ONE_CHUNK_FOR_EACH_TEAM;
    return (int32_t)block_size();
}

// Who shares a loop.
struct sharers {
    uint32_t count, own;
    bool one_chunk_each; // Promised by the program.
};

static ALWAYS_INLINE struct sharers threads_sharing(int32_t schedule, int64_t chunk) {
    bool promised = __omp_rtl_assume_threads_oversubscription && !reduction_record_size;
    return (struct sharers){team_size(), thread_number(),
                            promised && in_outermost_region() && chunk == 1 &&
                                schedule == SCHEDULE_STATIC_CHUNKED};
}

static ALWAYS_INLINE struct sharers teams_sharing(void) {
    bool promised = __omp_rtl_assume_teams_oversubscription && !reduction_record_size;
    return (struct sharers){grid_size(), block_in_grid(), promised};
}

static ALWAYS_INLINE void check_oversubscription(struct sharers sharers, uint64_t chunks) {
    if (__omp_rtl_debug_kind && sharers.one_chunk_each && chunks > sharers.count)
        fail("a loop needs %lld teams or threads and has %lld, but the program was built with an "
             "-fopenmp-assume-...-oversubscription option",
             chunks, sharers.count);
}

// The bounds come in as the loop's and go out as those of the caller's first chunk; adding `stride`
// gives the next. A caller without work gets a lower bound just past the loop. The work is done in
// the loop's own width, because 64-bit arithmetic takes twice the registers.
#define DEFINE_STATIC_LOOP(suffix, type, unsigned_type, signed_type)                               \
    static ALWAYS_INLINE void split_evenly_##suffix(                                               \
        struct sharers sharers, int32_t *is_last, type *lower, type *upper, signed_type *stride) { \
        unsigned_type count = (unsigned_type) * upper - *lower + 1;                                \
        unsigned_type each = count / sharers.count, extra = count % sharers.count;                 \
        check_oversubscription(sharers, count);                                                    \
        if (sharers.one_chunk_each) each = 0, extra = count;                                       \
        unsigned_type first = sharers.own * each + MIN(extra, sharers.own);                        \
        unsigned_type size = each + (sharers.own < extra);                                         \
        *is_last = size != 0 && first + size == count;                                             \
        *stride = count - first;                                                                   \
        *lower += first;                                                                           \
        *upper = (unsigned_type) * lower + size - 1;                                               \
    }                                                                                              \
                                                                                                   \
    static ALWAYS_INLINE void deal_chunks_##suffix(struct sharers sharers, int32_t *is_last,       \
                                                   type *lower, type *upper, signed_type *stride,  \
                                                   unsigned_type chunk) {                          \
        unsigned_type count = (unsigned_type) * upper - *lower + 1, first, round;                  \
        if (__builtin_mul_overflow(chunk, (unsigned_type)sharers.own, &first) || first > count)    \
            first = count;                                                                         \
        /* A step from the last chunk stops at the loop's end, so that it cannot overflow. */      \
        if (__builtin_mul_overflow(chunk, (unsigned_type)sharers.count, &round) ||                 \
            round > count - first || sharers.one_chunk_each)                                       \
            round = count - first;                                                                 \
        check_oversubscription(sharers, (count - 1) / chunk + 1);                                  \
        *is_last = (count - 1) / chunk % sharers.count == sharers.own;                             \
        *stride = round;                                                                           \
        *lower += first;                                                                           \
        *upper = (unsigned_type) * lower + MIN(chunk, count - first) - 1;                          \
    }                                                                                              \
                                                                                                   \
    void __kmpc_distribute_static_init_##suffix(                                                   \
        location, int32_t, int32_t schedule, int32_t *is_last, type *lower, type *upper,           \
        signed_type *stride, signed_type, signed_type chunk) {                                     \
        if (wants_large_chunks() && chunk == ONE_CHUNK_FOR_EACH_TEAM) {                            \
            /* Whole rows of the block, so that its loads stay aligned. */                         \
            unsigned_type rows = ((unsigned_type) * upper - *lower) / block_size() / grid_size();  \
            chunk = (rows + 1) * block_size();                                                     \
        }                                                                                          \
        if (schedule == SCHEDULE_DISTRIBUTE_CHUNKED && chunk > 0)                                  \
            deal_chunks_##suffix(teams_sharing(), is_last, lower, upper, stride, chunk);           \
        else                                                                                       \
            split_evenly_##suffix(teams_sharing(), is_last, lower, upper, stride);                 \
    }                                                                                              \
                                                                                                   \
    void __kmpc_for_static_init_##suffix(location, int32_t, int32_t schedule, int32_t *is_last,    \
                                         type *lower, type *upper, signed_type *stride,            \
                                         signed_type, signed_type chunk) {                         \
        schedule &= ~SCHEDULE_MODIFIERS;                                                           \
        struct sharers threads = threads_sharing(schedule, chunk);                                 \
        if (schedule != SCHEDULE_STATIC && chunk > 0)                                              \
            deal_chunks_##suffix(threads, is_last, lower, upper, stride, chunk);                   \
        else                                                                                       \
            split_evenly_##suffix(threads, is_last, lower, upper, stride);                         \
    }

LOOP_TYPES(DEFINE_STATIC_LOOP)

// `requested` is the region's num_threads clause, or -1.
static ALWAYS_INLINE uint32_t league_team_size(int32_t requested) {
    return requested > 0 ? MIN(team_capacity(), requested) : team_capacity();
}

// The two halves of a `distribute parallel for` that the linker has made one loop. Every team gets
// the whole range, which starts at zero, and the league's threads take its iterations in turn.
#define DEFINE_LEAGUE_LOOP(suffix, type, unsigned_type, signed_type)                               \
    INLINED void heddle_league_distribute_##suffix(int32_t *is_last, type *, type *upper,          \
                                                   signed_type *, int32_t requested) {             \
        *is_last = (unsigned_type) * upper / league_team_size(requested) % grid_size() ==          \
                   block_in_grid();                                                                \
    }                                                                                              \
                                                                                                   \
    INLINED void heddle_league_for_##suffix(int32_t *is_last, type *lower, type *upper,            \
                                            signed_type *stride, int32_t requested) {              \
        uint64_t threads = league_team_size(requested), league = threads * grid_size();            \
        uint64_t own = threads * block_in_grid() + thread_in_block();                              \
        unsigned_type count = (unsigned_type) * upper + 1;                                         \
        bool promised =                                                                            \
            teams_sharing().one_chunk_each && __omp_rtl_assume_threads_oversubscription;           \
        check_oversubscription(teams_sharing(), (count - 1) / threads + 1);                        \
        *lower = MIN(own, count);                                                                  \
        *stride = promised ? count - *lower : MIN(league, count);                                  \
        *is_last = own < count &&                                                                  \
                   (count - 1 - (unsigned_type)own) % (unsigned_type)MIN(league, count) == 0;      \
    }

LOOP_TYPES(DEFINE_LEAGUE_LOOP)

// flang gives no schedule. Its loops' iterations go to those who share them in turn, and these two
// say where the caller starts and how far it steps. Neither is more than `count`.
INLINED uint64_t heddle_loop_first(enum loop_sharers sharers, uint64_t count) {
    uint64_t threads = sharers & AMONG_THREADS ? team_size() : 1;
    uint64_t own = sharers & AMONG_THREADS ? thread_number() : 0;
    return MIN(sharers & AMONG_TEAMS ? block_in_grid() * threads + own : own, count);
}

INLINED uint64_t heddle_loop_step(enum loop_sharers sharers, uint64_t count) {
    uint64_t threads = sharers & AMONG_THREADS ? team_size() : 1;
    return MIN(sharers & AMONG_TEAMS ? grid_size() * threads : threads, count);
}

void __kmpc_for_static_fini(location, int32_t) {}
void __kmpc_distribute_static_fini(location, int32_t) {}
