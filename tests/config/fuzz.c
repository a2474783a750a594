// A libFuzzer target. The first byte picks a setting, and the rest is what follows its name.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/assignment.h"

static void require_sound(const struct settings *values) {
    bool sound = values->num_threads_levels <= MAX_LIST_LEVELS && values->bind_levels >= 1 &&
                 values->bind_levels <= MAX_LIST_LEVELS && values->spin_ns >= SPIN_ADAPTIVE &&
                 values->max_active_levels <= MAX_ACTIVE_LEVELS && values->schedule_chunk >= 0 &&
                 values->max_task_priority >= 0;
    for (unsigned level = 0; sound && level < values->num_threads_levels; level++)
        sound = values->num_threads[level] >= 1 && values->num_threads[level] <= MAX_THREADS;
    if (!sound) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    const struct setting *row = &setting_table[data[0] % setting_count];
    char *rest = strndup((const char *)data + 1, size - 1);
    char *entry;
    if (!rest) return 0;
    int length = asprintf(&entry, "%s%s%s", row->name, *rest == '_' ? "" : "=", rest);
    free(rest);
    if (length < 0) return 0;

    struct assignment *list = NULL;
    assignment_add(&list, entry, strlen(entry));
    assignments_check(list);
    for (int device = THE_HOST; device <= 0; device++) {
        struct settings values = assignments_resolve(list, device);
        require_sound(&values);
        if (row->type) row->type->show(row, &values, &(struct phrase){""});
    }
    assignments_free(&list);
    free(entry);
    return 0;
}
