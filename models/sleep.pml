/* Sleep and wake (src/sync/wait.h). A worker waits for two launches in turn. After it has announced
 * its sleep it may wait for a lock, with the same waiter, as it does when it looks into the inbox.
 * Each waker may be late, and so wake a wait that it did not mean.
 *
 * Holds: nobody sleeps for ever, and the waiter is awake in the end.
 * BUG_NO_SLEEPER_FENCE, BUG_NO_WAKER_FENCE: that side looks before its own store is visible.
 * BUG_NO_SECOND_LOOK: the worker sleeps straight after its announcement.
 */

#define THREADS 3
#define WORDS 3
#define STATE 0
#define LAUNCHES 1
#define VERDICT 2
#include "memory.pml"

#define AWAKE 0
#define ASLEEP 1

bool in_futex;

#ifdef BUG_NO_SLEEPER_FENCE
#define sleeper_fence skip
#else
#define sleeper_fence fence
#endif

#ifdef BUG_NO_WAKER_FENCE
#define waker_fence skip
#else
#define waker_fence fence
#endif

inline waiter_wake() {
    if
    :: load(STATE) != AWAKE ->
        d_step { fence; state = memory[STATE]; memory[STATE] = AWAKE }
        if
        :: state != AWAKE -> in_futex = false
        :: else
        fi
    :: else
    fi
}

inline sleep_until_woken(announced) {
    do
    :: load(STATE) != AWAKE ->
        d_step { fence; in_futex = memory[STATE] != AWAKE }
        !in_futex
    :: else -> break
    od;
    announced = false
}

inline wait_pause(announced) {
    if
    :: announced -> sleep_until_woken(announced)
    :: !announced ->
        store(STATE, ASLEEP);
        sleeper_fence;
        announced = true;
#ifdef BUG_NO_SECOND_LOOK
        sleep_until_woken(announced)
#endif
    :: !announced /* It spins. */
    fi
}

inline wait_end(announced) {
    if
    :: announced -> store(STATE, AWAKE); announced = false
    :: else
    fi
}

proctype worker(byte me) {
    bool for_launch, for_lock;
    byte launch;
    for (launch : 1 .. 2) {
        do
        :: load(LAUNCHES) >= launch -> break
        :: else ->
            if
            :: for_launch ->
                do
                :: load(VERDICT) > 0 -> break
                :: else -> wait_pause(for_lock)
                od;
                wait_end(for_lock)
            :: skip
            fi;
            wait_pause(for_launch)
        od;
        wait_end(for_launch)
    }
}

proctype waker(byte me, target, times) {
    byte state, time;
    for (time : 1 .. times) {
        store(target, time);
        waker_fence;
        waiter_wake()
    }
}

init {
    atomic {
        run drain(0); run drain(1); run drain(2);
        run worker(0); run waker(1, LAUNCHES, 2); run waker(2, VERDICT, 1)
    }
    _nr_pr == 1 + THREADS && len(buffer[0]) == 0;
    assert(memory[STATE] == AWAKE)
}
