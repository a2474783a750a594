// Where the threads of a program would go under the present environment, and the ways to show it.
#pragma once

#include <stdio.h>

#include "topo/layout.h"

// A thread of a region, named by its number in each team from the outermost in, as "1.0".
struct preview_thread {
    char *name;
    struct placement placement;
    const struct cpu_mask *cpus;
};

struct preview_threads {
    struct preview_thread *threads;
    unsigned count;
};

struct preview {
    const struct layout *layout;
    const char *policy; // NULL when threads are not bound.
    struct preview_threads outer;
    struct preview_threads nested; // The innermost ones, when OMP_NUM_THREADS is a list.
};

struct preview preview_build(void);

// "2 threads on 8 places from OMP_PLACES, policy spread". The caller owns the result.
char *preview_summary(const struct preview *preview);

void write_text(FILE *out, const struct preview *preview);
void write_json(FILE *out, const struct preview *preview);
void write_svg(FILE *out, const struct preview *preview);
