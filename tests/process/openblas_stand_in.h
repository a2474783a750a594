// A library with OpenBLAS's names and rules for threads. It aborts if a rule is broken.
#pragma once

#include <stdbool.h>

enum { STAND_IN_THREADS = 4 };

// The first two run jobs that wait for each other, and return how many ran on its own threads.
struct stand_in {
    int (*multiply)(int jobs);  // Through the hook, if one is set.
    int (*factorize)(int jobs); // Never through the hook.
    bool (*is_hooked)(void);
};
