#include "core/task/inbox.h"

#include "core/task/board.h"
#include "core/task/finish.h"
#include "core/task/group.h"

enum heap_kind { OF_TEAM, OF_PARENT, OF_GROUP, HEAP_KINDS };

struct inbox_entry {
    struct block block;
    struct task *task;
    bool in_parents_heap;
    struct heap_node nodes[HEAP_KINDS];
};
_Static_assert(sizeof(struct inbox_entry) <= LINE_PAIR, "an entry fits a small block");

// NULL if the entry is in no heap of that kind.
static task_heap *heap_of(struct inbox *inbox, const struct inbox_entry *entry,
                          enum heap_kind kind) {
    const struct task *task = entry->task;
    if (kind == OF_TEAM) return &inbox->ready;
    if (kind == OF_GROUP) return task->group ? &task->group->ready : NULL;
    return entry->in_parents_heap ? &task_parent(task)->extras->ready_children : NULL;
}

static struct inbox_entry **newest_like(struct inbox *inbox, const struct task *task) {
    return &inbox->newest[(unsigned)task->priority % COUNT_OF(inbox->newest)];
}

// Under the lock.
static void count(struct team *team, int change) {
    struct inbox *inbox = &team->tasks.inbox;
    _Atomic uint64_t *work = &team->tasks.roots[ROSTER_WORK].bits;
    unsigned before = load_relaxed(&inbox->count);
    store_relaxed(&inbox->count, before + change);
    if (!before) or_seq_cst(work, BOARD_INBOX);
    if (!(before + change)) and_seq_cst(work, ~BOARD_INBOX);
}

// The inbox counts as one more deque on the board: only its first task calls a sleeper, and each
// that is called calls others while tasks are left.
static void finish_post(struct team *team, unsigned from) {
    struct inbox *inbox = &team->tasks.inbox;
    count(team, 1);
    bool is_first = load_relaxed(&inbox->count) == 1;
    lock_release(&inbox->lock);
    if (is_first) board_announce(team, from);
}

// Idle threads only try the lock, so few ever wait for it. A poster that made the long pauses of an
// ordinary lock would leave all those threads without work meanwhile.
static void lock_to_post(struct inbox *inbox) {
    enum { EAGER_POLLS = 128 };
    for (unsigned polls = 0; polls < EAGER_POLLS; polls++, pause_between_polls())
        if (!lock_holder(&inbox->lock) && lock_try_as(&inbox->lock, LOCK_ANONYMOUS)) return;
    lock_acquire(&inbox->lock);
}

void inbox_post(struct thread *self, struct task *task, bool parent_may_wait) {
    enum { AGE_BITS = 33 };
    struct team *team = self->member->team;
    struct inbox *inbox = &team->tasks.inbox;
    struct inbox_entry *entry = pool_take(&self->pools[POOL_SMALL]);
    entry->task = task;
    entry->in_parents_heap = parent_may_wait;
    lock_to_post(inbox);
    uint64_t key =
        (uint64_t)task->priority << AGE_BITS | (~inbox->posts++ & (((uint64_t)1 << AGE_BITS) - 1));
    struct inbox_entry *before = *newest_like(inbox, task);
    if (before && before->nodes[OF_TEAM].key <= key) before = NULL;
    for (enum heap_kind kind = OF_TEAM; kind < HEAP_KINDS; kind++) {
        task_heap *heap = heap_of(inbox, entry, kind);
        if (heap && before && heap == heap_of(inbox, before, kind)) {
            heap_add_below(&before->nodes[kind], &entry->nodes[kind], key);
        } else if (heap) {
            store_relaxed(heap, heap_add(load_relaxed(heap), &entry->nodes[kind], key));
        }
    }
    *newest_like(inbox, task) = entry;
    finish_post(team, member_number(self->member));
}

void inbox_post_fulfilled(struct team *team, struct task *task) {
    struct inbox *inbox = &team->tasks.inbox;
    lock_acquire(&inbox->lock);
    task->block.next = (struct block *)load_relaxed(&inbox->fulfilled);
    store_relaxed(&inbox->fulfilled, task);
    finish_post(team, 0);
}

NOINLINE bool inbox_complete_fulfilled(struct thread *self, const struct scope *scope) {
    struct team *team = self->member->team;
    struct inbox *inbox = &team->tasks.inbox;
    if (!load_relaxed(&inbox->fulfilled)) return false;
    lock_acquire(&inbox->lock);
    struct task *task = load_relaxed(&inbox->fulfilled);
    if (task && !scope && !member_may_take(self->member, NULL, task)) task = NULL;
    if (task) {
        store_relaxed(&inbox->fulfilled, (struct task *)task->block.next);
        count(team, -1);
    }
    lock_release(&inbox->lock);
    if (task) task_complete_detached(self, task);
    return task;
}

static struct heap_node *root_for(const struct scope *scope, enum heap_kind kind) {
    if (kind == OF_GROUP) return scope->group ? load_relaxed(&scope->group->ready) : NULL;
    const struct task *task = scope->task;
    return task->flags & TASK_HAS_EXTRAS ? load_relaxed(&task->extras->ready_children) : NULL;
}

bool inbox_holds_awaited(const struct scope *scope) {
    return root_for(scope, OF_PARENT) || root_for(scope, OF_GROUP);
}

static struct inbox_entry *entry_of(struct heap_node *node, enum heap_kind kind) {
    return node ? CONTAINER_OF(node - kind, struct inbox_entry, nodes) : NULL;
}

// Under the lock.
static struct inbox_entry *choose(const struct member *member, const struct scope *scope) {
    struct inbox_entry *best = entry_of(load_relaxed(&member->team->tasks.inbox.ready), OF_TEAM);
    if (!best || member_may_take(member, scope, best->task)) return best;
    if (!scope) return NULL;
    struct heap_node *child = root_for(scope, OF_PARENT), *in_group = root_for(scope, OF_GROUP);
    return child && (!in_group || child->key >= in_group->key) ? entry_of(child, OF_PARENT)
                                                               : entry_of(in_group, OF_GROUP);
}

// It releases the lock.
static struct task *take_under_lock(struct thread *self, const struct scope *scope) {
    struct team *team = self->member->team;
    struct inbox *inbox = &team->tasks.inbox;
    struct inbox_entry *entry = choose(self->member, scope);
    for (enum heap_kind kind = OF_TEAM; entry && kind < HEAP_KINDS; kind++) {
        task_heap *heap = heap_of(inbox, entry, kind);
        if (heap) store_relaxed(heap, heap_remove(load_relaxed(heap), &entry->nodes[kind]));
    }
    if (entry && *newest_like(inbox, entry->task) == entry) *newest_like(inbox, entry->task) = NULL;
    if (entry) count(team, -1);
    lock_release(&inbox->lock);
    if (!entry) return NULL;
    struct task *task = entry->task;
    thread_release(self, &entry->block);
    return task;
}

NOINLINE struct task *inbox_take(struct thread *self, const struct scope *scope) {
    lock_acquire(&self->member->team->tasks.inbox.lock);
    return take_under_lock(self, scope);
}

NOINLINE struct task *inbox_try_take(struct thread *self, const struct scope *scope,
                                     bool *is_busy) {
    struct lock *lock = &self->member->team->tasks.inbox.lock;
    *is_busy = lock_holder(lock) || !lock_try_as(lock, LOCK_ANONYMOUS);
    return *is_busy ? NULL : take_under_lock(self, scope);
}
