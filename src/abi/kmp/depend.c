#include "abi/kmp/depend.h"

#include "abi/kmp/task.h"
#include "core/task/spawn.h"

#define DEPENDENCE_PARAMETERS                                                                      \
    int32_t count, const struct kmp_dependence *items, int32_t more_count,                         \
        const struct kmp_dependence *more_items

static struct dependence decode(const struct kmp_dependence *item) {
    enum { OUT = 2, MUTEXINOUTSET = 4, INOUTSET = 8, ALL_MEMORY = 0x80 };
    // Intel's compilers write omp_all_memory as the highest address.
    bool all = item->flags & ALL_MEMORY || (uintptr_t)item->address == UINTPTR_MAX;
    enum dependence_kind kind = all                           ? DEPEND_ALL_MEMORY
                                : item->flags & OUT           ? DEPEND_OUT
                                : item->flags & MUTEXINOUTSET ? DEPEND_MUTEXINOUTSET
                                : item->flags & INOUTSET      ? DEPEND_INOUTSET
                                                              : DEPEND_IN;
    return (struct dependence){item->address, kind};
}

void kmp_decode_dependences(struct dependence_list *list, DEPENDENCE_PARAMETERS) {
    dependence_list_init(list, (size_t)count + more_count);
    for (int32_t i = 0; i < count; i++) list->items[i] = decode(&items[i]);
    for (int32_t i = 0; i < more_count; i++) list->items[count + i] = decode(&more_items[i]);
}

LLVM_ENTRY(int32_t, __kmpc_omp_task_with_deps, KMP_CALL, struct kmp_task *task,
           DEPENDENCE_PARAMETERS) {
    struct dependence_list list;
    kmp_decode_dependences(&list, count, items, more_count, more_items);
    task_of_payload(task)->flags &= ~TASK_UNDEFERRED; // See __kmpc_omp_target_task_alloc.
    task_submit(thread_peek(), kmp_task_ready(task), &list, CALLER);
    dependence_list_free(&list);
    return 0;
}

static void await_dependences(DEPENDENCE_PARAMETERS, bool nowait, const void *caller) {
    struct dependence_list list;
    kmp_decode_dependences(&list, count, items, more_count, more_items);
    struct thread *self = thread_current();
    const struct task *detached = self->undeferred.detached; // Tasks that run meanwhile change it.
    taskwait_for(self, &list, nowait, caller);
    self->undeferred = (struct pending_dependences){detached, items, count};
    dependence_list_free(&list);
}

// clang makes the event, waits for the dependences, and begins the task, all in one frame.
void kmp_register_undeferred(struct thread *self, struct task *task) {
    struct pending_dependences wait = self->undeferred;
    self->undeferred = (struct pending_dependences){0};
    if (wait.detached != task || !wait.count) return;
    struct dependence_list list;
    kmp_decode_dependences(&list, wait.count, wait.items, 0, NULL);
    dependences_register(self, task, &list);
    dependence_list_free(&list);
}

// These also come before an undeferred task that has dependences.
LLVM_ENTRY(void, __kmpc_omp_wait_deps, KMP_CALL, DEPENDENCE_PARAMETERS) {
    await_dependences(count, items, more_count, more_items, false, CALLER);
}

LLVM_ENTRY(void, __kmpc_omp_taskwait_deps_51, KMP_CALL, DEPENDENCE_PARAMETERS, int32_t nowait) {
    await_dependences(count, items, more_count, more_items, nowait, CALLER);
}
