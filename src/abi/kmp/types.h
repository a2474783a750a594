// What most of LLVM's entry points begin with. The thread's id is not needed: thread-local storage
// finds the thread faster than a table would.
#pragma once

#include "abi/export.h"
#include "hooks/hooks.h"

struct kmp_location {
    int32_t reserved_1;
    int32_t flags;
    int32_t reserved_2;
    int32_t source_length; // LLVM's compilers set it.
    const char *source;    // ";file;function;line;column;;"
};

enum {
    KMP_ATOMIC_REDUCE = 0x10,
    KMP_BARRIER_EXPLICIT = 0x20,
    KMP_BARRIER_IMPLICIT = 0x40,
    KMP_WORK_SECTIONS = 0x400,
    KMP_WORK_DISTRIBUTE = 0x800,
};

// The severity clause.
enum { SEVERITY_WARNING = 1, SEVERITY_FATAL = 2 };

#define KMP_CALL UNUSED const struct kmp_location *location, UNUSED int32_t gtid

static inline const void *kmp_announce_source(const struct kmp_location *location,
                                              const void *caller) {
    if (unlikely(hooks_exact))
        hooks_emit(EVENT_SOURCE, caller, location ? location->source : NULL, 0);
    return caller;
}

// CALLER, for a construct that tools name by its source.
#define CALLER_WITH_SOURCE kmp_announce_source(location, CALLER)

static inline int32_t kmp_flags(const struct kmp_location *location) {
    return location ? location->flags : 0;
}
