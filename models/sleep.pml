/* Sleep and wake (src/sync/wait.h). A worker waits in turn for a launch, a task and a second
 * launch. Launches wake it directly; the task's maker looks at the team's count of sleepers first.
 *
 * Holds: nobody sleeps for ever, and the count never falls below zero and ends there.
 * BUG_NO_SLEEPER_FENCE, BUG_NO_WAKER_FENCE: that side looks before its own store is visible.
 */

#define THREADS 3
#define WORDS 4
#define STATE 0
#define SLEEPERS 1
#define GO 2
#define TASK 3
#include "memory.pml"

#define AWAKE 0
#define SLEEP_ANY_TASK 1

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

inline end_sleep() {
    d_step { fence; kind = memory[STATE]; memory[STATE] = AWAKE }
    if
    :: kind != AWAKE -> d_step { assert(memory[SLEEPERS] > 0); memory[SLEEPERS]-- }
    :: else
    fi
}

inline waiter_wake() {
    if
    :: load(STATE) != AWAKE ->
        end_sleep();
        if
        :: kind != AWAKE -> in_futex = false
        :: else
        fi
    :: else
    fi
}

inline announce() {
    d_step { fence; memory[SLEEPERS]++ }
    store(STATE, SLEEP_ANY_TASK);
    sleeper_fence;
    announced = true
}

inline sleep_until_woken() {
    do
    :: load(STATE) != AWAKE ->
        d_step { fence; in_futex = memory[STATE] != AWAKE }
        !in_futex
    :: else -> break
    od;
    announced = false
}

inline await(word, value) {
    do
    :: load(word) >= value -> break
    :: else ->
        if
        :: announced -> sleep_until_woken()
        :: !announced -> announce()
        :: !announced /* It spins. */
        fi
    od;
    if
    :: announced -> end_sleep(); announced = false
    :: else
    fi
}

proctype worker(byte me) {
    bool announced;
    byte kind;
    await(GO, 1);
    await(TASK, 1);
    await(GO, 2)
}

/* launch_children */
proctype launcher(byte me) {
    byte kind, go;
    for (go : 1 .. 2) {
        store(GO, go);
        waker_fence;
        waiter_wake()
    }
}

/* task_push */
proctype producer(byte me) {
    byte kind;
    store(TASK, 1);
    waker_fence;
    if
    :: load(SLEEPERS) > 0 -> waiter_wake()
    :: else
    fi
}

init {
    atomic {
        run drain(0); run drain(1); run drain(2);
        run worker(0); run launcher(1); run producer(2)
    }
    _nr_pr == 1 + THREADS;
    assert(memory[SLEEPERS] == 0 && memory[STATE] == AWAKE)
}
