/* The pool of workers (src/core/worker_pool.c, src/core/worker.c). Three teams that lend their
 * workers need one each. Two have one at first and run a region; the third recruits. The first team
 * then runs a second region. A store and the wake-up after it are one step here; sleep.pml has the
 * details of sleeping.
 *
 * Holds: a worker runs the region of the team that has launched it, a member has one worker at a
 * time, nobody waits for ever, and there are never more workers than teams were active at once.
 * BUG_PLAIN_RESERVE: a team takes its worker into use with a load and a store.
 * BUG_NO_LETTING_GO: a member gets a new worker while the old one may still have it.
 * BUG_RESERVE_DURING_SEARCH: a team takes its worker into use while a recruiter searches.
 * BUG_NO_WORD_ON_LEAVING: a worker that lets go of a member does not wake that team.
 */

#define TEAMS 3
#define NONE TEAMS

#ifdef BUG_RESERVE_DURING_SEARCH
#define is_searching false
#else
#define is_searching pool_lock
#endif

/* For each team, with its one member beside the primary thread. The first two are one word. */
bool staffed[TEAMS], in_use[TEAMS], occupied[TEAMS], team_sleeps[TEAMS];
byte worker_of[TEAMS];
/* For each worker. A ticket is the number of its team. */
byte post[TEAMS] = NONE, ticket[TEAMS] = NONE, has[TEAMS] = NONE;
bool worker_sleeps[TEAMS];

bool pool_lock;
byte workers, active_teams, most_active;

inline wait_until(condition, sleeps) {
    do
    :: atomic { condition; sleeps = false }; break
    :: atomic { !(condition); sleeps = true }; !sleeps
    od
}

inline take_post() {
    if
    :: has[me] != NONE ->
        occupied[has[me]] = false;
#ifndef BUG_NO_WORD_ON_LEAVING
        team_sleeps[has[me]] = false
#endif
    :: else
    fi;
    assert(member == NONE || (has[0] != member && has[1] != member && has[2] != member));
    has[me] = member
}

#define is_called (ticket[me] != NONE || post[me] != has[me])

proctype worker(byte me) {
    byte launch, member;
    do
    :: atomic { !is_called; worker_sleeps[me] = true }
end:   !worker_sleeps[me]
    :: atomic { is_called; launch = ticket[me] }
        member = post[me];
        atomic {
            if
            :: member != has[me] -> take_post()
            :: else
            fi;
            if
            :: launch != NONE -> assert(launch == has[me]); ticket[me] = NONE
            :: else
            fi;
            launch = 0; member = 0
        }
    od
}

inline use_up_to() {
#ifdef BUG_PLAIN_RESERVE
    is_ready = staffed[me];
    atomic { staffed[me] = is_ready; in_use[me] = is_ready }
#else
    atomic { is_ready = staffed[me]; in_use[me] = is_ready }
#endif
}

inline take_last() { staffed[i] = false; found = worker_of[i]; worker_of[i] = 0; i = 0 }

inline gather() {
    do
    :: atomic { i < TEAMS && staffed[i] && !in_use[i]; take_last() }
        break
    :: atomic { i < TEAMS && !(staffed[i] && !in_use[i]); i++ }
    :: atomic { i == TEAMS; i = 0 }; break
    od
}

inline staff() {
    if
    :: atomic { found != NONE -> post[found] = NONE; worker_sleeps[found] = false }
    :: atomic {
           found == NONE -> found = workers; workers++;
           assert(workers <= most_active);
           run worker(found)
       }
    fi;
#ifndef BUG_NO_LETTING_GO
    wait_until(!occupied[me], team_sleeps[me]);
#endif
    atomic { occupied[me] = true; worker_of[me] = found; post[found] = me }
    atomic { staffed[me] = true; in_use[me] = true; found = NONE }
}

inline pool_recruit() {
    atomic { !pool_lock; pool_lock = true; use_up_to() }
    if
    :: atomic { is_ready -> pool_lock = false }
    :: else -> gather(); pool_lock = false; staff()
    fi
}

proctype primary(byte me, regions) {
    bool is_ready;
    byte found = NONE, i;
    do
    :: atomic {
           regions > 0;
           regions--;
           active_teams++;
           most_active = (active_teams > most_active -> active_teams : most_active)
       }
        if
        :: !is_searching -> use_up_to()
        :: else
        fi;
        if
        :: !is_ready -> pool_recruit()
        :: else
        fi;
        atomic { /* The launch. */
            assert(ticket[worker_of[me]] == NONE);
            ticket[worker_of[me]] = me;
            worker_sleeps[worker_of[me]] = false;
            is_ready = false
        }
        /* The join, and pool_lend. */
        atomic { ticket[worker_of[me]] == NONE; in_use[me] = false; active_teams-- }
    :: regions == 0 -> break
    od
}

init {
    atomic {
        for (workers : 0 .. 1) {
            staffed[workers] = true;
            occupied[workers] = true;
            worker_of[workers] = workers;
            post[workers] = workers;
            has[workers] = workers;
            run worker(workers)
        }
        most_active = workers;
        run primary(0, 2); run primary(1, 1); run primary(2, 1)
    }
}
