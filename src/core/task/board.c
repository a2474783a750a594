#include "core/task/board.h"

// In a team of more than 1,024 threads, several groups share each bit of the root.
enum { ROOT_BITS = 32 };

static uint64_t root_bit(unsigned group) { return (uint64_t)1 << group % ROOT_BITS; }

static bool has_group(const struct team *team, unsigned group) {
    return group * GROUP_SIZE < load_seq_cst(&team->member_count);
}

static uint32_t entries_of(const struct team *team, enum roster roster, unsigned group) {
    return load_seq_cst(&team_member(team, group * GROUP_SIZE)->tasks.groups[roster].bits);
}

void roster_add(struct member *member, enum roster roster) {
    _Atomic uint64_t *root = &member->team->tasks.roots[roster].bits;
    uint64_t bit = root_bit(member_number(member) / GROUP_SIZE);
    or_seq_cst(&member->tasks.group[roster].bits, roster_bit(member));
    chaos_point();
    if (!(load_seq_cst(root) & bit)) or_seq_cst(root, bit);
}

bool roster_remove(struct member *member, enum roster roster) {
    chaos_point();
    return and_seq_cst(&member->tasks.group[roster].bits, ~roster_bit(member)) & roster_bit(member);
}

static bool root_bit_is_needed(const struct team *team, enum roster roster, unsigned first_group) {
    for (unsigned group = first_group; has_group(team, group); group += ROOT_BITS)
        if (entries_of(team, roster, group)) return true;
    return false;
}

// Clears the root bit of an empty group, and restores it if an entry has come meanwhile. Until then
// other threads can miss that entry, so this one makes up for them. For a deque it calls a sleeper.
// For a sleeper it need not: it is itself about to call one, and its walk goes on into this group.
static void prune(const struct roster_walk *walk) { // NOLINT(misc-no-recursion)
    _Atomic uint64_t *root = &walk->team->tasks.roots[walk->roster].bits;
    if (root_bit_is_needed(walk->team, walk->roster, walk->group)) return;
    chaos_point();
    and_seq_cst(root, ~root_bit(walk->group));
    chaos_point();
    if (!root_bit_is_needed(walk->team, walk->roster, walk->group)) return;
    or_seq_cst(root, root_bit(walk->group));
    if (walk->roster == ROSTER_WORK) board_call(walk->team, walk->group * GROUP_SIZE);
}

// Takes the first bit at or above `from` out of a set that is not empty, wrapping round.
static unsigned take_bit(uint32_t *bits, unsigned from) {
    uint32_t above = *bits & UINT32_MAX << from % 32;
    unsigned bit = __builtin_ctz(above ? above : *bits);
    *bits &= ~((uint32_t)1 << bit);
    return bit;
}

struct member *roster_next(struct roster_walk *walk) { // NOLINT(misc-no-recursion)
    if (!walk->begun) walk->groups_left = load_seq_cst(&walk->team->tasks.roots[walk->roster].bits);
    while (!walk->members_left) {
        if (walk->begun && has_group(walk->team, walk->group + ROOT_BITS)) {
            walk->group += ROOT_BITS;
        } else if (walk->groups_left) {
            walk->group = take_bit(&walk->groups_left, walk->from / GROUP_SIZE);
            if (walk->prunes) prune(walk);
        } else {
            return NULL;
        }
        walk->begun = true;
        walk->members_left = entries_of(walk->team, walk->roster, walk->group);
    }
    unsigned number = walk->group * GROUP_SIZE + take_bit(&walk->members_left, walk->from);
    return team_member(walk->team, number);
}

NOINLINE void board_call(struct team *team, unsigned from) { // NOLINT(misc-no-recursion)
    for (enum roster roster = ROSTER_IDLE; roster <= ROSTER_CHOOSY; roster++) {
        struct roster_walk walk = {.team = team, .roster = roster, .from = from, .prunes = true};
        for (struct member *sleeper; (sleeper = roster_next(&walk));) {
            if (!roster_remove(sleeper, roster)) continue;
            add_seq_cst(&team->tasks.called, 1);
            seat_wake(&sleeper->seat);
            return;
        }
    }
}

NOINLINE void board_advertise(struct member *member) {
    roster_add(member, ROSTER_WORK);
    board_announce(member->team, member_number(member));
}

void board_withdraw(struct member *member) {
    if (roster_remove(member, ROSTER_WORK) && !deque_is_empty(&member->tasks.deque))
        board_advertise(member);
}

bool board_shows_work(struct team *team) {
    struct roster_walk walk = {.team = team, .roster = ROSTER_WORK};
    return load_seq_cst(&team->tasks.roots[ROSTER_WORK].bits) & BOARD_INBOX || roster_next(&walk);
}
