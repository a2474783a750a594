// Every chunk but the last is at first in one member's *share*. A share is claimed once, by a
// compare-and-swap of the loop's number: by its member, or by a teammate that has run dry before
// that member arrived. The claimer puts it in its own range. From then on a chunk leaves a range
// only by an atomic change of that word: the owner's from the front, or a thief's from the back.
// The owner stores a new range only over an empty one, which no thief tries to change.
//
// Between two barriers each loop has its own positions, so a range says which loop it belongs to,
// and a thief whose swap succeeds has the chunks that it saw, however long it was delayed.
//
// The last chunk goes to the first thread that finds nothing else. No data travels with a chunk.
// The memory orders ensure that a member enters a loop only when it sees all shares of the one
// before as claimed, and help a thief to see RANGE_FILLING in time.
//
// Even a vain attempt to steal costs thief and victim several cache misses. So in a small team a
// member that has run dry says so, and waits for about that long. If all its teammates say the same
// it leaves, and the last chunk is for the last member, which never leaves without asking for it.
#include "core/loop/steal.h"

// An empty range whose owner is about to fill it. A thief that gave up on seeing it would leave
// the owner with all that work, so it looks again, but not for ever.
#define RANGE_FILLING ((uint64_t)UINT32_MAX << 32)
enum { FILLING_POLLS = 256, DRY_RELAXES = 16 };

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
        pause_between_polls();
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
    loop->patient = member->seat.exchange;
    store_relaxed(&member->range.chunks, take_share(member, member));
    return true;
}

static void clear_mark(struct member *member) {
    if (load_relaxed(&member->range.chunks) == RANGE_FILLING)
        store_relaxed(&member->range.chunks, 0);
}

static void say_dry(struct member *member, bool dry) {
    store_release(&member->team->dry[member_number(member)], member->cursor.stealing_loops - !dry);
}

static bool all_are_dry(const struct member *member) {
    for (unsigned i = 0; i < member_team_size(member); i++)
        if (load_acquire(&member->team->dry[i]) < member->cursor.stealing_loops) return false;
    return true;
}

static bool team_runs_dry_soon(struct member *member) {
    say_dry(member, true);
    for (unsigned relaxes = 0; relaxes <= DRY_RELAXES; relaxes += relaxes_per_poll) {
        if (all_are_dry(member)) return true;
        pause_between_polls();
    }
    chaos_point();
    say_dry(member, false);
    return false;
}

static bool is_last(const struct member *member) {
    return member_number(member) == member_team_size(member) - 1;
}

// A claim covers all earlier loops too, so no teammate makes one while the last member has yet to
// ask for an earlier chunk. In the child of a fork that member is gone.
static uint64_t take_final(struct member *member) {
    struct member *last = team_member(member->team, member_team_size(member) - 1);
    uint64_t number = member->cursor.stealing_loops;
    bool may_claim =
        member == last || member->alone || load_acquire(&last->range.final_claimed) == number - 1;
    return member->loop.chunk_count - (may_claim && claim(&last->range.final_claimed, number));
}

uint64_t steal_next(struct member *member) {
    struct loop *loop = &member->loop;
    uint64_t index;
    if (!loop->quick && steal_take_own(member, &index)) return index;
    if (loop->patient && team_runs_dry_soon(member))
        return is_last(member) ? take_final(member) : loop->chunk_count;
    loop->patient = false;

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
    if (member->seat.exchange) say_dry(member, true);
    return take_final(member);
}
