// Taking tasks from teammates' deques. A thief takes one task at a time, and always the oldest, so
// tasks start in the order in which they were made, as they do on libgomp and libomp.
#pragma once

#include "core/task/scope.h"

// Whether the member is to leave its teammates alone in this poll. Each attempt that brings it
// nothing, or too little, doubles the polls that it rests, up to a number that grows with the team.
// So all the idle threads of a team together make attempts at a bounded rate.
static inline bool thief_is_resting(struct thief *thief) {
    if (!thief->polls_to_rest) return false;
    thief->polls_to_rest--;
    return true;
}

// Makes it rest after it has found another thread ahead of it.
void thief_lost_race(struct member *member);

// Asks one teammate: the last that had a task, or one that is near, or any on the board.
struct task *thief_probe(struct member *member, const struct scope *scope);

// After it has run what a probe brought, which began at `probed_ns` and ended at `found_ns`.
void thief_judge(struct member *member, int64_t probed_ns, int64_t found_ns);

// Looks at every deque on the board. Sets `*refused` if it sees a task that it may not take.
struct task *thief_sweep(struct member *member, const struct scope *scope, bool *refused);
