/* The task board (src/core/task/board.h, thief.c and schedule.c). Member 0 queues tasks and then
 * stays in the program's code. Every task keeps its thread for good, so each needs a sleeper of its
 * own. A group has two members here. All accesses are sequentially consistent.
 *
 * CASCADE: two tasks and two sleepers.
 * STRANGER: one task, an idle sleeper that may not run it, and a choosy one that may.
 * LEAVER: one task and two sleepers, one of which may find its own wait over at any time.
 * TIDYING: the owner takes its first task back and queues another. There is one sleeper, and a
 * spinning thief that steals nothing, but withdraws an empty deque and prunes the root.
 *
 * Holds: when all is still, no task is queued while a thread that may run it sleeps. A nap would
 * hide a lost wake-up, so here it never ends.
 * BUG_NO_CASCADE: a sweeper that takes a task calls nobody for the rest.
 * BUG_NO_PASSING_ON: a called thread that may run no task calls nobody in its place.
 * BUG_CALL_IGNORED: a called thread whose own wait is over does not sweep.
 * BUG_LATE_ARRIVAL: a called thread counts as on its way until after its sweep.
 * BUG_SWEEP_FIRST: a thread sweeps before it enters the roster.
 * BUG_NO_SECOND_LOOK: whoever withdraws a deque does not look at it again.
 * BUG_SILENT_RESTORE: whoever restores a root bit of the work roster calls nobody.
 */

#define MEMBERS 3
#define OWNER 0
#define WORK 0
#define IDLE 1
#define CHOOSY 2

#define bit(number) (1 << (number))
#define lowest(set) (set & 1 -> 0 : (set & 2 -> 1 : 2))
#define entries_of(roster, group) (rosters[roster] & (3 << 2 * (group)))

#ifdef STRANGER
#define may_run(member) (member == 2)
#define own_roster (me == 2 -> CHOOSY : IDLE)
#define LAST_ROSTER CHOOSY
#else
#define may_run(member) true
#define own_roster IDLE
#define LAST_ROSTER IDLE /* Nobody enters the other, so a walk of it would find nothing. */
#endif

#ifdef LEAVER
#define may_leave (me == 1)
#else
#define may_leave false
#endif

byte rosters[3], roots[3], queued;
short on_their_way; /* The team's count of sleepers that were called. */
bool announced[MEMBERS], asleep[MEMBERS];

/* The variables of a walk through the sleepers. */
#define CALLER_VARIABLES byte whom, groups, group, members; bool removed, restored

inline roster_add(roster, member) {
    rosters[roster] = rosters[roster] | bit(member);
    if
    :: !(roots[roster] & bit(member / 2)) -> roots[roster] = roots[roster] | bit(member / 2)
    :: else
    fi
}

inline roster_remove(roster, member, was_there) {
    atomic {
        was_there = (rosters[roster] & bit(member)) != 0;
        rosters[roster] = rosters[roster] & ~bit(member)
    }
}

/* Sets `restored` if a deque has come meanwhile. */
inline prune(roster, group) {
    if
    :: !entries_of(roster, group) ->
        roots[roster] = roots[roster] & ~bit(group);
        if
        :: entries_of(roster, group) ->
            atomic { roots[roster] = roots[roster] | bit(group); restored = roster == WORK }
        :: else
        fi
    :: else
    fi
}

inline board_call() {
    atomic { whom = IDLE; groups = roots[IDLE] }
    do
    :: members != 0 ->
        roster_remove(whom, lowest(members), removed);
        if
        :: atomic { removed -> on_their_way++; announced[lowest(members)] = false }; break
        :: else -> members = members & (members - 1)
        fi
    :: members == 0 && groups != 0 ->
        atomic { group = lowest(groups); groups = groups & (groups - 1) }
        prune(whom, group);
        atomic { members = entries_of(whom, group); group = 0 }
    :: members == 0 && groups == 0 && whom < LAST_ROSTER -> atomic { whom++; groups = roots[whom] }
    :: else -> break
    od;
    atomic { whom = 0; groups = 0; members = 0; removed = false }
}

inline board_advertise() {
    roster_add(WORK, OWNER);
    if
    :: on_their_way <= 0 -> board_call()
    :: else
    fi
}

inline board_withdraw() {
    roster_remove(WORK, OWNER, removed);
#ifndef BUG_NO_SECOND_LOOK
    if
    :: removed && queued > 0 -> removed = false; board_advertise()
    :: else -> removed = false
    fi
#endif
}

inline prune_work() {
    prune(WORK, 0);
#ifndef BUG_SILENT_RESTORE
    if
    :: restored -> restored = false; board_call()
    :: else
    fi
#endif
}

inline task_push() {
    queued++;
    if
    :: !(rosters[WORK] & bit(OWNER)) -> board_advertise()
    :: else
    fi
}

inline sweep() {
    refused = false;
    if
    :: roots[WORK] != 0 ->
        prune_work();
        if
        :: rosters[WORK] != 0 ->
            atomic {
                has_task = queued > 0 && may_run(me);
                refused = queued > 0 && !has_task;
                queued = queued - has_task
            }
            if
            :: (!has_task && !refused) || queued == 0 -> board_withdraw()
            :: else
            fi
        :: else
        fi
    :: else
    fi
}

inline count_calls() {
    if
#ifndef BUG_NO_CASCADE
    :: has_task && roots[WORK] != 0 -> calls = (rosters[WORK] != 0 -> 2 : 0)
#endif
#ifndef BUG_NO_PASSING_ON
    :: !has_task && called && refused -> calls = 1
#endif
    :: else
    fi
}

#ifdef BUG_CALL_IGNORED
#define sweeps_again (called && !has_task && !is_over)
#else
#define sweeps_again (called && !has_task)
#endif

/* Each turn of the loop is an announcement and sweep_or_sleep. */
proctype sleeper(byte me) {
    CALLER_VARIABLES;
    bool has_task, refused, called, is_over;
    byte calls;
    do
    :: announced[me] = true;
#ifdef BUG_SWEEP_FIRST
       sweep(); roster_add(own_roster, me);
#else
       roster_add(own_roster, me); sweep();
#endif
       if
       :: atomic { !has_task && !refused; asleep[me] = true }
end:       if
           :: atomic { !announced[me]; asleep[me] = false }
           :: atomic { may_leave; asleep[me] = false; is_over = true }
           fi
       :: has_task || refused
       fi;
       roster_remove(own_roster, me, called);
#ifdef BUG_LATE_ARRIVAL
       called = !called;
#else
       atomic { called = !called; on_their_way = on_their_way - called }
#endif
       if
       :: sweeps_again -> sweep()
       :: else
       fi;
       count_calls();
#ifdef BUG_LATE_ARRIVAL
       on_their_way = on_their_way - called;
#endif
       do
       :: calls > 0 -> calls--; board_call()
       :: else -> break
       od;
       if
       :: has_task || refused || is_over -> break
       :: else -> called = false
       fi
    od;
    atomic { has_task = false; refused = false; called = false; is_over = false }
}

proctype spinner() {
    CALLER_VARIABLES;
    if
    :: queued == 0 -> board_withdraw()
    :: else
    fi;
    if
    :: roots[WORK] != 0 -> prune_work()
    :: else
    fi
}

proctype owner() {
    CALLER_VARIABLES;
    task_push();
#if defined(CASCADE)
    task_push()
#elif defined(TIDYING)
    if
    :: atomic { queued > 0; queued-- }; task_push()
    :: queued == 0
    fi
#endif
}

init {
    atomic {
        run sleeper(2);
#ifdef TIDYING
        run spinner();
#else
        run sleeper(1);
#endif
        run owner()
    }
    timeout;
    assert(queued == 0 || !((asleep[1] && may_run(1)) || (asleep[2] && may_run(2))))
}
