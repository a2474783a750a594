// Reports of a thread's affinity. An empty `format` means affinity-format-var.
#pragma once

#include <stdio.h>

#include "core/affinity_format.h"

// Programs and scripts read these reports, so each has its own runtime's default format, thread
// identifier, list of CPUs and stream.
enum affinity_dialect { AFFINITY_GNU, AFFINITY_LLVM };

void affinity_set_format(struct text_view format);

// These fill `buffer` and return a length as affinity_expand does.
size_t affinity_get_format(enum affinity_dialect dialect, char *buffer, size_t size);
size_t affinity_capture(enum affinity_dialect dialect, char *buffer, size_t size,
                        struct text_view format);

void affinity_display(enum affinity_dialect dialect, struct text_view format);

// OMP_DISPLAY_AFFINITY. Every thread of a region displays its line, unless the team is just like
// the one for which its primary thread last did. That thread plans before the launch.
struct team;
struct thread;
void affinity_plan_display(const struct thread *primary, struct team *team, FILE *stream);
void affinity_display_if_changed(struct thread *self);
