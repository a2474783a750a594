// What the rules that make findings share. docs/profiling.md lists their thresholds.
#pragma once

#include "cli/profile/words.h"

#define LEAST_SHARE_OF_RUN 0.05
#define LEAST_SHARE_LOST 0.2 // Of a construct.

// Whether the cost is worth a finding.
bool finding_matters(const struct report *report, uint64_t cost);

// Keeps the costliest.
void finding_add(struct report *report, struct finding finding);

// The rows that lose time in one way.
struct culprits {
    size_t count;
    uint64_t cost, calls;
    const struct row *rows[FINDING_ROWS]; // The costliest.
    uint64_t costs[FINDING_ROWS];
};

void culprits_add(struct culprits *culprits, const struct row *row, uint64_t cost);

// A finding about them, with no text yet.
struct finding culprits_finding(const struct culprits *culprits);

// "a.c:3, a.c:9 and b.c:4"
char *culprits_list(const struct report *report, const struct culprits *culprits);

// A program without debugging information is taken to be somebody else's, whose user can only
// change settings. `setting` is a whole sentence, and so is `change`.
const char *choose_remedy(const struct row *row, const char *setting, const char *change);

static inline bool is_crowded(const struct row *region) {
    return region->cpus && region->width > region->cpus;
}

// constructs.c: what is wrong with single constructs.
void find_in_constructs(struct report *report);

// shortage.c: why threads had no CPU.
void find_shortage(struct report *report);
// Whether something is known to have taken the CPUs away.
bool has_rivals(const struct report *report);

// granularity.c: too little work for the threads.
void find_small_regions(struct report *report);
void find_serial_time(struct report *report);
// Whether it does so little between barriers that only one thread could be faster.
bool is_tiny(const struct row *region);
// Whether its threads often lose their CPUs to others. They then sleep where they would have spun,
// so the time that waking and barriers take is the rivals' doing too.
bool is_slowed_by_rivals(const struct report *report, const struct row *region);
// The wall time that a region's folded calls would have saved on all their threads.
uint64_t folded_stake(const struct report *report, const struct row *region);
// A sentence on how many of these calls Heddle folded, after a space; empty if it folded none.
const char *describe_folding(uint64_t folded_calls, uint64_t calls);
