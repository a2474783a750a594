// LLVM's tasks: the runtime allocates one, the compiler's code fills it in and then submits it.
// The payload is a kmp_task, the compiler's private copies, and then its pointers to shared data.
#pragma once

#include "abi/kmp/types.h"
#include "core/task/inbox.h"

struct kmp_task;
typedef int32_t kmp_routine(int32_t gtid, struct kmp_task *task);

struct kmp_task {
    void *shareds;
    kmp_routine *routine;
    int32_t part; // Where an untied task goes on.
    // The compiler makes room for these when it uses them.
    kmp_routine *destructors;
    int32_t priority;
};

// Until a task is submitted, its `priority` only says that it has one.
static inline struct task *kmp_task_ready(struct kmp_task *payload) {
    struct task *task = task_of_payload(payload);
    if (unlikely(task->priority)) task->priority = task_priority(payload->priority);
    return task;
}

// For tools: the function that clang outlined for a task. NULL if this interface did not make it.
kmp_routine *kmp_task_routine(const struct task *task);

// The compiler does not pass it, but the size of a structure is a multiple of its alignment.
static inline size_t kmp_task_alignment(size_t size) { return min_u64(size & -size, 4096); }
