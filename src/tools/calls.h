// Tells a listener which calls led to its event, in a few nanoseconds for each.
//
// The unwind tables say how large a function's frame is at a call, but they take microseconds to
// read. So each thread remembers the sizes, and steps from one return address to the next. A frame
// whose size is seen to vary, as alloca or a wide alignment makes it, cannot be stepped over.
#pragma once

#include "base/compiler.h"
#include "os/stack.h"

enum { MAX_CALLS = 24, CALL_STEPS = 2048 };

// One thread's memory of frames. It starts zeroed, and is best given pages of its own.
struct call_cache {
    struct os_stack stack;
    bool knows_stack;
    unsigned used;
    struct call_step {
        uint64_t key;  // Of a return address, and of the place where the program called.
        uint32_t size; // Of the frame that it returns to; or one of the marks in calls.c.
        uint32_t slot; // How far below the top of that frame the next return address is kept.
    } steps[CALL_STEPS];
};

struct call_query {
    const void *caller;     // The event's; it may be NULL.
    const void *top;        // Frames at or above it are not wanted. NULL if all are.
    unsigned program_calls; // It stops after so many calls that were not made by the runtime.
    bool is_thorough;       // It reads the tables every time, sooner than stop at a varying frame.
};

// Lists the calls that led to this one, and this one first. Returns their number.
unsigned calls_find(struct call_cache *cache, const struct call_query *query,
                    struct os_call calls[MAX_CALLS]);

// Where the return address of `call` is kept, given the call before it in such a list. NULL if it
// is not on the thread's own stack.
const void *const *calls_find_slot(const struct call_cache *cache, struct os_call inner,
                                   struct os_call call);
