// What the runtime does with the governor's choice of threads, for the outermost team of each of
// the program's threads.
//
// By default it *folds* the team: the members keep their number, their shares of loops and their
// thread-local data, but take turns on that many kernel threads (sync/fiber.h). Under OMP_DYNAMIC
// the program has allowed a smaller team, and gets that instead.
#pragma once

#include "core/governor.h"
#include "sync/crew.h"

struct team;
struct thread;

// Owner only, but for the crew.
struct folding {
    struct governor governor;
    bool is_active;                       // Each step is to call folding_adjust.
    bool is_pending;                      // It is to be, and a later attempt may succeed.
    bool has_waited;                      // Under HEDDLE_FOLD=always, for the first review.
    bool is_forgone;                      // The running region is to have its kernel threads.
    unsigned folded_at_step, brief_folds; // The last fold, and how many in a row soon ended.
    // Regions that have needed their kernel threads, by their place in the program.
    struct troubled_site {
        const void *site;
        int64_t until_ns, duration;
    } troubled[32];
};

void folding_adjust(struct thread *self, struct team *team, bool begins_region);

// Under OMP_DYNAMIC: the size for a region that may have up to `size` threads.
unsigned folding_dynamic_size(struct thread *self, unsigned size);

// Ends any folding of the thread's outermost team. For any thread.
void folding_stop(struct thread *primary);

// For a thread that is about to end, or to return to the program from its outermost region.
void folding_come_home(struct thread *self);

// How many kernel threads run a team's members just now.
unsigned team_kernel_threads(const struct team *team);
