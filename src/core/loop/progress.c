#include "core/loop/progress.h"

NOINLINE void progress_await_slowly(struct member *member, const _Atomic uint64_t *word,
                                    uint64_t mask, uint64_t value) {
    store_relaxed(&member->awaited.word, word);
    store_relaxed(&member->awaited.mask, mask);
    store_relaxed(&member->awaited.value, value);
    struct wait wait = wait_begin(&member->seat.waiter, SLEEP_PROGRESS);
    while ((load_acquire(word) & mask) < value) wait_pause(&wait);
    wait_end(&wait);
}

// Wakes only those that can go on. The acquire pairs with the announcement, which follows
// `awaited`; if a sleeper has moved on to a later wait since, it has seen this progress.
NOINLINE void progress_wake(struct team *team, const _Atomic uint64_t *word) {
    for (unsigned i = 0; i < team->size; i++) {
        struct member *member = team_member(team, i);
        const struct awaited_progress *awaited = &member->awaited;
        if (load_seq_cst(&member->seat.waiter.state) == SLEEP_PROGRESS &&
            load_relaxed(&awaited->word) == word &&
            (load_relaxed(word) & load_relaxed(&awaited->mask)) >= load_relaxed(&awaited->value))
            waiter_rouse(&member->seat.waiter);
    }
}
