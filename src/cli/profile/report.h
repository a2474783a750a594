// The totals of all threads by source location, and what follows from them.
#pragma once

#include <stdio.h>

#include "cli/profile/run.h"

struct row {
    enum site_kind kind;
    struct source *source;
    struct row *region; // Around it. NULL for a region, and for what is outside any.
    const char *item;
    unsigned flags;
    unsigned threads;      // The largest team; for a task or a lock, the threads that used it.
    unsigned width, cpus;  // The most threads at once, and the CPUs that they had.
    struct totals totals;  // Of the construct itself.
    uint64_t lost[LOSSES]; // With what is inside it.
    uint64_t capacity;     // The time of its threads, which `lost` is a share of.
    uint64_t most_work;    // Of one thread.
    bool is_whole_region;  // A loop or sections combined with its region, which stands for both.
    enum site_kind combined_with;
    size_t number; // In the order of the table.
    // While the threads are added up.
    const struct thread_log *last_thread;
    uint64_t last_thread_work;
    unsigned thread_count, worksharing_count;
};

struct finding {
    const struct row *row;
    char *problem;
    const char *remedy;
    uint64_t cost; // An estimate of the wall time, for ranking.
};

enum { MAX_FINDINGS = 5 };

struct report {
    const struct run *run;
    struct row **rows; // The longest first, and each region before what is inside it.
    size_t row_count;
    uint64_t time, serial_time;
    struct totals of_kind[SITE_KINDS];
    struct finding findings[MAX_FINDINGS];
    size_t finding_count;
};

struct report report_from(struct run *run);
void report_add_findings(struct report *report);

// "parallel", "loop" and so on.
const char *row_name(const struct row *row);

static inline double share_of(uint64_t part, uint64_t whole) {
    return whole ? (double)min_u64(part, whole) / (double)whole : 0;
}

static inline bool is_region(enum site_kind kind) {
    return kind == SITE_PARALLEL || kind == SITE_TEAMS;
}
static inline bool is_lock(enum site_kind kind) {
    return kind >= SITE_CRITICAL && kind <= SITE_ORDERED;
}

void write_report(FILE *out, const struct report *report);
void write_trace(FILE *out, const struct report *report);
void write_page(FILE *out, const struct report *report);
