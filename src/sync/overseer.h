// The overseer is one thread that keeps folding safe. It lives only while a team is folded, or is
// about to be.
//
// - It reviews the process before any team folds, and again whenever a library is loaded, a signal
//   handler is installed, or some time has passed (os/guard.h).
// - It dissolves a crew that takes long from one region or barrier to the next. The cause is long
//   work or the program's own way of waiting, and both want real threads.
// - It dissolves a crew that has no region to run, so that an idle process has ordinary threads.
#pragma once

#include "os/guard.h"
#include "sync/crew.h"

// Whether the crew may fold now. If the process has to be reviewed first, that begins.
bool overseer_allows(struct crew *crew);

// Whether a review has begun, and has not ended.
bool overseer_is_reviewing(void);

// Whether the last review has found the process unfit.
bool overseer_has_refused(void);

// Whether the last review has installed the handler of os/traps.h.
bool overseer_has_traps(void);

// After a crew has folded. Returns false if it may not stay so.
bool overseer_watch(void);

// For the leader of a folded crew, now and then.
void overseer_keep_informed(int64_t now);

// The guard calls this before the program's calls to the C library. The runtime's own calls are not
// guarded, so it calls this before those that it makes for the program.
void overseer_before_call(enum os_call_kind kind);

// In the child of a fork.
void overseer_forget(void);
