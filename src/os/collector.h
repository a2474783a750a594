// Loads a collector for ITT, the interface through which Intel's VTune hears of a program.
#pragma once

// One function that the collector may have. The layout is ITT's.
struct os_collector_call {
    const char *name; // NULL ends a table.
    void **function;  // It is set if the collector has the function, and is otherwise NULL.
    void *unused[2];
    int groups; // ITT's mask of the groups that the function is in.
};

// Returns NULL, or the reason why there is no collector. The table must last for good. It takes the
// loader's lock.
const char *os_collector_load(const char *path, struct os_collector_call calls[]);
