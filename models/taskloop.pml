/* The batches of a taskloop (src/core/task/taskloop.c). Three runners share five tasks, and claim
 * one or three at a time. A claim releases the mark before it, so there is no store buffer.
 *
 * Holds: each task runs exactly once, and a runner leaves only when every task has a thread.
 * BUG_NO_MARK: a runner does not say that it is about to fill its batch.
 * BUG_PLAIN_TAKE: a task is taken out of a batch with a load and a store.
 */

#define RUNNERS 3
#define TASKS 5
#define BATCH 3
#define other ((me + i) % RUNNERS)

byte next, front[RUNNERS], left[RUNNERS]; /* A batch is one word in the runtime. */
bool filling[RUNNERS], taken[TASKS];

inline take(task) { assert(!taken[task]); taken[task] = true; found = true }

inline take_from(runner) {
    if
#ifdef BUG_PLAIN_TAKE
    :: atomic { left[runner] > 0; index = front[runner]; size = left[runner] }
        atomic { take(index); front[runner] = index + 1; left[runner] = size - 1 }
#else
    :: atomic { left[runner] > 0; take(front[runner]); front[runner]++; left[runner]-- }
#endif
    :: left[runner] == 0
    fi
}

inline claim_from_counter() {
    if
    :: size = 1
    :: size = BATCH;
#ifndef BUG_NO_MARK
        filling[me] = true
#endif
    fi;
    atomic {
        index = next;
        size = (index + size < TASKS -> size : TASKS - index);
        next = next + size;
        if
        :: size > 0 -> take(index)
        :: else
        fi
    }
    atomic {
        front[me] = index + 1;
        left[me] = (size > 0 -> size - 1 : 0);
        filling[me] = false;
        index = 0; size = 0
    }
}

active [RUNNERS] proctype runner() {
    byte me = _pid, index, size, i;
    bool found;
    do
    :: take_from(me);
       if
       :: !found -> claim_from_counter()
       :: else
       fi;
       i = 1;
       do
       :: !found && i < RUNNERS -> !filling[other]; take_from(other); i++
       :: else -> break
       od;
       if
       :: found -> atomic { found = false; i = 0 }
       :: else -> break
       fi
    od;
    atomic { for (i : 0 .. TASKS - 1) { assert(taken[i]) }; i = 0 }
}
