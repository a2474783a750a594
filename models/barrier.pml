/* The barrier (src/sync/barrier.h, src/core/barrier.c) in a team that changes its size
 * (src/core/team.c). Regions of 3, 2, 4 and 3 threads have two barriers each. Four threads use
 * the tree, and fewer exchange epochs. Every store that a wake-up follows is sequentially
 * consistent, so there is no store buffer; sleep.pml has the details of sleeping.
 *
 * Holds: nobody leaves before all have arrived, or sleeps for ever, and nobody runs a task from
 * after the barrier that it is in.
 * BUG_EQUAL_EPOCHS: a thread waits for exactly its own epoch.
 * BUG_NO_GATE: a waiting thread takes any task that it sees.
 * BUG_OWN_WORD_AS_GATE: in the tree, a thread takes tasks until the word that it awaits is reached.
 * BUG_NO_CATCHING_UP: a member that has sat a region out keeps its old epoch.
 */

#define THREADS 4
#define EXCHANGE_SEATS 3
#define REGIONS 4
#define size_of(region) (region <= 2 -> 4 - region : 7 - region)
#define parent(thread) ((thread - 1) / 2)

byte epochs[EXCHANGE_SEATS], arrived[THREADS], released[THREADS];
byte region, team_epoch, running; /* Launch and join are one step each here. */
bool announced[THREADS];
byte arrivals[2];  /* At each barrier of the region. */
byte newest_task;  /* How many barriers of the region its maker had left. */

#define size size_of(region)

#ifdef BUG_EQUAL_EPOCHS
#define reached(word) (word == epoch)
#else
#define reached(word) (word >= epoch)
#endif

#if defined(BUG_NO_GATE)
#define is_behind(word) false
#elif defined(BUG_OWN_WORD_AS_GATE)
#define is_behind(word) reached(word)
#else
#define is_behind(word) (size <= EXCHANGE_SEATS -> reached(word) : reached(released[0]))
#endif

/* await_helping. The gate is read after the task is seen, and once reached it stays so. Reading
 * both at once is therefore the worst case. */
inline await(word) {
    do
    :: reached(word) -> break
    :: else ->
        atomic { assert(newest_task <= left || is_behind(word)); announced[me] = true }
        if
        :: reached(word) -> announced[me] = false; break
        :: else -> !announced[me]
        fi
    od
}

#define last_child (2 * me + 2 < size -> 2 * me + 2 : size - 1)

inline barrier_tree() {
    for (i : 2 * me + 1 .. last_child) { await(arrived[i]) }
    if
    :: me > 0 -> arrived[me] = epoch; announced[parent(me)] = false; await(released[parent(me)])
    :: else
    fi;
    released[me] = epoch;
    for (i : 2 * me + 1 .. last_child) { announced[i] = false }
}

inline barrier_exchange() {
    epochs[me] = epoch;
    do
    :: atomic { i < size && reached(epochs[i]) -> i++ }
    :: else -> break
    od;
    if
    :: i == size -> for (i : 0 .. size - 1) { announced[i] = false }
    :: else ->
        do
        :: i < size -> await(epochs[i]); i++
        :: else -> break
        od
    fi
}

inline barrier() {
    atomic { arrivals[left]++; epoch++ }
    if
    :: size <= EXCHANGE_SEATS -> barrier_exchange()
    :: else -> barrier_tree()
    fi;
    atomic { assert(arrivals[left] == size); left++; newest_task = left; i = 0 }
}

inline launch() {
    atomic {
        running == 0;
        region++;
        team_epoch = epoch;
        running = size;
        arrivals[0] = 0; arrivals[1] = 0; newest_task = 0
    }
}

active [THREADS] proctype member() {
    byte me = _pid, entered, epoch, left, i;
    do
    :: entered == REGIONS -> break
    :: else ->
        if
        :: me == 0 -> launch()
        :: else
        fi;
end:    atomic {
            region > entered && me < size;
#ifndef BUG_NO_CATCHING_UP
            epoch = (region == entered + 1 -> epoch : team_epoch);
#endif
            entered = region
        }
        barrier();
        barrier();
        atomic { left = 0; running-- }
    od
}
