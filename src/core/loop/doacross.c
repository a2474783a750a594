// Progress is a bit for each iteration or, where the schedule is known, a word for each *lane*: a
// run of iterations that one thread takes in order. The word is how far that thread has got.
//
// Neighbouring rows of a nest most often run on different threads at once. So their bits are dealt
// round into *stripes*, which share no cache line.
#include "core/loop/doacross.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "core/loop/progress.h"
#include "core/loop/workshare.h"

enum lanes { NO_LANES, LANE_PER_SHARE, LANE_PER_THREAD, LANE_PER_CHUNK };
enum { WORDS_PER_LINE_PAIR = LINE_PAIR / sizeof(uint64_t), USUAL_STRIPES = 64 };

// Each member has its own; only the words are shared.
struct doacross {
    struct scratch *words;
    enum lanes lanes;
    uint64_t chunk, words_per_stripe;
    unsigned stripe_bits; // So many low bits of a row's number choose its stripe.
    unsigned rank;
    struct dimension dimensions[];
};

// This and the next return how many words the loop needs.
static uint64_t choose_stripes(struct doacross *nest, uint64_t iterations, unsigned threads) {
    if (nest->rank == 1 || !iterations) return iterations / 64 + 1;
    uint64_t rows = nest->dimensions[0].count, stripes = 1;
    for (; stripes < min_u64(rows, max_u64(threads, USUAL_STRIPES)); stripes *= 2)
        nest->stripe_bits++;
    uint64_t bits = divide_up(rows, stripes) * divide(iterations, rows);
    nest->words_per_stripe = divide_up(bits, (uint64_t)8 * LINE_PAIR) * WORDS_PER_LINE_PAIR;
    return stripes * nest->words_per_stripe;
}

static uint64_t choose_lanes(struct doacross *nest, const struct schedule *schedule,
                             uint64_t iterations, unsigned threads) {
    if (!schedule) return choose_stripes(nest, iterations, threads);
    nest->chunk = max_u64(schedule->chunk, 1);
    if (schedule->kind == SCHEDULE_STATIC || schedule->kind == SCHEDULE_AUTO) {
        bool shares = schedule->kind == SCHEDULE_AUTO || !schedule->chunk;
        nest->lanes = shares ? LANE_PER_SHARE : LANE_PER_THREAD;
        return (uint64_t)threads * WORDS_PER_LINE_PAIR;
    }
    if (schedule->kind == SCHEDULE_GUIDED) nest->chunk = 1;
    nest->lanes = LANE_PER_CHUNK;
    return divide_up(nest->dimensions[0].count, nest->chunk);
}

void doacross_begin(struct member *member, unsigned rank, const struct dimension dimensions[],
                    const struct schedule *schedule) {
    if (member_team_size(member) == 1) return;
    struct doacross *nest =
        allocate_zeroed(1, sizeof *nest + rank * sizeof *dimensions, "a doacross loop");
    nest->rank = rank;
    memcpy(nest->dimensions, dimensions, rank * sizeof *dimensions);
    uint64_t iterations = 1;
    bool overflow = false;
    for (unsigned i = 0; i < rank; i++) {
        overflow |= __builtin_mul_overflow(iterations, dimensions[i].count, &iterations);
        if (!dimensions[i].count) overflow = false;
    }
    if (overflow) fatal("a doacross loop has 2^64 iterations or more");
    uint64_t words = choose_lanes(nest, schedule, iterations, member_team_size(member));
    nest->words = scratch_acquire(member, min_u64(words, SIZE_MAX / 16) * sizeof(uint64_t), 1);
    member->loop.doacross = nest;
}

void doacross_end(struct member *member) {
    struct doacross *nest = member->loop.doacross;
    if (!nest) return;
    scratch_release(member, &nest->words);
    free(nest);
    member->loop.doacross = NULL;
}

const struct dimension *doacross_dimensions(const struct member *member, unsigned *rank) {
    const struct doacross *nest = member->loop.doacross;
    *rank = nest ? nest->rank : 0;
    return nest ? nest->dimensions : NULL;
}

// The inverse of static_share.
static uint64_t share_holding(uint64_t iteration, uint64_t trip_count, unsigned parts) {
    uint64_t length = divide(trip_count, parts);
    uint64_t longer = trip_count - length * parts;
    return iteration < longer * (length + 1) ? divide(iteration, length + 1)
                                             : divide(iteration - longer, length);
}

static uint64_t lane_word(const struct doacross *nest, uint64_t outer, unsigned threads) {
    if (nest->lanes == LANE_PER_SHARE)
        return share_holding(outer, nest->dimensions[0].count, threads) * WORDS_PER_LINE_PAIR;
    uint64_t chunk = divide(outer, nest->chunk);
    if (nest->lanes == LANE_PER_CHUNK) return chunk;
    return (chunk - divide(chunk, threads) * threads) * WORDS_PER_LINE_PAIR;
}

// An iteration is done when `(*word & mask) >= value`. The word is NULL outside the nest.
struct signal {
    _Atomic uint64_t *word;
    uint64_t mask, value;
};

static struct signal locate(const struct member *member, const uint64_t iteration[]) {
    const struct doacross *nest = member->loop.doacross;
    _Atomic uint64_t *words = nest->words->memory;
    uint64_t flat = 0;
    for (unsigned i = 0; i < nest->rank; i++) {
        if (iteration[i] >= nest->dimensions[i].count) return (struct signal){0};
        flat =
            i ? flat * nest->dimensions[i].count + iteration[i] : iteration[0] >> nest->stripe_bits;
    }
    if (nest->lanes == NO_LANES) {
        uint64_t stripe = iteration[0] & (((uint64_t)1 << nest->stripe_bits) - 1);
        uint64_t bit = (uint64_t)1 << flat % 64;
        return (struct signal){&words[stripe * nest->words_per_stripe + flat / 64], bit, bit};
    }
    uint64_t lane = lane_word(nest, iteration[0], member_team_size(member));
    return (struct signal){&words[lane], UINT64_MAX, flat + 1};
}

// A member that has left a cancelled region will not run its iterations of a static loop. clang's
// code does not tell the runtime whose they are.
static bool may_be_abandoned(const struct member *member) {
    if (member->loop.active && !member->loop.is_static) return false;
    for (unsigned i = 0; i < member_team_size(member); i++)
        if (teammate_has_left(member, i)) return true;
    return false;
}

void doacross_wait(struct member *member, const uint64_t iteration[], const void *caller) {
    struct signal signal = locate(member, iteration);
    if (!signal.word) return;
    while (!progress_await(member, signal.word, signal.mask, signal.value))
        if (may_be_abandoned(member)) break;
    EMIT(EVENT_DOACROSS_WAIT, caller, iteration, member->loop.doacross->rank);
}

void doacross_post(struct member *member, const uint64_t iteration[], const void *caller) {
    struct signal signal = locate(member, iteration);
    if (!signal.word) return;
    EMIT(EVENT_DOACROSS_POST, caller, iteration, member->loop.doacross->rank);
    if (member->loop.doacross->lanes == NO_LANES) {
        or_seq_cst(signal.word, signal.value);
    } else {
        store_seq_cst(signal.word, signal.value);
    }
    progress_made(signal.word);
}
