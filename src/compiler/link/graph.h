// Which functions each kernel may run, and in what part of its work.
#pragma once

#include "compiler/ir.h"

// Where a function may run. Sequential code is what a team runs outside parallel regions.
enum context { IN_SPMD_SEQUENCE = 1, IN_GENERIC_SEQUENCE = 2, IN_REGION = 4, IN_CONSTRUCTOR = 8 };

struct node {
    Value function;
    struct set callees; // Nodes. They include what the runtime calls back, such as a task's body.
    struct set regions; // The nodes of the parallel regions that it opens.
    bool calls_indirectly, has_atomics;
    unsigned contexts;
    struct set kernels; // The nodes of those that may run it.
};

struct graph {
    struct set functions; // `nodes` is in the same order.
    struct node *nodes;
    struct set kernels, address_taken; // Nodes.
};

// A graph does not follow later changes to the module.
#define SCOPED_GRAPH __attribute__((cleanup(graph_free))) struct graph
struct graph graph_build(void);
void graph_free(struct graph *graph);

struct node *graph_node(const struct graph *graph, Value function);

// Adds to a set of nodes all that they may call.
void graph_extend(const struct graph *graph, struct set *nodes, bool into_regions);

bool graph_is_recursive(const struct graph *graph, const struct node *node);
bool graph_reaches_atomics(const struct graph *graph, const struct node *node);
bool graph_opens_region(const struct graph *graph, const struct node *node);
