// The board tells a team's idle threads where tasks are, and tells a thread with new tasks whom to
// wake. It has three sets of members, called rosters:
//
// - ROSTER_WORK: those whose deque may hold a task.
// - ROSTER_IDLE: sleepers that may run any task.
// - ROSTER_CHOOSY: sleepers that wait inside a task, and so may run only some.
//
// A roster has a word for each group of 32 members, and a root word with a bit for each group that
// may have an entry. So a poll reads one word, and finding an entry reads two. Bits are set at once
// and cleared lazily, so that a team which makes tasks all the time writes none of these words.
//
// No task is left queued while a thread on a roster of sleepers could take it. Every access here is
// sequentially consistent, as are a push and a thief's look at a deque.
//
// 1. An owner pushes and then reads its work bit. Whoever clears that bit looks at the deque again
//    afterwards. So one of the two sets it, and then *calls* a sleeper: it takes one off a roster
//    and wakes it. The root bits are cleared and restored in the same way. The call is left
//    out while an earlier sleeper has yet to begin the sweep of step 3.
// 2. A thread enters a roster of sleepers and then *sweeps*: it looks at every deque that has a
//    work bit, and clears the bits of empty ones. It sleeps only if it has found all of them empty.
//    So either it sees the task, or the caller in step 1 sees it.
// 3. A thread that was called sweeps too, even if its own wait is over. A sweeper that takes a task
//    and sees more calls two others, so a sleeping team wakes in a number of steps that grows with
//    its logarithm. A called one that sees tasks but may run none calls one other in its place.
// 4. Nobody would tell a thread when a task that it may run comes to the top of a deque. So one
//    that sees only other tasks stays off the rosters, and naps before it looks again.
#pragma once

#include "core/team.h"

enum { GROUP_SIZE = 32 };

// In the root of ROSTER_WORK, above the bits of the groups. The inbox keeps it under its lock.
#define BOARD_INBOX ((uint64_t)1 << GROUP_SIZE)

static inline uint64_t board_work(const struct team *team) {
    return load_relaxed(&team->tasks.roots[ROSTER_WORK].bits);
}

static inline uint64_t roster_bit(const struct member *member) {
    return (uint64_t)1 << member_number(member) % GROUP_SIZE;
}

static inline bool roster_has(const struct member *member, enum roster roster) {
    return load_seq_cst(&member->tasks.group[roster].bits) & roster_bit(member);
}

void roster_add(struct member *member, enum roster roster);
bool roster_remove(struct member *member, enum roster roster); // Returns whether it was there.

// A walk through a roster. Set the first four fields, and leave the others zero.
struct roster_walk {
    struct team *team;
    enum roster roster;
    unsigned from; // It begins at about this member.
    bool prunes;   // It clears the root bits of empty groups.
    bool begun;
    unsigned group;
    uint32_t groups_left, members_left;
};

struct member *roster_next(struct roster_walk *walk); // NULL at the end.

// Wakes one sleeper, if there is any, and one near member `from` if it can.
void board_call(struct team *team, unsigned from);

// The same for new work. A sleeper that is already on its way will see that, and call others, so a
// producer makes few system calls itself.
static inline void board_announce(struct team *team, unsigned from) {
    if (load_seq_cst(&team->tasks.called) <= 0) board_call(team, from);
}

// Puts a member that has tasks on ROSTER_WORK, and takes one off whose deque was seen empty.
void board_advertise(struct member *member);
void board_withdraw(struct member *member);

// Whether any deque is advertised, or the inbox has a task.
bool board_shows_work(struct team *team);
