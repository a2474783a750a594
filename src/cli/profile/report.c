// Adds up the threads' sites. Those of one kind, line and region make one row, even where the
// compiler copied their code or several processes ran it.
#include "cli/profile/report.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"

void add_totals(struct totals *sum, const struct totals *part) {
    uint64_t *to = (uint64_t *)sum;
    const uint64_t *from = (const uint64_t *)part;
    for (size_t i = 0; i < sizeof *sum / sizeof *to; i++) to[i] += from[i];
}

static int compare_keys(const void *one, const void *other) {
    const struct row *a = one, *b = other;
    if (a->kind != b->kind) return (int)a->kind - (int)b->kind;
    if (a->region != b->region) return a->region < b->region ? -1 : 1;
    return strcmp(a->source->identity, b->source->identity)
               ?: strcmp(a->caller ?: "", b->caller ?: "");
}

static struct row *row_for(struct report *report, void **index, struct row key) {
    struct row **known = tfind(&key, index, compare_keys);
    if (known) return *known;
    struct row *row = allocate_zeroed(1, sizeof *row, "the report");
    *row = key;
    if (key.region && key.kind <= SITE_BARRIER) key.region->worksharing_count++;
    if (!tsearch(row, index, compare_keys)) fatal("out of memory for the report");
    report->rows = reallocate(report->rows, report->row_count + 1, sizeof(void *), "the report");
    return report->rows[report->row_count++] = row;
}

static void add_site(struct row *row, const struct thread_log *thread,
                     const struct thread_site *met) {
    const struct site *site = &met->site;
    add_totals(&row->totals, &site->totals);
    row->flags |= site->flags;
    row->threads = max_u64(row->threads, site->team_size);
    if (*met->item) row->item = met->item;
    if (site->width > row->width) {
        row->width = site->width;
        row->cpus = thread->cpus;
    }
    if (row->last_thread != thread && site->totals.thread_time) {
        row->last_thread = thread;
        row->last_thread_work = 0;
        row->thread_count++;
    }
    row->last_thread_work += site->totals.work;
    row->most_work = max_u64(row->most_work, row->last_thread_work);
}

// GCC begins a combined loop in the runtime, and names the region's function as its place.
static struct source *source_of(const struct thread_site *met, const struct thread_site *region) {
    bool is_combined = met->site.place.address == region->site.place.address &&
                       met->site.place.module == region->site.place.module && met->site.region;
    return is_combined ? region->source : met->source;
}

static void add_thread(struct report *report, void **index, struct thread_log *thread) {
    for (size_t i = 0; i < thread->site_count; i++) {
        struct thread_site *met = &thread->sites[i];
        const struct thread_site *region = &thread->sites[met->site.region];
        const struct totals *totals = &met->site.totals;
        if (met->site.kind == SITE_IGNORED ||
            !(totals->calls | totals->thread_time | totals->steals | totals->work))
            continue;
        struct source *source = source_of(met, region);
        source_resolve(source);
        struct row key = {
            .kind = met->site.kind, .source = source, .caller = met->caller, .item = ""};
        if (region->row && is_region(region->row->kind) && !is_region(key.kind))
            key.region = region->row;
        met->row = row_for(report, index, key);
        add_site(met->row, thread, met);
        add_totals(&report->of_kind[key.kind], totals);
    }
}

// Moves up to `most` of a time to a loss.
static void explain(uint64_t *time, uint64_t most, uint64_t *loss) {
    uint64_t part = min_u64(*time, most);
    *time -= part;
    *loss += part;
}

static uint64_t excess(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }

// What the workers did not see of their region is their wait at its join. The time of a folded
// region that no member's work accounts for went to switching between them.
static void complete_region(struct row *region) {
    struct totals *totals = &region->totals;
    struct row *ending = region->ending ?: region;
    uint64_t *lost = ending->totals.lost, wait = excess(totals->team_time, totals->thread_time);
    totals->thread_time += wait;
    if (ending != region) ending->totals.thread_time += wait;
    bool has_tasks = ending->flags & SITE_HAS_TASKS;
    if (!has_tasks)
        explain(&wait, excess(totals->longest_work_at_join, totals->work_at_join),
                &lost[LOSS_IMBALANCE]);
    explain(&wait, totals->held_up, &lost[LOSS_NO_CPU]);
    lost[has_tasks ? LOSS_IMBALANCE : LOSS_BARRIERS] += wait;
    totals->lost[LOSS_RUNTIME] +=
        excess(totals->folded_team_time, totals->folded_work + totals->folded_starved);
}

// Each other thread may have been waiting while the holder was starved.
static void complete_lock(struct row *lock) {
    uint64_t *lost = lock->totals.lost, others = excess(lock->thread_count, 1);
    explain(&lost[LOSS_LOCKS], lock->totals.held_up * others, &lost[LOSS_NO_CPU]);
}

static void note_ending(struct row *row) {
    struct row *region = row->region ?: row;
    if (row->flags & SITE_ENDS_REGION && row != region &&
        (!region->ending || row->totals.time > region->ending->totals.time))
        region->ending = row;
}

static void complete_row(struct row *row) {
    struct row *region = row->region;
    if (is_lock(row->kind)) complete_lock(row);
    row->capacity = row->totals.thread_time;
    for (unsigned loss = 0; loss < LOSSES; loss++) {
        row->lost[loss] += row->totals.lost[loss];
        if (region) region->lost[loss] += row->totals.lost[loss];
    }
    if (row->kind <= SITE_BARRIER) {
        (region ?: row)->work += row->totals.work;
        for (unsigned i = 0; i < SIZE_CLASSES; i++) (region ?: row)->steps += row->totals.sizes[i];
    }
    if (!row->threads) row->threads = max_u64(row->thread_count, 1);
    if (!region) return;
    row->threads = min_u64(row->threads, max_u64(region->threads, 1));
    if ((row->kind == SITE_LOOP || row->kind == SITE_SECTIONS) && region->worksharing_count == 1 &&
        strcmp(row->source->identity, region->source->identity) == 0) {
        row->is_whole_region = true;
        region->combined_with = row->kind;
    }
}

static int compare_times(const struct row *a, const struct row *b) {
    if (a->totals.time != b->totals.time) return a->totals.time > b->totals.time ? -1 : 1;
    return compare_keys(a, b);
}

static int compare_for_table(const void *one, const void *other) {
    const struct row *a = *(struct row *const *)one, *b = *(struct row *const *)other;
    const struct row *a_group = a->region ? a->region : a, *b_group = b->region ? b->region : b;
    if (a_group != b_group) return compare_times(a_group, b_group);
    if (!a->region || !b->region) return !!a->region - !!b->region;
    return compare_times(a, b);
}

static int compare_first_regions(const void *one, const void *other) {
    const struct thread_log *a = one, *b = other;
    return (a->parallel_begin > b->parallel_begin) - (a->parallel_begin < b->parallel_begin);
}

// Of threads that began regions during the same stretch of time, the busiest stands for all.
static uint64_t parallel_time(const struct run *run) {
    struct thread_log *threads = reallocate(NULL, run->thread_count + 1, sizeof *threads, "a sort");
    memcpy(threads, run->threads, run->thread_count * sizeof *threads);
    qsort(threads, run->thread_count, sizeof *threads, compare_first_regions);
    uint64_t sum = 0, busiest = 0;
    int64_t stretch_end = 0;
    for (const struct thread_log *thread = threads; thread < threads + run->thread_count;
         thread++) {
        if (thread->parallel_begin >= stretch_end) {
            sum += busiest;
            busiest = 0;
        }
        busiest = max_u64(busiest, thread->parallel_time);
        stretch_end = (int64_t)max_u64(stretch_end, thread->parallel_end);
    }
    free(threads);
    return sum + busiest;
}

// The thread with the longest regions stands for all, and for the time after its last region.
static void measure_serial_time(struct report *report) {
    const struct run *run = report->run;
    const struct thread_log *leader = run->threads;
    uint64_t parallel = min_u64(parallel_time(run), report->time), led = 0;
    report->serial_time = report->first_region = report->time - parallel;
    for (const struct thread_log *log = leader; log < run->threads + run->thread_count; log++) {
        led += log->parallel_time;
        if (log->parallel_time > leader->parallel_time) leader = log;
        if (log->parallel_begin)
            report->first_region = min_u64(report->first_region, log->parallel_begin - run->start);
    }
    report->overlap = parallel && led > parallel ? (double)led / (double)parallel : 1;
    if (run->thread_count)
        report->serial_starved = (uint64_t)((double)report->serial_time *
                                            share_of(leader->serial_starved, leader->serial_seen));
}

struct report report_from(struct run *run) {
    struct report report = {.run = run, .time = run->end - run->start};
    measure_serial_time(&report);
    run_name_callers(run);
    void *index = NULL;
    for (size_t i = 0; i < run->thread_count; i++) add_thread(&report, &index, &run->threads[i]);
    if (!report.rows) return report;
    for (size_t i = 0; i < report.row_count; i++) note_ending(report.rows[i]);
    for (size_t i = 0; i < report.row_count; i++)
        if (is_region(report.rows[i]->kind)) complete_region(report.rows[i]);
    for (size_t i = 0; i < report.row_count; i++) complete_row(report.rows[i]);
    qsort(report.rows, report.row_count, sizeof(void *), compare_for_table);
    for (size_t i = 0; i < report.row_count; i++) report.rows[i]->number = i;
    report_add_findings(&report);
    return report;
}

// The teams of a nested region run side by side, and so may those of several threads or processes.
uint64_t wall_time(const struct report *report, const struct row *row, uint64_t thread_time) {
    const struct row *region = row->region ?: row;
    if (!is_region(region->kind)) return thread_time / row->threads;
    double teams = region->width > region->threads ? (double)region->width / region->threads : 1;
    return (uint64_t)(share_of(thread_time, region->capacity) * (double)region->totals.time /
                      teams / report->overlap);
}

uint64_t starved_time(const struct report *report) {
    uint64_t time = 0;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        if (is_region(row->kind)) time += wall_time(report, row, row->lost[LOSS_NO_CPU]);
    }
    return report->serial_starved + min_u64(time, report->time - report->serial_time);
}

static bool reads_alike(const struct row *a, const struct row *b) {
    return a->kind == b->kind && a->region == b->region &&
           strcmp(a->source->module, b->source->module) == 0 &&
           strcmp(a->caller ?: "", b->caller ?: "") == 0 &&
           strcmp(source_name(a->source)->function, source_name(b->source)->function) == 0;
}

// Numbers go by address, so that they are the same in each run that has the same constructs.
const char *row_label(const struct report *report, const struct row *row) {
    if (row->label) return row->label;
    const char *label = source_label(row->source);
    size_t alike = 0, before = 0;
    for (size_t i = 0; label == row->source->name.function && i < report->row_count; i++) {
        const struct row *other = report->rows[i];
        if (other->source->line || !reads_alike(row, other)) continue;
        alike++;
        before += other->source->address < row->source->address;
    }
    if (alike > 1) label = format_text("%s #%zu", label, before + 1);
    if (row->caller && strcmp(row->caller, source_label(row->source)) != 0)
        label = format_text("%s > %s", row->caller, label);
    return report->rows[row->number]->label = label;
}

const char *row_name(const struct row *row) {
    static const char *const names[SITE_KINDS] = {
        [SITE_PARALLEL] = "parallel",
        [SITE_TEAMS] = "teams",
        [SITE_LOOP] = "loop",
        [SITE_SECTIONS] = "sections",
        [SITE_SINGLE] = "single",
        [SITE_BARRIER] = "barrier",
        [SITE_TASK] = "task",
        [SITE_CRITICAL] = "critical",
        [SITE_LOCK] = "lock",
        [SITE_ATOMIC] = "atomic",
        [SITE_ORDERED] = "ordered",
        [SITE_COPY_IN] = "copy to GPU",
        [SITE_KERNEL] = "kernel",
        [SITE_COPY_OUT] = "copy from GPU",
        [SITE_COPY_ACROSS] = "copy on GPU",
    };
    if (row->combined_with == SITE_LOOP) return "parallel loop";
    return row->combined_with == SITE_SECTIONS ? "parallel sections" : names[row->kind];
}
