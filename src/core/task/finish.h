// How tasks complete and retire.
#pragma once

#include "core/thread.h"

// For a counted task. Returns a sibling that it has made ready, which the caller must run.
struct task *task_body_ended(struct thread *self, struct task *task);

// The same for a detached task whose event came last. What it makes ready goes to the inbox.
void task_complete_detached(struct thread *self, struct task *task);

// For a task that was never submitted.
void task_free(struct thread *self, struct task *task);

void task_drop_extras(struct thread *self, struct task *task);

// Lets the completed ancestors of a task that is about to begin retire without waiting for it.
void task_shorten_ancestry(struct thread *self, struct task *task);
