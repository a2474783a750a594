// Makes a timeline of the spans that the threads recorded.
#include <stdlib.h>

#include "base/vector.h"
#include "cli/profile/run.h"
#include "os/clock.h"

static int compare_starts(const void *one, const void *other) {
    const struct span *a = one, *b = other;
    return (a->start > b->start) - (a->start < b->start);
}

static int compare_spans(const void *one, const void *other) {
    const struct span *a = one, *b = other;
    if (a->start != b->start) return compare_starts(a, b);
    if (a->end != b->end) return a->end > b->end ? -1 : 1;
    return (int)a->activity - (int)b->activity;
}

// One span for each region, in order: the longest of those that began with it.
struct regions {
    struct span *at;
    size_t count;
};

static struct regions list_regions(const struct run *run) {
    VECTOR(struct span) all = {0};
    VECTOR_RESERVE(all, 1);
    for (size_t i = 0; i < run->thread_count; i++) {
        const struct thread_log *log = &run->threads[i];
        for (const struct span *span = log->spans; span < log->spans + log->span_count; span++)
            if (span->activity == ACTIVITY_REGION && span->end <= run->end) VECTOR_PUSH(all, *span);
    }
    qsort(all.at, all.count, sizeof *all.at, compare_spans);
    size_t kept = 0;
    for (size_t i = 0; i < all.count; i++)
        if (!kept || all.at[kept - 1].start != all.at[i].start) all.at[kept++] = all.at[i];
    return (struct regions){all.at, kept};
}

static int64_t end_of_region(struct regions regions, int64_t start) {
    const struct span *region = bsearch(&(struct span){.start = start}, regions.at, regions.count,
                                        sizeof *regions.at, compare_starts);
    return region ? region->end : start;
}

static void finish_thread(const struct run *run, struct regions regions, struct thread_log *log) {
    size_t kept = 0;
    for (size_t i = 0; i < log->span_count; i++) {
        struct span span = log->spans[i];
        if (span.activity == ACTIVITY_REGION) span.end = end_of_region(regions, span.start);
        if (span.activity == ACTIVITY_JOIN) {
            span.end = end_of_region(regions, span.end);
            span.activity = ACTIVITY_BARRIER;
            if (span.end < span.start || (uint64_t)span.end - span.start < MICROSECOND) continue;
        }
        if (log->cut_at && span.end > log->cut_at) span.end = log->cut_at;
        if (span.site < log->site_count && span.activity < ACTIVITIES && run->start <= span.start &&
            span.start <= span.end && span.end <= run->end)
            log->spans[kept++] = span;
    }
    log->span_count = kept;
    qsort(log->spans, kept, sizeof *log->spans, compare_spans);
}

void spans_finish(struct run *run) {
    struct regions regions = list_regions(run);
    for (size_t i = 0; i < run->thread_count; i++) finish_thread(run, regions, &run->threads[i]);
    free(regions.at);
}
