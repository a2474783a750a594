// The rules that turn depend clauses into edges.
#include "core/task/depend.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "core/task/depend_table.h"
#include "core/task/schedule.h"
#include "core/task/spawn.h"

void dependence_list_init(struct dependence_list *list, size_t count) {
    list->count = count;
    list->items = likely(count <= COUNT_OF(list->few))
                      ? list->few
                      : reallocate(NULL, count, sizeof *list->items, "dependences");
}

void dependence_list_free(struct dependence_list *list) {
    if (unlikely(list->items != list->few)) free(list->items);
}

static struct dependence_table *table_of(const struct task *task) {
    return task->flags & TASK_HAS_EXTRAS ? task->extras->table : NULL;
}

void dependences_forget(struct task *task) {
    table_free(task->extras->table);
    task->extras->table = NULL;
}

static bool names_all_memory(const struct dependence_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kind == DEPEND_ALL_MEMORY) return true;
    return false;
}

// Makes `node` follow a predecessor. With no node, only says whether it would have to wait.
static bool follow(struct thread *self, struct dependence_node *node, struct node_reference other) {
    if (!node) return node_is_pending(other);
    node_follow(self, node, other);
    return false;
}

static bool follow_set(struct thread *self, struct dependence_node *node,
                       struct dependence_entry *entry) {
    for (uint32_t i = 0; i < entry->count; i++)
        if (follow(self, node, entry_set(entry)[i])) return true;
    return false;
}

// The same for all predecessors, with no entry in the table. Such a task takes no exclusion, so it
// waits for the whole of a mutexinoutset.
static bool follow_all(struct thread *self, struct dependence_node *node,
                       struct dependence_table *table, const struct dependence_list *list) {
    if (follow(self, node, table->all_memory)) return true;
    if (names_all_memory(list)) {
        for (size_t i = 0; i < table->capacity; i++)
            if (follow_set(self, node, &table->entries[i])) return true;
        return false;
    }
    for (size_t i = 0; i < list->count; i++) {
        enum dependence_kind kind = list->items[i].kind;
        struct dependence_entry *entry = table_find(table, list->items[i].address);
        bool joins = entry->kind == kind && (kind == DEPEND_IN || kind == DEPEND_INOUTSET);
        if (joins ? follow(self, node, entry->before) : follow_set(self, node, entry)) return true;
    }
    return false;
}

bool dependences_are_met(const struct task *parent, const struct dependence_list *list) {
    struct dependence_table *table = table_of(parent);
    return !table || !follow_all(NULL, NULL, table, list);
}

void dependences_await(struct thread *self, const struct dependence_list *list) {
    struct task *task = self->task;
    if (dependences_are_met(task, list)) return;
    struct dependence_node *node = node_create(self);
    node->waiter = self->member;
    follow_all(self, node, table_of(task), list);
    if (!node_seal(self, node)) {
        struct scope scope = scope_of_children(self);
        struct waiting wait = wait_begin(&self->waiter);
        while (load_acquire(&node->blockers)) work_or_pause(self, &wait, &scope);
        wait_end(&wait);
    }
    dependences_release(self, node, false);
}

void taskwait_body(UNUSED void *payload) {}

void taskwait_for(struct thread *self, const struct dependence_list *list, bool nowait,
                  const void *caller) {
    // It is an empty task with those dependences, which only tools need to see as one.
    if (nowait || unlikely(hooks_exact)) {
        struct task *task = task_create(self, taskwait_body, 0, 1, nowait ? 0 : TASK_UNDEFERRED);
        task_submit(self, task, list, caller);
    } else {
        dependences_await(self, list);
    }
}

// One node that stands for an entry's whole set, so that m tasks after n need m + n edges.
static struct node_reference summarize(struct thread *self, struct dependence_entry *entry) {
    if (entry->count == 1) return entry_set(entry)[0];
    struct dependence_node *summary = node_create(self);
    struct node_reference reference = node_refer(summary);
    follow_set(self, summary, entry);
    if (node_seal(self, summary)) dependences_release(self, summary, false);
    return reference;
}

static void begin_set(struct thread *self, struct dependence_entry *entry,
                      enum dependence_kind kind) {
    entry->before = kind == DEPEND_OUT ? (struct node_reference){0} : summarize(self, entry);
    entry->kind = kind;
    entry->count = 0;
    exclusion_drop(entry->exclusion);
    entry->exclusion = NULL;
    if (kind == DEPEND_MUTEXINOUTSET) {
        entry->exclusion = allocate_zeroed(1, sizeof *entry->exclusion, "dependences");
        store_relaxed(&entry->exclusion->users, 1);
    }
}

static void enter(struct thread *self, struct dependence_table *table, struct dependence_node *node,
                  struct dependence dependence) {
    struct dependence_entry *entry = table_find(table, dependence.address);
    if (!entry->count) {
        *entry = (struct dependence_entry){
            .address = dependence.address, .count = 1, .few = {table->all_memory}};
        table->used++;
    }
    // A task that names one address in two ways counts as its writer.
    enum dependence_kind kind = dependence.kind;
    struct node_reference last = entry_set(entry)[entry->count - 1];
    if (last.node == node && last.serial == node->serial) {
        if (kind == entry->kind) return;
        kind = DEPEND_OUT;
    }
    if (kind == DEPEND_OUT) follow_set(self, node, entry);
    if (kind == DEPEND_OUT || kind != entry->kind) begin_set(self, entry, kind);
    node_follow(self, node, entry->before);
    if (entry->exclusion) node_claim(self, node, entry->exclusion);
    entry_add(entry, node_refer(node));
}

bool dependences_register(struct thread *self, struct task *task,
                          const struct dependence_list *list) {
    struct task_extras *extras = task_extras(self, self->task);
    struct dependence_node *node = task->node = node_create(self);
    node->task = task;
    task->flags |= TASK_DEPENDS;
    if (unlikely(names_all_memory(list))) {
        if (extras->table) follow_all(self, node, extras->table, list);
        table_free(extras->table);
        extras->table = table_reserve(NULL, 0);
        extras->table->all_memory = node_refer(node);
    } else {
        extras->table = table_reserve(extras->table, list->count);
        for (size_t i = 0; i < list->count; i++) enter(self, extras->table, node, list->items[i]);
    }
    return node_seal(self, node);
}
