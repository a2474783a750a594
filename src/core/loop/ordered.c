#include "core/loop/ordered.h"

#include "core/loop/progress.h"
#include "core/loop/workshare.h"

enum { WORDS_PER_LINE_PAIR = LINE_PAIR / sizeof(uint64_t) };

// In a large team each waiting thread has a word to itself, so passing the turn disturbs only one.
void ordered_begin_loop(struct member *member) {
    struct loop *loop = &member->loop;
    unsigned size = member_team_size(member);
    loop->turn = (struct turn){0};
    if (size > EXCHANGE_SEATS)
        loop->turns = scratch_acquire(member, (size_t)size * LINE_PAIR, LINE_PAIR);
}

void ordered_end_loop(struct member *member) {
    ordered_finish_chunk(member);
    scratch_release(member, &member->loop.turns);
}

// The word that reaches `ticket` when it is that chunk's turn.
static _Atomic uint64_t *word_for(const struct member *member, uint64_t ticket) {
    const struct loop *loop = &member->loop;
    if (!loop->turns) return &loop->share->turn;
    return (_Atomic uint64_t *)loop->turns->memory +
           ticket % member_team_size(member) * WORDS_PER_LINE_PAIR;
}

// A member that has left a cancelled region will not run its chunks of a static loop, so the turn
// skips them.
static void await_turn(struct member *member) {
    const struct loop *loop = &member->loop;
    uint64_t ticket = loop->turn.ticket;
    while (!progress_await(member, word_for(member, ticket), UINT64_MAX, ticket))
        while (ticket && loop->is_static &&
               teammate_has_left(member, (ticket - 1) % member_team_size(member)))
            ticket--;
}

static void pass_turn(struct member *member) {
    struct turn *turn = &member->loop.turn;
    _Atomic uint64_t *word = word_for(member, turn->ticket + 1);
    turn->owed = false;
    chaos_point();
    store_seq_cst(word, turn->ticket + 1);
    progress_made(word);
}

// An iteration has at most one ordered region, so after as many regions as iterations the turn can
// pass before the chunk ends. libgomp lets programs have more, so a first chunk shows which it is.
void ordered_finish_chunk(struct member *member) {
    struct turn *turn = &member->loop.turn;
    if (turn->regions > turn->iterations) {
        turn->passing = PASS_LATE;
    } else if (turn->regions && turn->passing == PASS_UNKNOWN) {
        turn->passing = PASS_EARLY;
    }
    if (!turn->owed) return;
    if (!turn->regions) await_turn(member);
    pass_turn(member);
}

void ordered_enter(struct member *member, const void *caller) {
    EMIT(EVENT_MUTEX_REQUEST, caller, member->team, MUTEX_ORDERED);
    if (member->loop.ordered && !member->loop.turn.regions) await_turn(member);
    EMIT(EVENT_MUTEX_ACQUIRED, caller, member->team, MUTEX_ORDERED);
}

void ordered_leave(struct member *member, const void *caller) {
    struct turn *turn = &member->loop.turn;
    EMIT(EVENT_MUTEX_RELEASE, caller, member->team, MUTEX_ORDERED);
    if (member->loop.ordered && ++turn->regions == turn->iterations && turn->passing == PASS_EARLY)
        pass_turn(member);
}
