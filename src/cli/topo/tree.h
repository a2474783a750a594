// The machine as the tree of boxes that the text and the picture draw.
#pragma once

#include "cli/topo/preview.h"

// A box of the drawing. Objects that hold the same CPUs share one, and a core is a leaf.
struct node {
    char *label;   // "Package 0 + L3 32 MB"
    char *threads; // Those whose CPUs fit in no smaller node: "0-3", or "".
    const struct cpu *cpus;
    unsigned num_cpus;
    struct node *children;
    unsigned num_children;
};

struct node tree_build(const struct preview *preview);
void tree_free(struct node *node);
