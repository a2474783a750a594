#include "core/task/thief.h"

#include "core/task/board.h"
#include "hooks/hooks.h"
#include "os/clock.h"

enum {
    // The longest rest, in polls, for each thread that may be asking the same victim. A deque can
    // answer one thief in about this time.
    REST_PER_RIVAL = 16,
    // It is longer after a steal that did not pay or was not allowed, which slows a busy thread
    // down.
    REST_FROM_BUSY_VICTIM = 512,
    // After this many vain probes in a row, a thief takes empty deques off the board.
    PROBES_BEFORE_TIDYING = 8,
    NEIGHBOURS_PER_PROBE = 8,
};

enum outcome { STOLEN, EMPTY, LOST_RACE, REFUSED };

static uint32_t draw(struct thief *thief) {
    thief->random = thief->random * 1664525 + 1013904223;
    return thief->random >> 12;
}

// The other idle threads are taken to be spread evenly over the deques that are on the board.
static void rest(struct member *member, bool was_contested, unsigned extra) {
    struct thief *thief = &member->tasks.thief;
    unsigned longest = REST_PER_RIVAL * (member_team_size(member) - 1) / max_u64(thief->victims, 1);
    unsigned shortest = was_contested ? longest / 4 : 0;
    thief->rest = min_u64(max_u64(2 * thief->rest, shortest), longest + extra) + 2;
    thief->polls_to_rest = draw(thief) % (2 * thief->rest);
}

void thief_lost_race(struct member *member) { rest(member, true, 0); }

static enum outcome steal(struct member *member, struct member *victim, const struct scope *scope,
                          struct task **task) {
    int64_t position;
    if (!(*task = deque_peek(&victim->tasks.deque, &position))) return EMPTY;
    __builtin_prefetch(&(*task)->depth);
    __builtin_prefetch(&(*task)->parent);
    if (!member_may_take(member, scope, *task)) return REFUSED;
    if (!deque_claim(&victim->tasks.deque, position)) return LOST_RACE;
    task_prefetch(*task);
    if (victim != member) EMIT(EVENT_TASK_STEAL, NULL, *task, 0);
    return STOLEN;
}

// Goes a few steps further through the member's rings, and starts afresh after a find.
static struct member *choose_neighbour(struct member *member) {
    struct thief *thief = &member->tasks.thief;
    for (unsigned i = 0; i < NEIGHBOURS_PER_PROBE; i++) {
        struct member *next =
            member_neighbour(thief->neighbour ? thief->neighbour : member, thief->ring);
        thief->neighbour = next == member ? NULL : next;
        if (!thief->neighbour) {
            thief->ring = (thief->ring + 1) % RINGS;
            if (thief->ring == RING_CORE) break;
        } else if (roster_has(next, ROSTER_WORK)) {
            thief->neighbour = NULL;
            thief->ring = RING_CORE;
            return next;
        }
    }
    return NULL;
}

static struct member *choose_victim(struct member *member) {
    struct thief *thief = &member->tasks.thief;
    struct member *victim = thief->victim;
    if (!victim && thief->vain_probes % 2 == 0) victim = choose_neighbour(member);
    if (victim) return victim;
    struct roster_walk walk = {.team = member->team,
                               .roster = ROSTER_WORK,
                               .from = draw(thief) % member_team_size(member),
                               .prunes = thief->vain_probes >= PROBES_BEFORE_TIDYING};
    victim = roster_next(&walk);
    thief->victims =
        (1 + __builtin_popcount(walk.members_left)) * (1 + __builtin_popcount(walk.groups_left));
    return victim;
}

struct task *thief_probe(struct member *member, const struct scope *scope) {
    struct thief *thief = &member->tasks.thief;
    struct member *victim = choose_victim(member);
    struct task *task = NULL;
    enum outcome outcome = victim ? steal(member, victim, scope, &task) : EMPTY;
    thief->victim = outcome == STOLEN ? victim : NULL;
    if (outcome == STOLEN) {
        thief->vain_probes = 0;
        return task;
    }
    if (++thief->vain_probes > PROBES_BEFORE_TIDYING && victim && outcome == EMPTY)
        board_withdraw(victim);
    rest(member, outcome == LOST_RACE, outcome == REFUSED ? REST_FROM_BUSY_VICTIM : 0);
    return NULL;
}

// A steal costs its victim about as many cache misses as it cost the thief, and the task's end
// costs as many again. A task that is shorter than that, and leaves no work behind, did not pay.
void thief_judge(struct member *member, int64_t probed_ns, int64_t found_ns) {
    enum { COST_IN_PROBES = 4 };
    if (deque_size(&member->tasks.deque) <= 0 &&
        clock_ns() - found_ns < COST_IN_PROBES * (found_ns - probed_ns)) {
        rest(member, false, REST_FROM_BUSY_VICTIM);
    } else {
        member->tasks.thief.rest = 0;
    }
}

struct task *thief_sweep(struct member *member, const struct scope *scope, bool *refused) {
    struct roster_walk walk = {
        .team = member->team, .roster = ROSTER_WORK, .from = member_number(member), .prunes = true};
    for (struct member *victim; (victim = roster_next(&walk));) {
        struct task *task;
        enum outcome outcome;
        while ((outcome = steal(member, victim, scope, &task)) == LOST_RACE) {
            thief_lost_race(member);
            while (thief_is_resting(&member->tasks.thief)) pause_between_polls();
        }
        *refused |= outcome == REFUSED;
        if (outcome == EMPTY || deque_is_empty(&victim->tasks.deque)) board_withdraw(victim);
        if (outcome == STOLEN) {
            member->tasks.thief.victim = victim;
            member->tasks.thief.rest = member->tasks.thief.polls_to_rest = 0;
            return task;
        }
    }
    return NULL;
}
