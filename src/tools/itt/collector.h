// The collector's functions, and the names under which it hears of a program's constructs.
#pragma once

#include "base/compiler.h"

// A collector may switch a domain off at any time.
struct itt_domain {
    _Atomic int is_on;
};

struct itt_id {
    uint64_t words[3];
};

enum itt_group {
    ITT_LEGACY = 1,
    ITT_THREAD = 4,
    ITT_MARK = 8,
    ITT_SYNC = 16,
    ITT_STITCH = 1024,
    ITT_STRUCTURE = 4096
};

// clang-format off
#define ITT_CALLS(X) \
    X(ITT_LEGACY, int, thr_name_set, const char *name, int length) \
    X(ITT_THREAD, void, thread_set_name, const char *name) \
    X(ITT_MARK, int, mark_create, const char *name) \
    X(ITT_MARK, int, mark, int mark, const char *text) \
    X(ITT_MARK, int, mark_off, int mark) \
    X(ITT_SYNC, void, sync_create, const void *object, const char *type, const char *name, int is_barrier) \
    X(ITT_SYNC, void, sync_destroy, const void *object) \
    X(ITT_SYNC, void, sync_prepare, const void *object) \
    X(ITT_SYNC, void, sync_cancel, const void *object) \
    X(ITT_SYNC, void, sync_acquired, const void *object) \
    X(ITT_SYNC, void, sync_releasing, const void *object) \
    X(ITT_STITCH, void *, stack_caller_create, void) \
    X(ITT_STITCH, void, stack_caller_destroy, void *caller) \
    X(ITT_STITCH, void, stack_callee_enter, void *caller) \
    X(ITT_STITCH, void, stack_callee_leave, void *caller) \
    X(ITT_STRUCTURE, uint64_t, get_timestamp, void) \
    X(ITT_STRUCTURE, struct itt_domain *, domain_create, const char *name) \
    X(ITT_STRUCTURE, void *, string_handle_create, const char *text) \
    X(ITT_STRUCTURE, void, frame_submit_v3, struct itt_domain *, struct itt_id *, uint64_t begin, uint64_t end) \
    X(ITT_STRUCTURE, void, metadata_add, struct itt_domain *, struct itt_id, void *key, int type, size_t count, const void *data)
// clang-format on

#define DECLARE_ITT_CALL(group, result, name, ...) result (*name)(__VA_ARGS__);
// Any of them may be NULL.
extern struct itt_calls {
    ITT_CALLS(DECLARE_ITT_CALL)
} itt;

#define ITT(name, ...)                                                                             \
    do {                                                                                           \
        if (itt.name) itt.name(__VA_ARGS__);                                                       \
    } while (0)

static inline uint64_t itt_now(void) { return itt.get_timestamp ? itt.get_timestamp() : 0; }

// Warns if it cannot.
bool collector_load(const char *path);
void collector_forked(void);

// A `source` is as clang gives it: ";file;function;line;column;;".

// The frame of a region with a team of that size or, if that is 0, of the time up to a barrier.
void collector_add_frame(const char *source, unsigned team_size, uint64_t begin, uint64_t end);

enum metadata_key { METADATA_IMBALANCE, METADATA_LOOP, METADATA_SINGLE, METADATA_KEYS };

// The line and column of `source`, unless that is NULL, and then at most four figures.
void collector_add_metadata(enum metadata_key key, const char *source, const uint64_t figures[],
                            size_t count);

// Names a lock that has no event for its creation, the first time that it is given.
void collector_introduce(const void *lock, const char *type, const char *source);

// Sets a mark with that name, and returns it.
int collector_mark(const char *prefix, const char *text);
