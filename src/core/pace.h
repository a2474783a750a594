// How many pieces of work a thread claims from a shared counter at once.
//
// Pieces are handed out in rising order, and each claim costs a cache miss. So a thread times its
// pieces, and claims several at once for as long as they prove to be tiny. Others always come
// singly.
#pragma once

#include "base/compiler.h"

// One thread's state in one loop. It is zero at first, unless pace_recall sets it.
struct pace {
    uint32_t batch;   // What the last measurement allows.
    uint32_t claimed; // The pieces that the thread has been running since `since_ns`.
    int64_t since_ns;
    bool measured, was_slow;
};

// The size of the next claim, when about `remaining` pieces are left for `threads`.
unsigned pace_next(struct pace *pace, uint64_t remaining, unsigned threads);

// What a thread remembers of the loops that it has run, so that short ones are claimed in batches
// too.
struct pace_history {
    struct pace_record {
        const void *site;
        uint32_t batch;
        int32_t trust;
    } records[8];
};

// At the beginning and at the end of the loop that the program starts at `site`.
struct pace pace_recall(const struct pace_history *history, const void *site);
void pace_remember(struct pace_history *history, const void *site, struct pace *pace,
                   unsigned threads);
