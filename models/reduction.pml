/* The reduction's offers (src/core/reduction.c). Member 0 has the children 1 and 2, and 1 has the
 * child 3, if there are that many THREADS. They do REDUCTIONS reductions under nowait, and may give
 * up any wait at any time. With PATIENT_CHILDREN, a thread that has made its offer never gives up.
 * Each part is a bit. Each decision rests on one word, so there is no store buffer.
 *
 * Holds: each part gets into its own result exactly once, is read only while it is lent, and nobody
 * waits for a parent that has gone on.
 * BUG_PLAIN_WITHDRAWAL: a child looks at its offer, and then closes it with a store.
 * BUG_LEAVE_WHEN_TAKEN: a child that gives up leaves while its parent may be reading its part.
 * BUG_SILENT_PASS: a parent that gives up does not tell the child.
 */

#define OFFERED 1
#define TAKEN 2
#define CLOSED 3
#define STAGES 4
#define last_child (2 * me + 2 < THREADS -> 2 * me + 2 : THREADS - 1)

#ifdef PATIENT_CHILDREN
#define may_withdraw false
#else
#define may_withdraw true
#endif

byte offer[THREADS];
byte contribution[THREADS]; /* 0 unless it is lent. */
byte result[REDUCTIONS];

inline add(into, part) { assert(part != 0 && (into & part) == 0); into = into | part }

/* These two leave their answer in `won`. */
inline open_offer(member, stage) {
    d_step { won = offer[member] <= base; offer[member] = (won -> base + stage : offer[member]) }
}

inline advance_offer(member, stage) {
    d_step {
        won = offer[member] == base + OFFERED;
        offer[member] = (won -> base + stage : offer[member])
    }
}

inline take_from_children() {
    for (child : 2 * me + 1 .. last_child) {
        if
        :: offer[child] >= base + OFFERED -> won = false
        :: else ->
#ifdef BUG_SILENT_PASS
            won = true
#else
            open_offer(child, CLOSED)
#endif
        fi;
        if
        :: !won ->
            advance_offer(child, TAKEN);
            if
            :: won -> d_step { add(sum, contribution[child]) }
            :: else
            fi
        :: else
        fi
    }
}

inline close_children() {
    for (child : 2 * me + 1 .. last_child) {
        if
        :: offer[child] == base + TAKEN -> offer[child] = base + CLOSED
        :: else
        fi
    }
}

/* Leaves `is_taken` false if the member has withdrawn its offer. */
inline await_parent() {
    if
    :: offer[me] >= base + CLOSED
    :: offer[me] < base + CLOSED && may_withdraw ->
#ifdef BUG_PLAIN_WITHDRAWAL
        won = offer[me] == base + OFFERED;
        offer[me] = (won -> base + CLOSED : offer[me]);
#else
        advance_offer(me, CLOSED);
#endif
        is_taken = !won;
#ifndef BUG_LEAVE_WHEN_TAKEN
        offer[me] >= base + CLOSED
#endif
    fi
}

proctype member(byte me) {
    byte base, sum, child;
    bool won, is_taken;
    do
    :: base < REDUCTIONS * STAGES ->
        sum = 1 << me;
        take_from_children();
        if
        :: me > 0 -> contribution[me] = sum; open_offer(me, OFFERED); is_taken = won
        :: else
        fi;
        close_children();
        if
        :: is_taken -> await_parent()
        :: else
        fi;
        d_step {
            contribution[me] = 0;
            if
            :: !is_taken -> add(result[base / STAGES], sum)
            :: else
            fi;
            base = base + STAGES; sum = 0; won = false; is_taken = false
        }
    :: else -> break
    od
}

init {
    byte i;
    atomic { for (i : 0 .. THREADS - 1) { run member(i) } }
    _nr_pr == 1;
    for (i : 0 .. REDUCTIONS - 1) { assert(result[i] == (1 << THREADS) - 1) }
}
