#include "core/loop/ordered.h"

#include "core/loop/progress.h"
#include "core/loop/workshare.h"

static void await_turn(struct member *member) {
    progress_await(member, &member->loop.share->turn, UINT64_MAX, member->loop.turn.begin);
}

static void pass_turn(struct member *member) {
    struct loop *loop = &member->loop;
    loop->turn.owed = false;
    chaos_point();
    store_seq_cst(&loop->share->turn, loop->turn.end);
    progress_made(member, &loop->share->turn);
}

// An iteration has at most one ordered region, so after as many regions as iterations the turn can
// pass before the chunk ends. libgomp lets programs have more, so a first chunk shows which it is.
void ordered_finish_chunk(struct member *member) {
    struct turn *turn = &member->loop.turn;
    if (turn->regions > turn->end - turn->begin) {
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
    if (member->loop.ordered && ++turn->regions == turn->end - turn->begin &&
        turn->passing == PASS_EARLY)
        pass_turn(member);
}
