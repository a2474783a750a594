// Adds up the threads' sites. Those of one kind, line and region make one row, even where the
// compiler copied their code or several processes ran it.
#include "cli/profile/report.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"

static void add_totals(struct totals *sum, const struct totals *part) {
    uint64_t *to = (uint64_t *)sum;
    const uint64_t *from = (const uint64_t *)part;
    for (size_t i = 0; i < sizeof *sum / sizeof *to; i++) to[i] += from[i];
}

static int compare_keys(const void *one, const void *other) {
    const struct row *a = one, *b = other;
    if (a->kind != b->kind) return (int)a->kind - (int)b->kind;
    if (a->region != b->region) return a->region < b->region ? -1 : 1;
    return strcmp(a->source->identity, b->source->identity);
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
    bool is_combined = met->site.address == region->site.address &&
                       met->site.module == region->site.module && met->site.region;
    return is_combined ? region->source : met->source;
}

static void add_thread(struct report *report, void **index, struct thread_log *thread) {
    for (size_t i = 0; i < thread->site_count; i++) {
        struct thread_site *met = &thread->sites[i];
        const struct thread_site *region = &thread->sites[met->site.region];
        const struct totals *totals = &met->site.totals;
        if (met->site.kind == SITE_IGNORED ||
            !(totals->calls | totals->thread_time | totals->steals))
            continue;
        struct source *source = source_of(met, region);
        source_resolve(source);
        struct row key = {.kind = met->site.kind, .source = source, .item = ""};
        if (region->row && is_region(region->row->kind) && !is_region(key.kind))
            key.region = region->row;
        met->row = row_for(report, index, key);
        add_site(met->row, thread, met);
        add_totals(&report->of_kind[key.kind], totals);
    }
}

static void complete_row(struct row *row) {
    struct row *region = row->region;
    // A worker's time begins when it has woken, and the rest of the team's is the runtime's.
    row->capacity = max_u64(row->totals.team_time, row->totals.thread_time);
    row->lost[LOSS_RUNTIME] += row->capacity - row->totals.thread_time;
    for (unsigned loss = 0; loss < LOSSES; loss++) {
        row->lost[loss] += row->totals.lost[loss];
        if (region) region->lost[loss] += row->totals.lost[loss];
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

struct report report_from(struct run *run) {
    struct report report = {.run = run, .time = run->end - run->start};
    report.serial_time = report.time - min_u64(parallel_time(run), report.time);
    void *index = NULL;
    for (size_t i = 0; i < run->thread_count; i++) add_thread(&report, &index, &run->threads[i]);
    if (!report.rows) return report;
    for (size_t i = 0; i < report.row_count; i++) complete_row(report.rows[i]);
    qsort(report.rows, report.row_count, sizeof(void *), compare_for_table);
    for (size_t i = 0; i < report.row_count; i++) report.rows[i]->number = i;
    report_add_findings(&report);
    return report;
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
