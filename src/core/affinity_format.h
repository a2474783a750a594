// The format of OMP_AFFINITY_FORMAT, omp_display_affinity and omp_capture_affinity.
#pragma once

#include "base/compiler.h"

enum { MAX_FIELD_WIDTH = 99999999 };

// Text that need not end in a NUL, since Fortran's does not.
struct text_view {
    const char *start;
    size_t length;
};

// What the fields stand for.
struct affinity_facts {
    int team_num, num_teams, nesting_level, thread_num, num_threads, ancestor_tnum;
    int process_id;
    const char *native_thread_id, *host, *thread_affinity;
};

// Writes as much of the expansion as fits in `size` bytes, with no NUL, and returns its full
// length. A field that is unknown, or wider than MAX_FIELD_WIDTH, reads "undefined".
size_t affinity_expand(char *buffer, size_t size, struct text_view format,
                       const struct affinity_facts *facts);
