// The totals of all threads by source location, and what follows from them.
#pragma once

#include <stdio.h>

#include "cli/profile/run.h"

struct row {
    enum site_kind kind;
    struct source *source;
    const char *caller; // Whose work a region does, or NULL. See callers.c.
    struct row *region; // Around it. NULL for a region, and for what is outside any.
    const char *item;
    unsigned flags;
    unsigned threads;      // The largest team; for a task or a lock, the threads that used it.
    unsigned width, cpus;  // The most threads at once, and the CPUs that they had.
    struct totals totals;  // Of the construct itself.
    uint64_t lost[LOSSES]; // With what is inside it.
    uint64_t capacity;     // The time of its threads, which `lost` is a share of.
    uint64_t most_work;    // Of one thread.
    uint64_t work, steps;  // Of a region, with what is inside it. A step ends at a barrier.
    bool is_whole_region;  // A loop or sections combined with its region, which stands for both.
    enum site_kind combined_with;
    size_t number;     // In the order of the table.
    const char *label; // Kept by row_label.
    // While the threads are added up.
    const struct thread_log *last_thread;
    uint64_t last_thread_work;
    unsigned thread_count, worksharing_count;
    struct row *ending; // Of a region: the longest construct that its join has ended.
};

enum { MAX_FINDINGS = 5, FINDING_ROWS = 3 };

struct finding {
    // What it is about, the costliest first; then NULL. A finding of the whole run may have none.
    const struct row *rows[FINDING_ROWS];
    bool has_place; // The text follows the place of the first row.
    char *problem;
    const char *remedy;
    uint64_t cost; // An estimate of the wall time at stake.
};

struct report {
    const struct run *run;
    struct row **rows; // The longest first, and each region before what is inside it.
    size_t row_count;
    uint64_t time, serial_time;
    uint64_t serial_starved; // The part of serial_time in which the thread had no CPU.
    uint64_t first_region;   // When it began, from the start of the run.
    double overlap;          // How many threads were leading regions at once, on average.
    struct totals of_kind[SITE_KINDS];
    struct finding findings[MAX_FINDINGS];
    size_t finding_count;
};

struct report report_from(struct run *run);
void run_name_callers(struct run *run);
void report_add_findings(struct report *report);

void add_totals(struct totals *sum, const struct totals *part);

// The wall time that stands for so much time of a row's threads.
uint64_t wall_time(const struct report *report, const struct row *row, uint64_t thread_time);

// The wall time in which threads were ready and had no CPU, or waited for one that had none.
uint64_t starved_time(const struct report *report);

// "parallel", "loop" and so on.
const char *row_name(const struct row *row);

// "solve > parallel_for". Rows that would read alike have numbers.
const char *row_label(const struct report *report, const struct row *row);

static inline double share_of(uint64_t part, uint64_t whole) {
    return whole ? (double)min_u64(part, whole) / (double)whole : 0;
}

static inline bool is_region(enum site_kind kind) {
    return kind == SITE_PARALLEL || kind == SITE_TEAMS;
}
static inline bool is_lock(enum site_kind kind) {
    return kind >= SITE_CRITICAL && kind <= SITE_ORDERED;
}

void write_report(FILE *out, const struct report *report, bool has_full_names);
void write_trace(FILE *out, const struct report *report);
void write_page(FILE *out, const struct report *report);
