/* Range stealing (src/core/loop/steal.c). THREADS members run LOOPS loops of CHUNKS chunks, with no
 * barrier between. A line of the dry tree has two words here, so three members make it a tree. Each
 * decision rests on one word or on sequentially consistent accesses, so there is no store buffer.
 *
 * Holds: each chunk of each loop runs exactly once, and nobody leaves while a share is unclaimed.
 * BUG_SAME_POSITIONS: the loops share positions, so a thief may take a range of another loop.
 * BUG_PLAIN_TAKE: the owner takes a chunk with a load and a store.
 * BUG_CLAIM_AHEAD: a thief claims a final chunk while that of the loop before is unclaimed.
 * BUG_NOBODY_ASKS: when all have run dry, the last member leaves like the others.
 * BUG_DRY_TOO_SOON: a member reports its line as dry, whatever the line's other word says.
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

#ifdef BUG_DRY_TOO_SOON
#define partner_is_dry true
#else
#define partner_is_dry (dry[1 - me] >= loop)
#endif

byte chunks[THREADS], share_claimed[THREADS], last_theft, final_claimed;
byte dry[THREADS], dry_lines[2], dry_top; /* The levels of the tree. */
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
        :: atomic { won == 0 -> clear_mark() }; take_half(victim)
        :: else
        fi;
        atomic {
            if
            :: won > 0 -> chunks[me] = won + FRONT_STEP
            :: else -> clear_mark()
            fi;
            i++
        }
    :: else -> i = 0; break
    od
}

#if THREADS == 2
#define all_dry (dry[1 - me] >= loop)
inline say_dry() { dry[me] = loop }
#else
#define all_dry (dry_top >= loop)
inline say_dry() {
    dry[me] = loop;
    if
    :: atomic { me == 2 || partner_is_dry -> dry_lines[me / 2] = loop }
        if
        :: atomic { dry_lines[1 - me / 2] >= loop -> dry_top = loop }
        :: else
        fi
    :: else
    fi
}
#endif

/* Only the last poll matters, and it may come at any time. The answer is left in `patient`. */
inline team_runs_dry_soon() {
    say_dry();
    patient = all_dry;
    if
    :: atomic { last_theft >= loop -> patient = false }
    :: last_theft < loop && !patient -> last_theft = loop
    :: last_theft < loop && patient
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
        atomic { chunks[me] = won; won = 0; patient = true }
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
               :: else -> break
               fi
           fi
        od;
        atomic { for (i : 0 .. THREADS - 1) { assert(share_claimed[i] >= loop) }; i = 0 }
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
