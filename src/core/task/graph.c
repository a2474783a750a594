#include "core/task/graph.h"

#include <stdlib.h>

#include "core/task/depend.h"
#include "core/task/schedule.h"

static struct edge closed_marker;
#define EDGES_CLOSED (&closed_marker)

// Keeps a node blocked while its edges are added, which then need no atomic count each.
enum { UNSEALED = 1 << 30, BLOCK_EDGES = 6 };

struct edge_block {
    struct block block; // Links the node's blocks.
    struct edge edges[BLOCK_EDGES];
};

struct exclusion_claim {
    struct block block; // Links the node's claims.
    struct exclusion *exclusion;
};

_Static_assert(sizeof(struct dependence_node) <= LINE_PAIR &&
                   sizeof(struct edge_block) <= LINE_PAIR,
               "each fits its pool");

struct dependence_node *node_create(struct thread *self) {
    struct dependence_node *node = pool_take(&self->pools[POOL_NODE]);
    node->serial++;
    store_relaxed(&node->successors, NULL);
    store_relaxed(&node->blockers, UNSEALED);
    node->edge_count = 0;
    node->task = NULL;
    node->waiter = NULL;
    node->claims = NULL;
    node->more_edges = NULL;
    return node;
}

// The acquire pairs with the closing, so what a finished task wrote is seen.
bool node_is_pending(struct node_reference reference) {
    return reference.node && reference.node->serial == reference.serial &&
           load_acquire(&reference.node->successors) != EDGES_CLOSED;
}

// The edge after those in use. Where that was tried in vain a block too many may be added.
static struct edge *spare_edge(struct thread *self, struct dependence_node *node) {
    if (node->edge_count < NODE_EDGES) return &node->edges[node->edge_count];
    unsigned index = (node->edge_count - NODE_EDGES) % BLOCK_EDGES;
    if (index == 0) {
        struct edge_block *more = pool_take(&self->pools[POOL_SMALL]);
        more->block.next = (struct block *)node->more_edges;
        node->more_edges = more;
    }
    return &node->more_edges->edges[index];
}

void node_follow(struct thread *self, struct dependence_node *node,
                 struct node_reference predecessor) {
    if (predecessor.node == node && predecessor.serial == node->serial) return;
    if (!node_is_pending(predecessor)) return;
    _Atomic(struct edge *) *list = &predecessor.node->successors;
    struct edge *edge = spare_edge(self, node);
    struct edge *head = load_acquire(list);
    if (head == EDGES_CLOSED) return;
    *edge = (struct edge){head, node};
    chaos_point();
    // Nobody else pushes, so this fails only when the predecessor has completed.
    if (cas_acq_rel(list, &head, edge)) node->edge_count++;
}

void node_claim(struct thread *self, struct dependence_node *node, struct exclusion *exclusion) {
    struct exclusion_claim *claim = pool_take(&self->pools[POOL_SMALL]);
    claim->block.next = (struct block *)node->claims;
    claim->exclusion = exclusion;
    add_relaxed(&exclusion->users, 1);
    node->claims = claim;
}

void exclusion_drop(struct exclusion *exclusion) {
    if (exclusion && sub_acq_rel(&exclusion->users, 1) == 1) free(exclusion);
}

static struct exclusion_claim *next_claim(const struct exclusion_claim *claim) {
    return (struct exclusion_claim *)claim->block.next;
}

// Under the lock: takes all of its exclusions, or none and waits for one. So none deadlocks.
static bool take_exclusions(struct dependence_node *node) {
    for (struct exclusion_claim *claim = node->claims; claim; claim = next_claim(claim)) {
        if (claim->exclusion->held) {
            node->block.next = (struct block *)claim->exclusion->waiting;
            claim->exclusion->waiting = node;
            return false;
        }
    }
    for (struct exclusion_claim *claim = node->claims; claim; claim = next_claim(claim))
        claim->exclusion->held = true;
    return true;
}

static bool may_start(struct team *team, struct dependence_node *node) {
    if (likely(!node->claims)) return true;
    lock_acquire(&team->tasks.exclusion_lock);
    bool taken = take_exclusions(node);
    lock_release(&team->tasks.exclusion_lock);
    return taken;
}

bool node_seal(struct thread *self, struct dependence_node *node) {
    int32_t excess = UNSEALED - (int32_t)node->edge_count;
    if (node->edge_count && sub_acq_rel(&node->blockers, excess) != excess) return false;
    return may_start(self->member->team, node);
}

static void push_node(struct dependence_node **stack, struct dependence_node *node) {
    node->block.next = (struct block *)*stack;
    *stack = node;
}

static struct dependence_node *pop_node(struct dependence_node **stack) {
    struct dependence_node *node = *stack;
    *stack = (struct dependence_node *)node->block.next;
    return node;
}

static NOINLINE void give_up_exclusions(struct thread *self, struct dependence_node *node,
                                        struct dependence_node **ready) {
    struct lock *lock = &self->member->team->tasks.exclusion_lock;
    lock_acquire(lock);
    for (struct exclusion_claim *claim = node->claims; claim; claim = next_claim(claim))
        claim->exclusion->held = false;
    for (struct exclusion_claim *claim = node->claims, *next; claim; claim = next) {
        struct exclusion *exclusion = claim->exclusion;
        while (exclusion->waiting && !exclusion->held) {
            struct dependence_node *waiting = pop_node(&exclusion->waiting);
            if (take_exclusions(waiting)) push_node(ready, waiting);
        }
        next = next_claim(claim);
        exclusion_drop(exclusion);
        thread_release(self, &claim->block);
    }
    lock_release(lock);
}

// Frees the node, and adds the successors that it makes ready to `ready`.
static void close_node(struct thread *self, struct dependence_node *node,
                       struct dependence_node **ready) {
    if (unlikely(node->claims)) give_up_exclusions(self, node, ready);
    struct edge *edge = exchange_acq_rel(&node->successors, EDGES_CLOSED);
    while (edge) {
        // A successor that this does not make ready may be gone the moment its count is lowered.
        // Most edges lie in the second line of their successor.
        prefetch_for_writing((const char *)edge - (uintptr_t)edge % LINE_PAIR, LINE_PAIR);
        struct dependence_node *successor = edge->successor;
        struct member *waiter = successor->waiter;
        edge = edge->next;
        chaos_point();
        if (sub_seq_cst(&successor->blockers, 1) != 1) continue;
        if (waiter) {
            seat_wake(&waiter->seat);
        } else if (may_start(self->member->team, successor)) {
            if (successor->task) task_prefetch(successor->task);
            push_node(ready, successor);
        }
    }
    for (struct block *more = (struct block *)node->more_edges, *next; more; more = next) {
        next = more->next;
        thread_release(self, more);
    }
    thread_release(self, &node->block);
}

struct task *dependences_release(struct thread *self, struct dependence_node *node, bool to_inbox) {
    struct dependence_node *ready = NULL;
    struct task *next = NULL;
    close_node(self, node, &ready);
    while (ready) {
        node = pop_node(&ready);
        if (!node->task) {
            close_node(self, node, &ready);
        } else if (to_inbox) {
            inbox_post(self, node->task, true);
        } else if (!next && !node->task->priority) {
            next = node->task;
        } else {
            task_enqueue(self, node->task);
        }
    }
    return next;
}
