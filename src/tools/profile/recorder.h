// A thread's record, and what it keeps to itself in order to fill it.
#pragma once

#include "os/clock.h"
#include "tools/profile/record.h"

enum { INDEX_SLOTS = 2 * MAX_SITES, MAX_HELD_LOCKS = 16 };

struct recorder {
    struct record *record;
    uint32_t span_limit;
    uint32_t region;        // The frame of the innermost region, counted from 1; 0 for none.
    uint32_t excess_frames; // Those past MAX_FRAMES. Their time goes to the last that fitted.
    bool is_worker;
    // Of the region that this thread has formed and not yet entered.
    int64_t formed_at;
    const void *formed_by;
    unsigned held_count;
    struct held_lock {
        const void *lock;
        int64_t since;
        uint32_t site;
    } held[MAX_HELD_LOCKS];
    // A hash table of the sites, by their address in this process.
    unsigned slots_used;
    struct slot {
        const void *address;
        uint16_t kind, region, site;
    } index[INDEX_SLOTS];
};

// Checks the recording at `path`, and warns if it cannot be used.
bool recorder_start(const char *path);

// The calling thread's, made on the first call. NULL if the thread cannot be recorded.
struct recorder *recorder_current(void);

// When the thread ends, and in the child of a fork: its record is complete, or is the parent's.
void recorder_drop(void);

// Whether `address` may be the program's. After a tail call a return address is the runtime's own.
bool is_program_code(const void *address);

// The site in `region` (a site, or 0), which is made if need be. `address` may be NULL.
uint32_t site_find(struct recorder *recorder, enum site_kind kind, uint32_t region,
                   const void *address);

// As site_find, but it also notices when another library has been loaded at the same address.
uint32_t site_find_afresh(struct recorder *recorder, enum site_kind kind, const void *address);

// Says that the site's address is the function `entry`, to which `caller` (may be NULL) led.
void site_set_entry(struct site *site, const void *entry, const void *caller);

// Copies `length` bytes into the record's text. Returns where, or 0 if there is no room.
uint32_t record_text(struct record *record, const char *text, size_t length);

static inline struct totals *totals_of(const struct recorder *recorder, uint32_t site) {
    return &recorder->record->sites[site].totals;
}

static inline int64_t recorder_now(const struct recorder *recorder) {
    return recorder->record->last_seen = clock_ns();
}

void append_span(const struct recorder *recorder, struct span span);

static inline void record_span(const struct recorder *recorder, struct span span) {
    if (recorder->span_limit) append_span(recorder, span);
}
