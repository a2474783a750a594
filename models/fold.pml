/* The hand-over of fibers (src/sync/fiber.c, crew.c and wait.c). A process here is a kernel thread,
 * and runs whichever fiber it carries. Fiber 0 leads and hosts the others, and anybody may dissolve
 * its plan at any time. Sequentially consistent accesses and fences order all that matters, so
 * there is no store buffer.
 *
 * The leader tries to make as many PLANS, and then waits for the guests, which a thread of another
 * ring launches. With SPINNING there is one plan. Every fiber waits in the runtime for a while, and
 * then spins in the program's own code until all have come to that loop.
 *
 * Holds: a fiber runs on one kernel thread at a time, and every fiber comes to its end.
 * BUG_PLAIN_CLAIM: a fiber is claimed with a load and a store.
 * BUG_EARLY_STACK: a fiber can be claimed before its kernel thread has left it.
 * BUG_HOST_SLEEPS_ON: whoever wakes a guest does not wake its host.
 * BUG_SILENT_PARKING: a guest that has suspended itself does not wake its host.
 * BUG_HALF_ENGAGED: a fiber that has found no plan stays engaged if it then sees one.
 * BUG_OWN_FIBER_ONLY: a parked kernel thread runs no fiber but its own.
 * BUG_PARTNER_ONLY: it also runs its host, or the fiber that it ran last, but no third.
 */

#define HOST 0
#define OPEN 0
#define CHANGING 1
#define FOLDED 2

/* Where a suspended fiber goes on. */
#define AT_TOP 0
#define AFTER_TURN 1
#define AFTER_ENGAGING 2
#define AFTER_PARKING 3

bool planned[FIBERS], engaged[FIBERS], suspended[FIBERS], is_running[FIBERS] = true;
bool asleep[FIBERS], in_futex[FIBERS]; /* The waiter's state, and a sleep on it. */
byte carrier[FIBERS], crew;

/* What a fiber has on its stack. */
byte resume_at[FIBERS], plans;
bool announced[FIBERS], has_joined[FIBERS];

byte spinning, finished;
bool launched;

#define all_have_joined (has_joined[1] && has_joined[FIBERS - 1])
#define is_home (self == me)

#ifdef SPINNING
#define FINISHERS FIBERS
#define may_sleep false
#else
#define FINISHERS 1 /* The guests go on waiting. */
#define may_sleep true
#endif

inline rouse(fiber) {
    atomic { in_futex[fiber] = in_futex[fiber] && !asleep[fiber]; asleep[fiber] = false }
}

inline waiter_wake(fiber) {
    if
    :: atomic { asleep[fiber] -> asleep[fiber] = false }
        if
        :: fiber != HOST && planned[fiber] && engaged[fiber] ->
#ifndef BUG_HOST_SLEEPS_ON
            rouse(HOST)
#else
            skip
#endif
        :: else -> in_futex[fiber] = false
        fi
    :: !asleep[fiber]
    fi
}

inline announce() { asleep[self] = true; announced[self] = true }
inline wait_end() { asleep[self] = asleep[self] && !announced[self]; announced[self] = false }

inline leave(place) { resume_at[self] = place; is_running[self] = false; suspended[self] = true }

inline claim(fiber) {
    suspended[fiber] = false;
    assert(!is_running[fiber]);
    is_running[fiber] = true;
    carrier[fiber] = me
}

#define is_ready(fiber) (suspended[fiber] && (fiber == HOST || !asleep[fiber]))

/* A parked kernel thread polls once its plan has ended, so the bell needs no model. */
#define may_claim(fiber) (!planned[me] && !planned[fiber] && suspended[fiber])

proctype kernel_thread(byte me) {
    byte self = me, next, partner;

top:
    if
#ifdef SPINNING
    :: atomic { self == HOST && plans == 0 -> plans++ }; goto fold
    :: self != HOST || plans > 0 -> goto pause
    :: atomic { self != HOST || plans > 0 -> spinning++ }
end_spin:
        spinning == FIBERS;
        goto done
#else
    :: atomic { self == HOST && plans < PLANS -> plans++ }; goto fold
    :: atomic {
           self != HOST && launched && !has_joined[self] -> wait_end(); has_joined[self] = true
       }
        waiter_wake(HOST);
        goto top
    :: self == HOST && plans == PLANS && all_have_joined -> goto done
    :: self == HOST && plans == PLANS && !all_have_joined -> goto pause
    :: self != HOST && (!launched || has_joined[self]) -> goto pause
#endif
    fi;

fold: /* crew_fold */
    if
    :: crew == OPEN ->
        for (next : 0 .. FIBERS - 1) {
            if
            :: engaged[next] -> next = 0; goto follow_plan
            :: else
            fi
        }
        crew = CHANGING;
        for (next : 0 .. FIBERS - 1) { planned[next] = true }
        atomic { crew = FOLDED; next = 0 }
        goto follow_plan
    :: else -> goto top
    fi;

pause: /* wait_escalate */
    if
    :: !planned[self] && !engaged[self] -> goto spin_or_sleep
    :: else
    fi;
    if
    :: !planned[self] || !engaged[self] -> goto follow_plan
    :: else
    fi;
    if
    :: atomic { may_sleep && !is_home && !announced[self] -> announce() }
        goto top
    :: !may_sleep || is_home || announced[self]
    fi;

    /* fiber_pass_on */
    next = (self + 1) % FIBERS;
    do
    :: next != self && planned[next] && me == HOST ->
        if
#ifdef BUG_PLAIN_CLAIM
        :: is_ready(next) -> atomic { claim(next) }
#else
        :: atomic { is_ready(next) -> claim(next) }
#endif
#ifdef BUG_EARLY_STACK
            suspended[self] = true;
#endif
            atomic { leave(AFTER_TURN); self = next; next = 0 }
            goto resume
        :: atomic { !is_ready(next) -> next = (next + 1) % FIBERS }
        fi
    :: else -> next = 0; break
    od;

spin_or_sleep:
    if
    :: !may_sleep || !is_home
    :: atomic { may_sleep && is_home && !announced[self] -> announce() }
    :: atomic { may_sleep && is_home && announced[self] -> in_futex[self] = asleep[self] }
end_sleep:
        atomic { !in_futex[self]; announced[self] = false }
    fi;
    goto top;

follow_plan:
    if
    :: !engaged[self] ->
        engaged[self] = true;
        if
        :: planned[self] && self != HOST -> atomic { leave(AFTER_ENGAGING) }; goto parked
#ifndef BUG_HALF_ENGAGED
        :: !planned[self] -> goto disengage
#endif
        :: else
        fi
    :: else
    fi;
after_engaging:
    if
    :: planned[self] -> goto end_of_wait
    :: else
    fi;
    if
    :: !is_home -> atomic { leave(AFTER_PARKING) }; goto parked
    :: else
    fi;
disengage:
    engaged[self] = engaged[self] && !is_home;
end_of_wait:
    atomic { wait_end() }
    goto top;

parked: /* stay_parked */
#ifndef BUG_SILENT_PARKING
    if
    :: is_home && planned[me] -> rouse(HOST)
    :: else
    fi;
#endif
#ifdef BUG_PARTNER_ONLY
    partner = (is_home -> HOST : self);
#endif
    self = me;
end_parked:
    if
    :: atomic { may_claim(me) -> claim(me) }
#if defined(BUG_PARTNER_ONLY)
    :: atomic { !suspended[me] && may_claim(partner) -> self = partner; claim(self) }
#elif !defined(BUG_OWN_FIBER_ONLY)
    :: atomic { may_claim(carrier[me]) -> self = carrier[me]; claim(self) }
    :: atomic { may_claim(carrier[carrier[me]]) -> self = carrier[carrier[me]]; claim(self) }
#endif
    fi;

resume:
    if
    :: atomic { resume_at[self] == AFTER_ENGAGING -> resume_at[self] = 0 }; goto after_engaging
    :: atomic { resume_at[self] == AFTER_PARKING -> resume_at[self] = 0 }; goto disengage
    :: atomic { resume_at[self] == AFTER_TURN -> resume_at[self] = 0 }
        if
        :: !planned[self] -> goto follow_plan
        :: atomic { planned[self] && (is_home || !asleep[self]) -> wait_end() }; goto top
        :: planned[self] && !is_home && asleep[self] -> goto top
        fi
    fi;

done:
    finished++
}

/* crew_dissolve. Only the program's own spinning may need it. */
proctype dissolver() {
    byte fiber;
    if
    :: may_sleep
    :: atomic { crew == FOLDED -> crew = CHANGING }
        for (fiber : 0 .. FIBERS - 1) { planned[fiber] = false }
        for (fiber : 0 .. FIBERS - 1) {
            if
            :: engaged[fiber] -> rouse(fiber)
            :: else
            fi
        }
        crew = OPEN
    fi
}

proctype launcher() {
    byte guest;
    launched = true;
    for (guest : 1 .. FIBERS - 1) { waiter_wake(guest) }
}

init {
    byte i;
    atomic {
        for (i : 0 .. FIBERS - 1) { carrier[i] = i; run kernel_thread(i) }
#ifndef SPINNING
        run launcher();
#endif
        run dissolver()
    }
    timeout;
    assert(finished == FINISHERS)
}
