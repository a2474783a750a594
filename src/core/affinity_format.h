// The format of OMP_AFFINITY_FORMAT, omp_display_affinity and omp_capture_affinity.
#pragma once

#include <stdio.h>

#include "base/compiler.h"

enum { MAX_FIELD_WIDTH = 4096 };

// Text that need not end in a NUL, since Fortran's does not.
struct text_view {
    const char *start;
    size_t length;
};

// What the fields stand for.
struct affinity_facts {
    int team_num, num_teams, nesting_level, thread_num, num_threads, ancestor_tnum;
    int process_id, native_thread_id;
    const char *host, *thread_affinity;
};

// Writes as much of the expansion as fits in `size` bytes, with no NUL, and returns its full
// length. A field that is unknown, or wider than MAX_FIELD_WIDTH, reads "undefined".
size_t affinity_expand(char *buffer, size_t size, struct text_view format,
                       const struct affinity_facts *facts);

// The rest is in affinity_display.c. An empty `format` means affinity-format-var.

void affinity_set_format(struct text_view format);

// These fill `buffer` and return a length as affinity_expand does.
size_t affinity_get_format(char *buffer, size_t size);
size_t affinity_capture(char *buffer, size_t size, struct text_view format);

void affinity_display(FILE *stream, struct text_view format);

// OMP_DISPLAY_AFFINITY. Every thread of a region displays its line, unless the team is just like
// the one for which its primary thread last did. That thread plans before the launch.
struct team;
struct thread;
void affinity_plan_display(const struct thread *primary, struct team *team, FILE *stream);
void affinity_display_if_changed(struct thread *self);
