/* The barrier (src/sync/barrier.h, src/core/barrier.c): an exchange of epochs or, with TREE, a tree
 * that also carries a reduction between two barriers. Every store that a wake-up follows is
 * sequentially consistent, so there is no store buffer; sleep.pml has the details of sleeping.
 *
 * Holds, while the epochs wrap: nobody leaves before all have arrived, or sleeps for ever; nobody
 * runs a task from after the barrier that it is in; a reduction reads data only while it is lent.
 * BUG_EQUAL_EPOCHS: a thread waits for exactly its own epoch.
 * BUG_NO_GATE: a waiting thread takes any task that it sees.
 * BUG_EARLY_RELEASE: a reduction releases the children before it has read their data.
 */

#ifdef TREE
#define THREADS 4
#define parent(thread) ((thread - 1) / 2)
byte arrived[THREADS] = 254, released[THREADS] = 254;
byte contribution[THREADS]; /* 0 unless it is lent. */
#define gate(word) released[0]
#else
#define THREADS 3
byte epochs[THREADS] = 254;
#define gate(word) word
#endif

bool announced[THREADS];
byte arrivals[2]; /* At each barrier. */
byte newest_task; /* How many barriers its maker had left. */

#ifdef BUG_EQUAL_EPOCHS
#define reached(word) (word == epoch)
#else
#define reached(word) (((word - epoch) & 255) < 128)
#endif

#ifdef BUG_NO_GATE
#define is_behind(word) false
#else
#define is_behind(word) reached(gate(word))
#endif

/* await_helping. The gate is read after the task is seen, and once reached it stays so. Reading
 * both at once is therefore the worst case. */
inline await(word) {
    do
    :: reached(word) -> break
    :: else ->
        assert(newest_task <= left || is_behind(word));
        announced[me] = true;
        if
        :: reached(word) -> announced[me] = false; break
        :: else -> !announced[me]
        fi
    od
}

#ifdef TREE

inline report() {
    if
    :: me > 0 -> arrived[me] = epoch; announced[parent(me)] = false; await(released[parent(me)])
    :: else
    fi
}

inline release_children() {
    if
    :: 2 * me + 1 < THREADS ->
        released[me] = epoch;
        for (i : 2 * me + 1 .. 2 * me + 2) {
            if
            :: i < THREADS -> announced[i] = false
            :: else
            fi
        }
    :: else
    fi
}

inline gather(combines) {
    for (i : 2 * me + 1 .. 2 * me + 2) {
        if
        :: i < THREADS ->
            await(arrived[i]);
#ifdef BUG_EARLY_RELEASE
            released[me] = (combines -> epoch : released[me]);
#endif
            sum = sum + (combines -> contribution[i] : 0)
        :: else
        fi
    }
}

inline meet() { epoch = (epoch + 1) & 255; gather(false); report(); release_children() }

inline reduce() {
    epoch = (epoch + 1) & 255;
    gather(true);
    release_children();
    contribution[me] = sum;
    report();
    contribution[me] = 0;
    assert(me > 0 || sum == THREADS)
}

#else

inline meet() {
    epoch = (epoch + 1) & 255;
    epochs[me] = epoch;
    i = 0;
    do
    :: i < THREADS && reached(epochs[i]) -> i++
    :: else -> break
    od;
    if
    :: i == THREADS -> for (i : 0 .. THREADS - 1) { announced[i] = false }
    :: else ->
        do
        :: i < THREADS -> await(epochs[i]); i++
        :: else -> break
        od
    fi
}

#endif

inline barrier() {
    arrivals[left]++;
    meet();
    atomic { assert(arrivals[left] == THREADS); left++; newest_task = left }
}

active [THREADS] proctype member() {
    byte me = _pid, epoch = 254, sum = 1, left, i;
    barrier();
#ifdef TREE
    reduce();
#endif
    barrier()
}
