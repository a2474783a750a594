// Every chunk but the last is at first in one member's *share*. A share is claimed once, by a
// compare-and-swap of the loop's number: by its member, or by a teammate that has run dry before
// that member arrived. The claimer puts it in its own range. From then on a chunk leaves a range
// only by an atomic change of that word: the owner's from the front, or a thief's from the back.
// The owner stores a new range only over an empty one, which no thief tries to change.
//
// Between two barriers each loop has its own positions, so a range says which loop it belongs to,
// and a thief whose swap succeeds has the chunks that it saw, however long it was delayed.
//
// The last chunk goes to the first thread that finds nothing else. No data travels with a chunk,
// so the memory orders below only help a thief to see RANGE_FILLING in time.
#include "core/loop/steal.h"

// An empty range whose owner is about to fill it. A thief that gave up on seeing it would leave
// the owner with all that work, so it looks again, but not for ever.
#define RANGE_FILLING ((uint64_t)UINT32_MAX << 32)
enum { FILLING_POLLS = 256 };

// Leaves room for the front to overshoot an empty range.
#define LAST_POSITION (UINT32_MAX - 2)

static uint64_t make_range(uint32_t front, uint32_t back) { return (uint64_t)front << 32 | back; }

// Where a member's share begins. Faster cores get more.
static uint32_t share_start(const struct member *member, unsigned number) {
    const uint32_t *weights = member->team->weights;
    uint64_t chunks = member->loop.chunk_count - 1;
    unsigned size = member_team_size(member);
    uint64_t start =
        weights ? chunks * weights[number] / weights[size] : divide(chunks * number, size);
    return member->loop.base + start;
}

static bool claim(_Atomic uint64_t *last_claimed, uint64_t loop_number) {
    uint64_t seen = load_acquire(last_claimed);
    return seen < loop_number && cas_acq_rel(last_claimed, &seen, loop_number);
}

// These two return the range that the member has won, which is 0 if none.
static uint64_t take_share(struct member *member, struct member *from) {
    uint64_t number = member->cursor.stealing_loops;
    if (load_acquire(&from->range.share_claimed) >= number) return 0;
    store_relaxed(&member->range.chunks, RANGE_FILLING);
    chaos_point();
    if (!claim(&from->range.share_claimed, number)) return 0;
    uint32_t front = share_start(member, member_number(from));
    uint32_t back = share_start(member, member_number(from) + 1);
    return front < back ? make_range(front, back) : 0;
}

static uint64_t take_half(struct member *member, struct member *from) {
    const struct loop *loop = &member->loop;
    uint64_t range = load_acquire(&from->range.chunks);
    for (unsigned polls = 0; range == RANGE_FILLING && polls < FILLING_POLLS; polls++) {
        cpu_relax();
        range = load_acquire(&from->range.chunks);
    }
    for (;;) {
        uint32_t front = range_front(range);
        uint32_t back = range_back(range);
        if (front >= back || front - loop->base >= loop->chunk_count) return 0;
        uint32_t middle = front + (back - front) / 2;
        store_relaxed(&member->range.chunks, RANGE_FILLING);
        chaos_point();
        if (cas_acq_rel(&from->range.chunks, &range, make_range(front, middle)))
            return make_range(middle, back);
    }
}

bool steal_begin(struct member *member) {
    struct cursor *cursor = &member->cursor;
    struct loop *loop = &member->loop;
    if (loop->chunk_count > LAST_POSITION - cursor->next_base) return false;
    loop->base = cursor->next_base;
    cursor->next_base += loop->chunk_count;
    cursor->stealing_loops++;
    store_relaxed(&member->range.chunks, take_share(member, member));
    return true;
}

static void clear_mark(struct member *member) {
    if (load_relaxed(&member->range.chunks) == RANGE_FILLING)
        store_relaxed(&member->range.chunks, 0);
}

uint64_t steal_next(struct member *member) {
    const struct loop *loop = &member->loop;
    uint64_t index;
    if (!loop->quick && steal_take_own(member, &index)) return index;

    for (unsigned i = 0; i < member->victims.count; i++) {
        struct member *victim = member_victim(member, i);
        uint64_t range = take_share(member, victim);
        if (!range) {
            clear_mark(member);
            range = take_half(member, victim);
        }
        if (range) {
            store_relaxed(&member->range.chunks, range + RANGE_FRONT_STEP);
            return range_front(range) - loop->base;
        }
        clear_mark(member);
    }
    struct member *last = team_member(member->team, member_team_size(member) - 1);
    bool final = claim(&last->range.final_claimed, member->cursor.stealing_loops);
    return loop->chunk_count - final;
}
