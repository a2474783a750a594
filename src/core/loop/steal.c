// Every chunk but the final one is at first in one member's *share*. A share is claimed once, by a
// compare-and-swap of the loop's number: by its member, or by a teammate that has finished its own
// chunks before that member arrived. The claimer puts the share in its own *range*. From then on a
// chunk leaves a range only by an atomic change of that word: the owner takes one from the front,
// and a thief takes half from the back. The owner stores a new range only over an empty one, which
// no thief tries to change.
//
// Between two barriers each loop numbers its chunks from a base of its own, and these numbers are
// called positions. So a range says which loop it belongs to, and a thief whose swap succeeds has
// the chunks that it saw, however long it was delayed.
//
// A thread must get nothing after the loop's final chunk, since it then copies out its lastprivate
// variables. So that chunk goes to the first thread that finds nothing else.
//
// No data travels with a chunk. The memory orders ensure that a member enters a loop only when it
// sees all shares of the one before as claimed, and help a thief to see RANGE_FILLING in time.
//
// Looking at every teammate's range is slow in a large team, and in vain when all finish together.
// So a member whose range is empty first says that it has *run dry*, and waits for about as long as
// such a search takes. The news is gathered up a tree. If all have run dry and none has begun to
// steal, the member leaves. The final chunk is then for the last member, which always asks for it.
#include "core/loop/steal.h"

// An empty range whose owner is about to fill it. A thief that gave up on seeing it would leave
// the owner with all that work, so it looks again, but not for ever.
#define RANGE_FILLING ((uint64_t)UINT32_MAX << 32)
enum { FILLING_POLLS = 256, DRY_RELAXES = 12, DRY_RELAXES_PER_THREAD = 2 };

// Leaves room for the front to overshoot an empty range.
#define LAST_POSITION (UINT32_MAX - 2)

static uint64_t make_range(uint32_t front, uint32_t back) { return (uint64_t)front << 32 | back; }

// Where a member's share begins. Faster cores get more.
static uint32_t share_start(const struct member *member, unsigned number) {
    const uint32_t *weights = member->team->loops.weights;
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
    if (loop->chunk_count > LAST_POSITION - member->next_base) return false;
    loop->base = member->next_base;
    member->next_base += loop->chunk_count;
    cursor->stealing_loops++;
    loop->patient = true;
    loop->victim = 0;
    store_relaxed(&member->range.chunks, take_share(member, member));
    return true;
}

static void clear_mark(struct member *member) {
    if (load_relaxed(&member->range.chunks) == RANGE_FILLING)
        store_relaxed(&member->range.chunks, 0);
}

// The words that stand for `count` members, or for as many lines of the level below.
struct dry_level {
    struct dry_line *lines;
    unsigned count, capacity;
};

static struct dry_level level_above(struct dry_level level) {
    unsigned capacity = divide_up(level.capacity, DRY_RADIX);
    return (struct dry_level){level.lines + capacity, divide_up(level.count, DRY_RADIX), capacity};
}

size_t steal_dry_lines(unsigned capacity) {
    size_t lines = 1;
    while (capacity > 1) lines += capacity = divide_up(capacity, DRY_RADIX);
    return lines;
}

static bool line_is_dry(struct dry_level level, unsigned line, uint64_t loop_number) {
    for (unsigned i = 0; i < min_u64(DRY_RADIX, level.count - line * DRY_RADIX); i++)
        if (load_seq_cst(&level.lines[line].loops[i]) < loop_number) return false;
    return true;
}

// Whoever completes a line reports it to the level above. Returns the top level, which is one line
// in a small team, and otherwise one word.
static struct dry_level say_dry(const struct member *member) {
    const struct team_loops *loops = &member->team->loops;
    struct dry_level level = {loops->dry, member_team_size(member), loops->dry_capacity};
    uint64_t loop_number = member->cursor.stealing_loops;
    bool reports = true;
    for (unsigned index = member_number(member);; index /= DRY_RADIX) {
        if (reports)
            store_seq_cst(&level.lines[index / DRY_RADIX].loops[index % DRY_RADIX], loop_number);
        if (level.count == 1 || member_team_size(member) <= DRY_RADIX) return level;
        reports = reports && line_is_dry(level, index / DRY_RADIX, loop_number);
        level = level_above(level);
    }
}

static bool team_runs_dry_soon(struct member *member) {
    _Atomic uint64_t *last_theft = &member->team->loops.last_theft;
    uint64_t loop_number = member->cursor.stealing_loops;
    struct dry_level top = say_dry(member);
    unsigned patience = DRY_RELAXES + DRY_RELAXES_PER_THREAD * member_team_size(member);
    if (waiter_is_crowded(&member_thread(member)->waiter)) patience = 0;
    for (unsigned relaxes = 0; relaxes <= patience; relaxes += relaxes_per_poll) {
        bool all_dry = line_is_dry(top, 0, loop_number);
        if (load_acquire(last_theft) >= loop_number) return false;
        if (all_dry) return true;
        pause_between_polls();
    }
    chaos_point();
    store_release(last_theft, loop_number);
    return false;
}

static bool is_last(const struct member *member) {
    return member_number(member) == member_team_size(member) - 1;
}

// To claim the final chunk of a loop marks those of all earlier loops as taken too. So while the
// last member has yet to ask for an earlier one, the others leave this one to it as well. In the
// child of a fork that member is gone.
static uint64_t take_final(struct member *member) {
    _Atomic uint64_t *claimed = &member->team->loops.final_claimed;
    uint64_t number = member->cursor.stealing_loops;
    bool may_claim = is_last(member) || member->alone || load_acquire(claimed) == number - 1;
    return member->loop.chunk_count - (may_claim && claim(claimed, number));
}

// Fills the member's range from a teammate's, and gives the index of its first chunk.
static bool steal_from(struct member *member, struct member *victim, uint64_t *index) {
    uint64_t range = take_share(member, victim);
    if (!range) {
        clear_mark(member);
        range = take_half(member, victim);
    }
    if (range) {
        store_relaxed(&member->range.chunks, range + RANGE_FRONT_STEP);
        *index = range_front(range) - member->loop.base;
    } else {
        clear_mark(member);
    }
    return range;
}

uint64_t steal_next(struct member *member) {
    struct loop *loop = &member->loop;
    unsigned size = member_team_size(member);
    uint64_t index;
    if (!loop->quick && steal_take_own(member, &index)) return index;
    if (loop->patient && team_runs_dry_soon(member))
        return is_last(member) ? take_final(member) : loop->chunk_count;
    loop->patient = false;

    for (enum ring ring = RING_CORE; ring < RINGS; ring++)
        for (struct member *near = member; (near = member_neighbour(near, ring)) && near != member;)
            if (member_number(near) < size && steal_from(member, near, &index)) return index;
    for (unsigned i = 1; i < size; i++, loop->victim = (loop->victim + 1) % (size - 1)) {
        unsigned number = (member_number(member) + 1 + loop->victim) % size;
        if (steal_from(member, team_member(member->team, number), &index)) return index;
    }
    return take_final(member);
}
