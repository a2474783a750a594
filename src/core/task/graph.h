// The graph of dependences: nodes, and edges from each to those that wait for it.
//
// Only a parent's thread adds edges, and only to nodes from its own pool. Its table refers to
// nodes without keeping them alive. That is safe because a freed node keeps its list closed, and
// only this same thread can reuse it, with a new serial number.
#pragma once

#include "core/thread.h"

// An edge lies in its successor's memory, and in its predecessor's list.
struct edge {
    struct edge *next;
    struct dependence_node *successor;
};

enum { NODE_EDGES = 3 };

struct dependence_node {
    struct block block;
    // The parent's thread pushes; completion takes the whole list and leaves EDGES_CLOSED.
    _Atomic(struct edge *) successors;
    _Atomic int32_t blockers; // Predecessors lower it, and the one that reaches 0 has the node.
    uint32_t edge_count;      // The parent's.
    uint64_t serial;          // The parent's.
    // Neither, in a node that only stands for a set of tasks.
    struct task *task;
    struct member *waiter;
    struct exclusion_claim *claims;
    struct edge_block *more_edges;
    struct edge edges[NODE_EDGES];
};

struct node_reference {
    struct dependence_node *node; // May be NULL.
    uint64_t serial;
};

// What the tasks of one mutexinoutset take in turn. All but `users` is under the team's lock.
struct exclusion {
    _Atomic unsigned users;
    bool held;
    struct dependence_node *waiting;
};

struct dependence_node *node_create(struct thread *self);

static inline struct node_reference node_refer(struct dependence_node *node) {
    return (struct node_reference){node, node->serial};
}

bool node_is_pending(struct node_reference reference);

// These two are for a node that is not yet sealed.
void node_follow(struct thread *self, struct dependence_node *node,
                 struct node_reference predecessor);
void node_claim(struct thread *self, struct dependence_node *node, struct exclusion *exclusion);

// Ends the adding of edges. Returns whether it is ready, and so still the caller's.
bool node_seal(struct thread *self, struct dependence_node *node);

void exclusion_drop(struct exclusion *exclusion);
