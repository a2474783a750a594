// Dependences between sibling tasks.
#pragma once

#include "core/thread.h"

enum dependence_kind {
    DEPEND_OUT, // And inout.
    DEPEND_IN,
    DEPEND_INOUTSET,
    DEPEND_MUTEXINOUTSET,
    DEPEND_ALL_MEMORY,
};

struct dependence {
    const void *address;
    enum dependence_kind kind;
};

// A front end decodes its own format into one of these.
struct dependence_list {
    size_t count;
    struct dependence *items;
    struct dependence few[16];
};

// Makes room for `count` items, which the caller fills.
void dependence_list_init(struct dependence_list *list, size_t count);
void dependence_list_free(struct dependence_list *list);

// Whether a new child of `parent` could start now.
bool dependences_are_met(const struct task *parent, const struct dependence_list *list);

// Waits until one could, as `taskwait depend` does.
void dependences_await(struct thread *self, const struct dependence_list *list);
void taskwait_for(struct thread *self, const struct dependence_list *list, bool nowait,
                  const void *caller);
task_body taskwait_body; // Of the empty task that stands for such a taskwait.

// Puts a new child in line. Returns whether it is ready; if not, its last predecessor queues it.
bool dependences_register(struct thread *self, struct task *task,
                          const struct dependence_list *list);

// Frees the node of a task that has completed, and queues the tasks that this makes ready. Unless
// they go `to_inbox`, it returns one of them instead, for the caller to run.
struct task *dependences_release(struct thread *self, struct dependence_node *node, bool to_inbox);

// For a task that has extras, when its children have all completed.
void dependences_forget(struct task *task);
