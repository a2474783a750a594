// A thread's record, and what it keeps to itself in order to fill it.
#pragma once

#include "os/clock.h"
#include "tools/calls.h"
#include "tools/profile/record.h"

enum {
    INDEX_SLOTS = 2 * MAX_SITES,
    CHAIN_SLOTS = 1024,
    SIGHTINGS = 256,
    MAX_MODULES = 512,
    MAX_HELD_LOCKS = 16
};

// One recording, from its start in this process to its stop. It is constant, and is never freed.
struct session {
    uint32_t span_limit, cpus;
    int64_t start;
    bool began_with_process;
    char path[];
};

// What the system had counted for the thread when it last asked. See starving.c.
struct starving {
    int64_t next_look; // Until then, only a long stretch between two events makes it ask.
    int64_t looked_at, counted_at;
    int64_t run_time, ready_time, sleeps; // At `counted_at`.
    int64_t unplaced;                     // Starved time that no stretch has been charged with.
    int64_t total;
};

struct recorder {
    const struct session *session;
    struct record *record;
    uint32_t span_limit;
    uint32_t site_count, text_size, depth, span_count; // The record has copies of these.
    uint32_t region;        // The frame of the innermost region; 0 for none.
    uint32_t excess_frames; // Those past MAX_FRAMES. Their time goes to the last that fitted.
    int64_t began_at;       // Its latest region.
    struct starving starving;
    // Of its last barrier: how long it was starved there, and how long it waited for no known
    // reason.
    int64_t late, unexplained;
    uint32_t unexplained_site;
    unsigned held_count;
    struct held_lock {
        const void *lock;
        int64_t since, starved; // The second is the thread's total at that time.
        uint32_t site;
    } held[MAX_HELD_LOCKS];
    unsigned module_count;
    uint32_t modules[MAX_MODULES]; // Where their names are in the text.
    // A hash table of the sites, by their address in this process.
    unsigned slots_used;
    struct slot {
        const void *address;
        uint64_t chain; // A hash of a region's callers; otherwise 0.
        uint16_t kind, region, site;
    } index[INDEX_SLOTS];
    // The chains of callers that it has let have sites of their own, as a set of their hashes.
    unsigned chain_count;
    uint64_t chains[CHAIN_SLOTS];
    // The chain that it last found from a frame of its stack, and where each call was kept.
    struct sighting {
        const void *frame;
        struct chain chain;
        const void *const *slots[PROFILED_CALLERS];
    } sightings[SIGHTINGS];
    struct call_cache calls;
};

// Threads record into the file at `path` from now on. Returns 0 or an errno value. The caller sees
// to it that no two of these calls overlap.
int recorder_start(const char *path, bool with_process);
void recorder_stop(void);

// The calling thread's, made on the first call. NULL if the thread cannot be recorded.
struct recorder *recorder_current(void);

// When the thread ends, and in the child of a fork: its record is complete, or is the parent's.
void recorder_drop(void);

// Whether `address` may be the program's. After a tail call a return address is the runtime's own.
bool is_program_code(const void *address);

// The site in `region` (a site, or 0), which is made if need be. `address` may be NULL.
uint32_t site_find(struct recorder *recorder, enum site_kind kind, uint32_t region,
                   const void *address);

// The site of a region. With `afresh`, it notices another library at the same address.
uint32_t site_find_region(struct recorder *recorder, enum site_kind kind, const void *address,
                          const struct chain *chain, bool afresh);

// The calls that have led to the region that the thread is forming, until its next.
const struct chain *chain_find(struct recorder *recorder, const void *caller);

// Says which call made a task. `caller` may be NULL.
void site_set_caller(struct recorder *recorder, struct site *site, const void *caller);

// Copies `length` bytes into the record's text. Returns where, or 0 if there is no room.
uint32_t record_text(struct recorder *recorder, const char *text, size_t length);

static inline struct site *site_at(const struct recorder *recorder, uint32_t site) {
    return &recorder->record->sites[site % MAX_SITES];
}

static inline struct totals *totals_of(const struct recorder *recorder, uint32_t site) {
    return &site_at(recorder, site)->totals;
}

// Takes the system's counts as they stand. Returns how long the thread has been starved in its
// life.
int64_t starving_begin(struct recorder *recorder, int64_t now);

// Charges the thread's top frame with the time that it was starved between `since` and `now`.
void starving_look(struct recorder *recorder, int64_t since, int64_t now);

// A stretch of this length may hold a wait for a CPU that matters by itself.
enum { LONG_STRETCH = 250 * MICROSECOND };

// Reads the clock, and ends a stretch of the thread's time that began at `since`.
static inline int64_t recorder_now_since(struct recorder *recorder, int64_t since) {
    int64_t now = clock_ns();
    if (unlikely(now >= recorder->starving.next_look || now - since >= LONG_STRETCH))
        starving_look(recorder, since, now);
    return recorder->record->last_seen = now;
}

static inline int64_t recorder_now(struct recorder *recorder) {
    return recorder_now_since(recorder, recorder->record->last_seen);
}

void append_span(struct recorder *recorder, struct span span);

static inline void record_span(struct recorder *recorder, struct span span) {
    if (recorder->span_limit) append_span(recorder, span);
}
