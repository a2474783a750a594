// glibc has no call that adds a name, so this reaches into the part of a link map that follows the
// public fields. It has had this form since glibc 2.4. If it ever looks different, nothing is
// changed, and a library with an unusual name is loaded although Heddle serves its callers.
#include "cli/loader/aliases.h"

#include <stdlib.h>
#include <string.h>

#include "base/atomic.h"

struct name {
    const char *text;
    _Atomic(struct name *) next; // The loader adds only at the end, and we only after the first.
    int is_permanent;
};

struct whole_link_map {
    struct link_map public_part;
    const struct link_map *self;
    long name_space;
    struct name *names;
};

static struct name *names_of(const struct link_map *library) {
    const struct whole_link_map *whole = (const void *)library;
    return whole->self == library && whole->name_space == 0 ? whole->names : NULL;
}

bool alias_exists(const struct link_map *library, const char *name) {
    for (struct name *each = names_of(library); each; each = load_acquire(&each->next))
        if (strcmp(each->text, name) == 0) return true;
    return false;
}

void alias_add(struct link_map *library, const char *name) {
    struct name *first = names_of(library);
    if (!first || alias_exists(library, name)) return;
    size_t size = strlen(name) + 1;
    struct name *added = malloc(sizeof *added + size);
    if (!added) return;
    added->text = memcpy(added + 1, name, size);
    added->is_permanent = true;
    struct name *rest = load_acquire(&first->next);
    do store_relaxed(&added->next, rest);
    while (!cas_acq_rel(&first->next, &rest, added));
}
