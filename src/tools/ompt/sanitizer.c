#include "tools/ompt/sanitizer.h"

#include "os/library.h"

static void (*acquire)(const void *address), (*release)(const void *address);
static void (*allow_races)(const char *file, int line, const void *address, size_t size,
                           const char *description);

// Weak references would cost every program three searches as it loads.
void sanitizer_find(void) {
    acquire = os_symbol_first("__tsan_acquire");
    release = os_symbol_first("__tsan_release");
    allow_races = os_symbol_first("AnnotateBenignRaceSized");
}

void sanitizer_acquire(const void *address) {
    if (acquire) acquire(address);
}

void sanitizer_release(const void *address) {
    if (release) release(address);
}

void sanitizer_ignore(const void *address, size_t size) {
    if (allow_races) allow_races("heddle", 0, address, size, "the memory of tasks");
}

const void *sanitizer_point(const void *team, const uint64_t iteration[], unsigned rank) {
    enum { POINTS = 4093, SPREAD = 61 };
    static char points[POINTS];
    uint64_t hash = (uintptr_t)team;
    for (unsigned i = 0; i < rank; i++) hash = hash * SPREAD + iteration[i];
    return &points[hash % POINTS];
}
