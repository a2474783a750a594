// Explicit tasks and their dependences.
#include <stdlib.h>

#include "base/alloc.h"
#include "core/cancel.h"
#include "core/task/depend_table.h"
#include "core/task/spawn.h"
#include "os/memory.h"
#include "tools/ompt/events.h"
#include "tools/ompt/sanitizer.h"

static _Atomic(struct task_record *) *link_of(const struct task *task) {
    return &task->extras->tools.ompt.record;
}

// NULL for a task that was made before the tool started, or after it ended.
static struct task_record *record_of(const struct task *task) {
    return task->flags & TASK_HAS_EXTRAS ? load_acquire(link_of(task)) : NULL;
}

// A thread that is alone defers no task that can run.
static bool is_undeferred(const struct task *task, unsigned creation) {
    const struct thread *self = thread_peek();
    return creation & CREATION_UNDEFERRED ||
           (!self->member->tasks.floor && task_should_run_now(thread_peek()) &&
            !(creation & CREATION_DEPENDS) && !(task->flags & (TASK_DETACHED | TASK_TARGET)));
}

static int flags_of(const struct task *task, unsigned creation) {
    int undeferred = is_undeferred(task, creation) ? ompt_task_undeferred : 0;
    if (task->body == taskwait_body)
        return ompt_task_mergeable | undeferred |
               (task->flags & TASK_UNDEFERRED ? ompt_task_taskwait : ompt_task_explicit);
    if (task->flags & TASK_TARGET) return ompt_task_target | undeferred;
    return ompt_task_explicit | undeferred | (task->flags & TASK_UNTIED ? ompt_task_untied : 0) |
           (task->flags & TASK_FINAL ? ompt_task_final : 0) |
           (task->flags & TASK_MERGEABLE ? ompt_task_mergeable : 0);
}

// The core keeps no size, so this is all that the payload may use.
static size_t payload_size(const struct task *task) {
    if (!(task->flags & TASK_FAR_PAYLOAD)) return task->block.home->block_size - sizeof *task;
    char *allocation = ((void **)task->payload)[-2];
    return allocation + os_heap_block_size(allocation) - (char *)task->payload;
}

static ompt_dispatch_chunk_t next_taskloop_chunk(struct task_record *task) {
    const struct work_size *loop = &task->taskloop;
    uint64_t index = task->taskloop_tasks++;
    uint64_t start = index * loop->length + min_u64(index, loop->longer);
    return (ompt_dispatch_chunk_t){
        start, min_u64(loop->length + (index < loop->longer), loop->count - start)};
}

static void note_new_slab(const struct pool *pool) {
    const struct slab **known = &record_of_thread()->task_slabs[pool - thread_peek()->pools];
    if (*known != pool->slabs) sanitizer_ignore(*known = pool->slabs, SLAB_SIZE);
}

void on_task_create(struct task_record *task, struct task *created, unsigned creation,
                    const void *caller) {
    struct task_record *record = record_create(flags_of(created, creation));
    record->creator = task->data;
    record->memory = created->payload;
    record->memory_size = payload_size(created);
    if (task->taskloop.count) record->chunk = next_taskloop_chunk(task);
    note_new_slab(created->block.home);
    task_extras(thread_peek(), created);
    store_relaxed(link_of(created), record);
    record_of_thread()->created = record;
    record_of_thread()->creations++;
    DISPATCH(task_create, &task->data, &task->frame, &record->data, record->flags,
             (creation & CREATION_DEPENDS) != 0, caller);
    // Its creator waits in the runtime until it can begin.
    if (record->flags & ompt_task_undeferred) {
        record_enter_runtime(task, caller);
        if (creation & CREATION_DEPENDS) record_set_state(task, ompt_state_wait_taskwait, record);
    }
}

// A sibling may complete meanwhile. Its node, header, extras and record all come from this thread's
// pools, so they stay readable, and none is reused before this returns.
static void report_edge(struct node_reference source) {
    struct thread_record *thread = record_of_thread();
    if (!node_is_pending(source) || !source.node->task) return;
    struct task_record *record = load_acquire(link_of(source.node->task));
    if (!record || record->last_sink == thread->creations) return;
    record->last_sink = thread->creations;
    DISPATCH(task_dependence, &record->data, &thread->created->data);
}

static void report_set(struct dependence_entry *entry) {
    for (uint32_t i = 0; i < entry->count; i++) report_edge(entry_set(entry)[i]);
}

static void report_edges(struct dependence_table *table, struct dependence item) {
    if (item.kind == DEPEND_ALL_MEMORY) {
        for (size_t i = 0; i < table->capacity; i++) report_set(&table->entries[i]);
        report_edge(table->all_memory);
        return;
    }
    struct dependence_entry *entry = table_find(table, item.address);
    if (!entry->count) {
        report_edge(table->all_memory);
    } else if (item.kind != DEPEND_OUT && item.kind == entry->kind) {
        report_edge(entry->before);
    } else {
        report_set(entry);
    }
}

// Neither compiler tells `out` from `inout`.
static void report_dependences(const struct dependence_list *list) {
    static const uint8_t types[] = {[DEPEND_OUT] = ompt_dependence_type_inout,
                                    [DEPEND_IN] = ompt_dependence_type_in,
                                    [DEPEND_INOUTSET] = ompt_dependence_type_inoutset,
                                    [DEPEND_MUTEXINOUTSET] = ompt_dependence_type_mutexinoutset,
                                    [DEPEND_ALL_MEMORY] = ompt_dependence_type_out_all_memory};
    ompt_dependence_t *items = allocate_zeroed(list->count, sizeof *items, "a tool's data");
    for (size_t i = 0; i < list->count; i++)
        items[i] = (ompt_dependence_t){{.ptr = (void *)list->items[i].address},
                                       types[list->items[i].kind]};
    DISPATCH(dependences, &record_of_thread()->created->data, items, (int)list->count);
    free(items);
}

void on_task_dependences(const struct dependence_list *list) {
    const struct task *parent = thread_peek()->task;
    if (list->count && CALLBACK(dependences)) report_dependences(list);
    if (CALLBACK(task_dependence) && parent->flags & TASK_HAS_EXTRAS && parent->extras->table)
        for (size_t i = 0; i < list->count; i++)
            report_edges(parent->extras->table, list->items[i]);
}

void on_task_begin(struct task_record *task, const struct task *next) {
    struct task_record *record = record_of(next);
    if (!record) return;
    // A task that waits for nothing, and starts one from a queue, has yielded.
    bool yields = !task->entries && !next->inline_depth;
    if (record->flags & ompt_task_undeferred) {
        record_resume_work(task);
    } else {
        record_enter_runtime(task, NULL);
    }
    if (record->flags & ompt_task_taskwait) return;
    // It will wait for the device itself, so that all the callbacks nest, on this thread.
    if (record->flags & ompt_task_target && tool_follows_devices())
        thread_peek()->task->flags |= TASK_UNDEFERRED;
    record->below = task;
    record->parallel = task->parallel;
    record->team_size = task->team_size;
    record->thread_number = task->thread_number;
    set_current_record(record);
    DISPATCH(task_schedule, &task->data, yields ? ompt_task_yield : ompt_task_switch,
             &record->data);
    if (record->chunk.iterations)
        DISPATCH(dispatch, record->parallel, &record->data, ompt_dispatch_taskloop_chunk,
                 (ompt_data_t){.ptr = &record->chunk});
}

void on_task_discard(struct task_record *task) {
    const struct thread *self = thread_peek();
    if (record_of(self->task) != task) return;
    int cause =
        cancel_is_active(self, CANCEL_PARALLEL) ? ompt_cancel_parallel : ompt_cancel_taskgroup;
    DISPATCH(cancel, &task->data, cause | ompt_cancel_discarded_task, NULL);
}

// Reports the end of a task's body or of its event. Returns whether that was the last of them. The
// lock makes the tool hear of the two in the order that their statuses say. A task with no
// event has the same status for both.
static bool report_part(const struct task *task, ompt_task_status_t if_first,
                        ompt_task_status_t if_last, ompt_data_t *next) {
    struct task_record *record = load_acquire(link_of(task));
    lock_acquire(&record->detach_lock);
    bool is_last = record->is_half_done || if_first == if_last;
    record->is_half_done = true;
    if (is_last) store_relaxed(link_of(task), NULL);
    DISPATCH(task_schedule, &record->data, is_last ? if_last : if_first, next);
    if (next) set_current_record(record->below);
    lock_release(&record->detach_lock);
    return is_last;
}

void on_task_end(struct task_record *task, const struct task *ended) {
    struct task_record *record = record_of(ended);
    if (!record) return;
    bool is_taskwait = record->flags & ompt_task_taskwait;
    struct task_record *resumed = is_taskwait ? task : record->below;
    ompt_task_status_t status = is_taskwait ? ompt_taskwait_complete
                                : task_is_cancelled(thread_peek()->member->team, ended)
                                    ? ompt_task_cancel
                                    : ompt_task_complete;
    record_end_body(record);
    if (report_part(ended, ended->flags & TASK_DETACHED ? ompt_task_detach : status, status,
                    is_taskwait ? NULL : &resumed->data))
        record_free(record);
    record_leave_runtime(resumed);
}

void on_task_fulfill(const struct task *fulfilled) {
    struct task_record *record = load_acquire(link_of(fulfilled));
    if (record && report_part(fulfilled, ompt_task_early_fulfill, ompt_task_late_fulfill, NULL))
        record_free(record);
}

void on_doacross(struct task_record *task, const uint64_t iteration[], unsigned rank,
                 ompt_dependence_type_t type) {
    ompt_dependence_t items[rank];
    for (unsigned i = 0; i < rank; i++) items[i] = (ompt_dependence_t){{iteration[i]}, type};
    const void *point = sanitizer_point(task->parallel, iteration, rank);
    (type == ompt_dependence_type_source ? sanitizer_release : sanitizer_acquire)(point);
    DISPATCH(dependences, &task->data, items, (int)rank);
}
