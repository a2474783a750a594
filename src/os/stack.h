// The calling thread's stack.
#pragma once

#include <stdbool.h>

// A call that has not returned yet.
struct os_call {
    const void *return_address;
    // The stack pointer of the function that made the call. That is the canonical frame address of
    // the function that it called.
    const char *frame;
};

// Lists the calls whose frames are at or above `lowest`, the innermost first, from the unwind
// tables. It ends at a function that has none. Each call takes some tenths of a microsecond.
unsigned os_stack_calls(const void *lowest, struct os_call calls[], unsigned room);

// The addresses [low, high) of the stack that the thread was started with.
struct os_stack {
    const char *low, *high;
};

// Both are NULL when the system does not say.
struct os_stack os_stack_bounds(void);
