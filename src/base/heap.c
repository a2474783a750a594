#include "base/heap.h"

#include <stddef.h>

// Makes the lesser of two roots the first child of the other. Either may be NULL.
static struct heap_node *meld(struct heap_node *one, struct heap_node *other) {
    if (!one || !other) return one ? one : other;
    struct heap_node *parent = one->key >= other->key ? one : other;
    struct heap_node *child = parent == one ? other : one;
    child->previous = parent;
    child->next = parent->child;
    if (child->next) child->next->previous = child;
    parent->child = child;
    return parent;
}

// Melds siblings in pairs from the first to the last, and then the pairs from the last to the
// first.
static struct heap_node *meld_siblings(struct heap_node *first) {
    if (!first || !first->next) return first; // A write would take its line from other threads.
    struct heap_node *pairs = NULL, *root = NULL;
    while (first) {
        struct heap_node *second = first->next, *rest = second ? second->next : NULL;
        struct heap_node *pair = meld(first, second);
        pair->next = pairs;
        pairs = pair;
        first = rest;
    }
    for (struct heap_node *rest; pairs; pairs = rest) {
        rest = pairs->next;
        root = meld(root, pairs);
    }
    return root;
}

struct heap_node *heap_add(struct heap_node *root, struct heap_node *node, uint64_t key) {
    *node = (struct heap_node){.key = key};
    return meld(root, node);
}

void heap_add_below(struct heap_node *above, struct heap_node *node, uint64_t key) {
    *node = (struct heap_node){.key = key};
    meld(above, node);
}

struct heap_node *heap_remove(struct heap_node *root, struct heap_node *node) {
    struct heap_node *children = meld_siblings(node->child);
    if (node == root) return children;
    *(node->previous->child == node ? &node->previous->child : &node->previous->next) = node->next;
    if (node->next) node->next->previous = node->previous;
    return meld(root, children);
}
