// A pairing heap whose nodes lie in the caller's own structures, so that it needs no memory of its
// own. The root has the largest key. Adding takes constant time, and removing any node takes
// logarithmic time on average. An empty heap is a null pointer.
#pragma once

#include <stdint.h>

struct heap_node {
    uint64_t key;
    struct heap_node *child, *next;
    struct heap_node *previous; // The sibling before it, or else its parent.
};

// Both return the new root.
struct heap_node *heap_add(struct heap_node *root, struct heap_node *node, uint64_t key);
struct heap_node *heap_remove(struct heap_node *root, struct heap_node *node);

// Adds a node under one that is in the heap and has a larger key. Nodes that are added in falling
// order so form a chain, from which each is removed in constant time.
void heap_add_below(struct heap_node *above, struct heap_node *node, uint64_t key);
