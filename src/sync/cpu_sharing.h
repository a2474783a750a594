// Noticing that two of the runtime's threads take turns on one CPU, and parting them.
//
// A thread that waits, or that wakes another, leaves its mark on its CPU. To find another's mark
// there is to learn that spinning would only keep the other from running. This needs no system
// call, and holds whatever the cause: a large team, nesting, or a narrowed mask.
//
// Taking turns is cheap while the threads often come to a wait, so they part only for an idle CPU.
// But OpenBLAS and oneDNN wait in loops of their own, where each turn costs a whole time slice. A
// worker that has seen such turns *keeps apart* for a while, even if that puts it beside another
// program.
#pragma once

#include "sync/wait.h"

void cpu_mark(struct waiter *waiter);

// Marks the CPU. Returns whether any of the last few marks has replaced another's.
bool cpu_is_shared(struct waiter *waiter);

// For a thread that has been away from its waits since `patience.seen_ns`.
void cpu_note_turn(struct waiter *waiter, int64_t now);

// For a thread whose CPU is shared. Now and then it tries to find a CPU of its own. Returns true if
// it should sleep to that end.
bool cpu_try_to_part(struct waiter *waiter, int64_t now);

// For a thread that may have been woken on the CPU of its waker.
void cpu_after_sleep(struct waiter *waiter, int64_t now);
