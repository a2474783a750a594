/* The lock (src/sync/lock.c). Three threads take it, the first of them twice. A waiter may stop
 * spinning at any time, and any release may hand the lock over. Every change of the word is atomic
 * or under the lot's mutex, so there is no store buffer; sleep.pml has the details of sleeping.
 *
 * Holds: one thread has the lock at a time, the word names it, nobody sleeps for ever, and the lock
 * is free in the end.
 * BUG_BIT_BEFORE_MUTEX: a waiter sets LOCK_SLEEPERS before it has the mutex of the queue.
 * BUG_WOKEN_FORGETS: a thread that was woken takes the lock without LOCK_SLEEPERS.
 * BUG_HAND_OVER_FORGETS: the lock is handed over without LOCK_SLEEPERS.
 * BUG_FREE_WHILE_HANDED: the word is zero for a moment during a hand-over.
 */

#define THREADS 3
#define SLEEPERS 1
#define id(thread) (2 * (thread + 1))
#define TRY_AGAIN 1
#define HANDED_OVER 2

#ifdef BUG_WOKEN_FORGETS
#define bit_after_waking 0
#else
#define bit_after_waking SLEEPERS
#endif

#ifdef BUG_HAND_OVER_FORGETS
#define bit_when_handed 0
#else
#define bit_when_handed SLEEPERS
#endif

byte word, inside;
bool mutex;
byte queue[THREADS], queued, verdict[THREADS];

inline lock_mutex() { atomic { !mutex; mutex = true } }
inline set_bit() { atomic { is_held = word != 0; word = (is_held -> word | SLEEPERS : 0) } }

/* A thread that was woken in vain goes to the front. */
inline parking_add() {
    atomic {
        for (i : 1 .. (was_woken -> queued : 0)) { queue[queued + 1 - i] = queue[queued - i] }
        queue[(was_woken -> 0 : queued)] = me;
        queued++;
        verdict[me] = 0;
        i = 0
    }
}

inline parking_release(answer) {
    atomic {
        verdict[queue[0]] = answer;
        queued--;
        for (i : 1 .. queued) { queue[i - 1] = queue[i] }
        queue[queued] = 0;
        i = 0
    }
}

/* Leaves `is_held` false if the lock is free. */
inline join_queue() {
#ifdef BUG_BIT_BEFORE_MUTEX
    set_bit(); lock_mutex();
#else
    lock_mutex(); set_bit();
#endif
    if
    :: is_held -> parking_add()
    :: else
    fi;
    mutex = false
}

inline acquire() {
    do
    :: atomic { word == 0 -> word = id(me) | (was_woken -> bit_after_waking : 0) }; break
    :: word != 0 ->
        join_queue();
        if
        :: is_held ->
            if
            :: verdict[me] == HANDED_OVER -> break
            :: verdict[me] == TRY_AGAIN -> was_woken = true
            fi
        :: else
        fi
    od
}

inline release() {
    if
    :: atomic { word == id(me); word = 0 }
    :: word != id(me) ->
        lock_mutex();
        if
        :: queued == 0 -> word = 0
        :: queued > 0 -> word = 0; parking_release(TRY_AGAIN)
        :: queued > 0 ->
#ifdef BUG_FREE_WHILE_HANDED
            word = 0;
#endif
            word = id(queue[0]) | bit_when_handed;
            parking_release(HANDED_OVER)
        fi;
        mutex = false
    fi
}

proctype thread(byte me, times) {
    bool is_held, was_woken;
    byte i;
    do
    :: times > 0 ->
        acquire();
        atomic { inside++; times--; is_held = false; was_woken = false; verdict[me] = 0 }
        atomic { assert(inside == 1 && (word | SLEEPERS) == (id(me) | SLEEPERS)); inside-- }
        release()
    :: else -> break
    od
}

init {
    atomic { run thread(0, 2); run thread(1, 1); run thread(2, 1) }
    _nr_pr == 1;
    assert(word == 0 && queued == 0)
}
