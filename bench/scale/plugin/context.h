// QEMU gives each thread of the program a kernel thread. The model runs one of them at a time, and
// changes between them millions of times a second, so it moves them all onto the first kernel
// thread. A context is the stack, registers and thread-local storage of one of QEMU's threads.
#pragma once

#include <stdatomic.h>

struct context {
    _Atomic(void *) stack; // Where it stopped. It is null until the context has first been saved.
};

// Saves the caller in `from` and continues `to`.
void context_switch(struct context *from, struct context *to);

// Saves the caller and ends its kernel thread. It returns when another switches to `self`.
void context_surrender(struct context *self);
