/* Range stealing (src/core/loop/steal.c). THREADS members run LOOPS loops of CHUNKS chunks, with no
 * barrier between; they wait before they steal if the team EXCHANGES. Each decision rests on one
 * word, so there is no store buffer.
 *
 * Holds: each chunk of each loop runs exactly once.
 * BUG_SAME_POSITIONS: the loops share positions, so a thief may take a range of another loop.
 * BUG_PLAIN_TAKE: the owner takes a chunk with a load and a store.
 * BUG_CLAIM_AHEAD: a thief claims a last chunk while that of the loop before is unclaimed.
 * BUG_NOBODY_ASKS: when all have run dry, the last member leaves like the others.
 */

#define range(front, back) ((front) * 16 + (back))
#define front_of(word) ((word) / 16)
#define back_of(word) ((word) % 16)
#define FRONT_STEP 16
#define FILLING range(15, 0)

#ifdef BUG_SAME_POSITIONS
#define base 0
#else
#define base ((loop - 1) * CHUNKS)
#endif
#define share_start(number) (base + (CHUNKS - 1) * (number) / THREADS)
#define victim ((me + i) % THREADS)

#ifdef BUG_NOBODY_ASKS
#define is_last false
#else
#define is_last (me == THREADS - 1)
#endif

#ifdef BUG_CLAIM_AHEAD
#define is_next true
#else
#define is_next (final_claimed == loop - 1)
#endif

byte chunks[THREADS], share_claimed[THREADS], dry[THREADS], final_claimed;
bool done[LOOPS * CHUNKS];

inline run_chunk(index) {
    atomic {
        assert(!done[(loop - 1) * CHUNKS + index]);
        done[(loop - 1) * CHUNKS + index] = true;
        seen = 0;
        won = 0
    }
}

/* Sets `won` if it succeeds. */
inline claim(word) {
    seen = word;
    atomic {
        if
        :: seen < loop && word == seen -> word = loop; won = 1
        :: else
        fi;
        seen = 0
    }
}

inline take_share(from) {
    if
    :: share_claimed[from] < loop ->
        chunks[me] = FILLING;
        claim(share_claimed[from]);
        won = (won > 0 && share_start(from) < share_start(from + 1) ->
               range(share_start(from), share_start(from + 1)) : 0)
    :: else
    fi
}

/* To poll a range that is being filled is only to read it later. */
#define middle (front_of(seen) + (back_of(seen) - front_of(seen)) / 2)
inline take_half(from) {
    seen = chunks[from];
    do
    :: won == 0 && front_of(seen) < back_of(seen) &&
       front_of(seen) >= base && front_of(seen) < base + CHUNKS ->
        chunks[me] = FILLING;
        atomic {
            if
            :: chunks[from] == seen ->
                chunks[from] = range(front_of(seen), middle);
                won = range(middle, back_of(seen))
            :: else -> seen = chunks[from]
            fi
        }
    :: else -> seen = 0; break
    od
}

inline clear_mark() {
    if
    :: chunks[me] == FILLING -> chunks[me] = 0
    :: else
    fi
}

/* Leaves `won` at 0 when no teammate has anything. */
inline steal_next() {
    i = 1;
    do
    :: i < THREADS && won == 0 ->
        take_share(victim);
        if
        :: won == 0 -> clear_mark(); take_half(victim)
        :: else
        fi;
        if
        :: won > 0 -> chunks[me] = won + FRONT_STEP
        :: else -> clear_mark()
        fi;
        i++
    :: else -> i = 0; break
    od
}

/* Only the last poll matters, and it may come at any time. */
inline team_runs_dry_soon() {
    dry[me] = loop;
    do
    :: atomic { i < THREADS && dry[i] >= loop -> i++ }
    :: else -> atomic { patient = (i == THREADS); i = 0 }; break
    od;
    if
    :: !patient -> dry[me] = loop - 1
    :: else
    fi
}

inline steal_take_own() {
#ifdef BUG_PLAIN_TAKE
    seen = chunks[me];
    chunks[me] = seen + FRONT_STEP
#else
    atomic { seen = chunks[me]; chunks[me] = seen + FRONT_STEP }
#endif
}

proctype member(byte me) {
    byte loop, seen, won, i;
    bool patient;
    for (loop : 1 .. LOOPS) {
        take_share(me);
        atomic { chunks[me] = won; won = 0; patient = EXCHANGES }
        do
        :: steal_take_own();
           if
           :: front_of(seen) < back_of(seen) -> run_chunk(front_of(seen) - base)
           :: else ->
               seen = 0;
               if
               :: patient -> team_runs_dry_soon()
               :: else
               fi;
               if
               :: patient -> break
               :: else -> steal_next()
               fi;
               if
               :: won > 0 -> run_chunk(front_of(won) - base)
               :: else -> dry[me] = loop; break
               fi
           fi
        od;
        if
        :: is_last || (!patient && is_next) -> claim(final_claimed)
        :: else
        fi;
        if
        :: won > 0 -> run_chunk(CHUNKS - 1)
        :: else
        fi
    }
}

init {
    byte i;
    atomic { for (i : 0 .. THREADS - 1) { run member(i) } }
    _nr_pr == 1;
    atomic { for (i : 0 .. LOOPS * CHUNKS - 1) { assert(done[i]) }; skip }
}
