// Picks the few rows that are worth a change to the program, and says which change.
// docs/profiling.md lists the thresholds.
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/profile/words.h"
#include "os/clock.h"

enum {
    LEAST_COST = 5 * MILLISECOND,
    MANY_CALLS = 1000,
    TASK_OVERHEAD = 250, // About what it costs to make and run one, in nanoseconds.
    LEAST_REPEATS = 4,
    LEAST_REPEATED_BYTES = 4096, // In one copy.
};
static const double LEAST_SHARE_OF_RUN = 0.05, LEAST_SHARE_LOST = 0.2, MOST_CALLS = 0.8;
static const double LEAST_SHARE_HELD = 0.8;

// Each rule returns a finding with no problem if it has nothing to say of the row.
static const struct finding NOTHING;

static bool matters(const struct report *report, uint64_t cost) {
    return cost >= LEAST_COST && share_of(cost, report->time) >= LEAST_SHARE_OF_RUN;
}

static const struct row *region_of(const struct row *row) { return row->region ?: row; }

static bool is_crowded(const struct row *region) { return region->width > region->cpus; }

static bool ends_in_barrier(enum site_kind kind) { return kind <= SITE_BARRIER; }

static double share_below(const struct totals *totals, unsigned size_classes) {
    uint64_t small = 0;
    for (unsigned i = 0; i < size_classes; i++) small += totals->sizes[i];
    return share_of(small, totals->calls);
}

static struct finding small_tasks(const struct report *report, const struct row *row) {
    const struct totals *totals = &row->totals;
    uint64_t cost = totals->calls * TASK_OVERHEAD / row->threads;
    if (row->kind != SITE_TASK || totals->calls < MANY_CALLS ||
        share_below(totals, 1) < MOST_CALLS ||
        share_of(cost, report->time) < LEAST_SHARE_OF_RUN / 2)
        return NOTHING;
    return (struct finding){
        row,
        format_text("These tasks are too small: %s of %s ran for less than a microsecond, so "
                    "making them costs about as much as they do.",
                    as_percent(share_below(totals, 1)).text, as_count(totals->calls).text),
        "Give each task 10 microseconds of work or more: in a recursion, call the function "
        "directly below a cutoff; in a taskloop, raise the grainsize.",
        cost};
}

static bool has_small_tasks(const struct report *report, const struct row *region) {
    for (size_t i = region->number + 1; i < report->row_count; i++) {
        if (report->rows[i]->region != region) break;
        char *problem = small_tasks(report, report->rows[i]).problem;
        bool found = problem;
        free(problem);
        if (found) return true;
    }
    return false;
}

static const char *remedy_for_imbalance(const struct row *row, bool is_steady) {
    const struct totals *totals = &row->totals;
    if (row->flags & SITE_HAS_TASKS && row->kind != SITE_LOOP)
        return "Threads ran out of tasks: split the largest, make them sooner, or remove "
               "dependences and taskwaits that hold the others back.";
    if (row->kind == SITE_SINGLE)
        return "One thread works here while the others wait: share the work out, or add nowait "
               "if they do not need its result yet.";
    if (row->kind == SITE_SECTIONS) return "Split the longest section, or use tasks.";
    if (row->kind == SITE_LOOP && totals->iterations < totals->calls * row->threads)
        return "It has fewer iterations than threads: collapse it with the loop inside it, or "
               "share that one out instead.";
    if (row->flags & SITE_IS_DYNAMIC)
        return "Its last chunks are too long: use a smaller chunk size, or put the longest "
               "iterations first.";
    if (!is_steady)
        return "The slowest thread changes from call to call, as it also does on a busy machine. "
               "If the machine was idle, give the loop schedule(dynamic).";
    return row->kind == SITE_LOOP
               ? "Its iterations differ in cost: use schedule(dynamic) or schedule(guided)."
               : "If it is a loop whose iterations differ in cost, use schedule(dynamic) or "
                 "schedule(guided); otherwise share the work out more evenly.";
}

// A thread that loses its CPU looks as if it had more work, so where that is likely more is asked.
static struct finding imbalance(const struct report *report, const struct row *row) {
    if (!ends_in_barrier(row->kind) || row->threads < 2) return NOTHING;
    uint64_t lost = row->totals.lost[LOSS_IMBALANCE], cost = lost / row->threads;
    double share = share_of(lost, row->capacity);
    double excess = (double)row->most_work * row->thread_count / (double)(row->totals.work + 1);
    bool is_steady = excess >= 1.15, has_tasks = row->flags & SITE_HAS_TASKS;
    bool is_doubtful = !is_steady || has_tasks || is_crowded(region_of(row));
    if (share < (is_doubtful ? 1.5 : 1) * LEAST_SHARE_LOST || !matters(report, cost) ||
        (has_tasks && (is_crowded(region_of(row)) || has_small_tasks(report, region_of(row)))))
        return NOTHING;
    const char *what = row->kind == SITE_LOOP      ? "This loop"
                       : row->kind == SITE_BARRIER ? "The work before this barrier"
                       : is_region(row->kind)      ? "This region"
                                                   : "This construct";
    return (struct finding){
        row,
        format_text("%s is unbalanced: its %u threads spend %s of their time waiting for the "
                    "slowest, which costs about %s.",
                    what, row->threads, as_percent(share).text, as_time(cost).text),
        remedy_for_imbalance(row, is_steady), cost};
}

static struct finding hot_lock(const struct report *report, const struct row *row) {
    if (!is_lock(row->kind)) return NOTHING;
    const struct row *region = region_of(row);
    uint64_t waited = row->totals.lost[LOSS_LOCKS], cost = waited / region->threads;
    bool is_hot = share_of(waited, region->capacity) >= LEAST_SHARE_LOST / 2;
    // Threads that share a CPU seldom meet at a critical section, however much it holds them back.
    uint64_t held = row->totals.thread_time - waited - row->totals.lost[LOSS_RUNTIME];
    if (row->kind == SITE_CRITICAL && row->region && row->threads > 1 &&
        share_of(held, region->totals.time) >= LEAST_SHARE_HELD) {
        is_hot = true;
        cost = max_u64(cost, held - held / row->threads);
    }
    if (!is_hot || !matters(report, cost)) return NOTHING;
    static const struct {
        const char *what, *remedy;
    } advice[SITE_KINDS] = {
        [SITE_CRITICAL] = {"critical section",
                           "Move work out of it, or use a reduction or an atomic. Give unrelated "
                           "critical sections different names."},
        [SITE_LOCK] = {"lock", "Hold it for less of the work, or split the data among several "
                               "locks, or let each thread fill a copy of its own."},
        [SITE_ATOMIC] = {"atomic update",
                         "The processor cannot do it, so it takes a lock that the whole program "
                         "shares: use a reduction, or a narrower type."},
        [SITE_ORDERED] = {"ordered section",
                          "Move work out of it and use schedule(static, 1) or schedule(dynamic), "
                          "or keep the results and put them in order afterwards."},
    };
    return (struct finding){
        row,
        format_text(
            "This %s is hot: in %s calls threads held it for %s and waited %s for it, which "
            "costs about %s.",
            advice[row->kind].what, as_count(row->totals.calls).text, as_time(held).text,
            as_time(waited).text, as_time(cost).text),
        advice[row->kind].remedy, cost};
}

// The sizes are those of the work between barriers, so a combined loop has its region's.
static struct finding small_work(const struct report *report, const struct row *row) {
    const struct totals *totals = &row->totals;
    bool is_forked = is_region(row->kind) || row->is_whole_region;
    const struct row *payer = is_forked ? region_of(row) : row;
    if (!ends_in_barrier(row->kind) || row->threads < 2 || totals->calls < MANY_CALLS ||
        row->flags & SITE_HAS_TASKS || share_below(totals, 2) < MOST_CALLS)
        return NOTHING;
    uint64_t lost = payer->lost[LOSS_BARRIERS] + payer->lost[LOSS_RUNTIME];
    uint64_t cost = lost / row->threads;
    // A region that ends just after a barrier of its own has a last stretch with no work.
    bool has_work_inside = is_region(row->kind) && totals->thread_time - totals->work > 2 * lost;
    if (has_work_inside || share_of(lost, payer->capacity) < LEAST_SHARE_LOST ||
        share_of(cost, report->time) < LEAST_SHARE_OF_RUN)
        return NOTHING;
    return (struct finding){
        payer,
        format_text("%s too small: most of its %s calls give a thread less than 10 microseconds "
                    "of work, and %s of the time goes to %s.",
                    is_forked ? "This region is" : "The work before this barrier is",
                    as_count(totals->calls).text, as_percent(share_of(lost, payer->capacity)).text,
                    is_forked ? "starting and joining the team" : "the barrier"),
        is_forked ? "Make an outer loop parallel instead, or run small cases on one thread with "
                    "an if clause."
                  : "Merge neighbouring loops, or add nowait where what follows does not need the "
                    "result.",
        cost};
}

// It is said once, of the longest region, since one setting usually cures them all.
static struct finding crowding(const struct report *report, const struct row *row) {
    if (!is_region(row->kind) || !is_crowded(row)) return NOTHING;
    uint64_t crowded_time = 0;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *other = report->rows[i];
        if (!is_region(other->kind) || !is_crowded(other)) continue;
        if (i < row->number) return NOTHING;
        crowded_time += other->totals.time;
    }
    if (share_of(crowded_time, report->time - report->serial_time) < LEAST_SHARE_LOST / 2)
        return NOTHING;
    bool is_nested = row->width > row->threads;
    return (struct finding){
        row,
        format_text("There are more threads than CPUs: %u threads%s take turns on %u CPU%s, and "
                    "every barrier waits for those that are not running.",
                    row->width, is_nested ? " of nested teams" : "", row->cpus,
                    row->cpus == 1 ? "" : "s"),
        is_nested ? "Set OMP_MAX_ACTIVE_LEVELS=1, or choose team sizes whose product fits the CPUs."
                  : "Lower OMP_NUM_THREADS or the num_threads clause, or leave both out.",
        crowded_time};
}

static struct finding repeated_copy(const struct report *report, const struct row *row) {
    const struct totals *totals = &row->totals;
    if (totals->repeats < LEAST_REPEATS ||
        totals->repeated_bytes / totals->repeats < LEAST_REPEATED_BYTES ||
        share_of(totals->repeated_bytes, report->of_kind[SITE_COPY_IN].bytes) < LEAST_SHARE_OF_RUN)
        return NOTHING;
    return (struct finding){
        row,
        format_text("The same array%s%s%s is copied to the GPU again and again: %s transfers, of "
                    "%s in all, sent data that the GPU had had before.",
                    *row->item ? ", " : "", row->item, *row->item ? "," : "",
                    as_count(totals->repeats).text, as_bytes(totals->repeated_bytes).text),
        "Keep it there: map it once with `target data` or `target enter data` outside the loop, "
        "and use `target update` only for what changes.",
        totals->repeated_time};
}

static void keep_if_costly(struct report *report, struct finding finding) {
    struct finding *findings = report->findings;
    size_t at = 0;
    for (size_t i = 0; i < report->finding_count; i++) {
        if (findings[i].row == finding.row && findings[i].remedy == finding.remedy) return;
        at += findings[i].cost >= finding.cost;
    }
    if (at == MAX_FINDINGS) return;
    report->finding_count = min_u64(report->finding_count + 1, MAX_FINDINGS);
    memmove(&findings[at + 1], &findings[at], (report->finding_count - 1 - at) * sizeof finding);
    findings[at] = finding;
}

void report_add_findings(struct report *report) {
    static struct finding (*const rules[])(const struct report *, const struct row *) = {
        imbalance, hot_lock, small_work, small_tasks, crowding, repeated_copy};
    for (size_t i = 0; i < report->row_count; i++) {
        for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
            struct finding finding = rules[rule](report, report->rows[i]);
            if (finding.problem) keep_if_costly(report, finding);
        }
    }
}
