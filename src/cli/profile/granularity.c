// Finds time in which there is too little work for the threads: between barriers, or outside
// regions.
#include "cli/command.h"
#include "cli/profile/findings.h"
#include "os/clock.h"

enum {
    MANY_STEPS = 1000,
    // Of a thread between two barriers, on average.
    TINY_WORK = 10 * MICROSECOND,
    SMALL_WORK = 100 * MICROSECOND,
    LEAST_SERIAL_COST = 20 * MILLISECOND,
};
static const double LEAST_SHARE_SERIAL = 0.1;

static uint64_t work_per_step(const struct row *region) {
    return region->steps ? region->work / region->steps / region->threads : UINT64_MAX;
}

static bool has_tasks(const struct row *region) {
    return (region->ending ?: region)->flags & SITE_HAS_TASKS || region->flags & SITE_HAS_TASKS;
}

bool is_tiny(const struct row *region) {
    return region->threads > 1 && !has_tasks(region) && work_per_step(region) < TINY_WORK;
}

bool is_slowed_by_rivals(const struct report *report, const struct row *region) {
    return has_rivals(report) && !is_tiny(region) &&
           share_of(region->lost[LOSS_NO_CPU], region->capacity) >= LEAST_SHARE_LOST / 2;
}

// The kernel threads that its folded calls had, on average.
static double folded_threads(const struct totals *totals) {
    return totals->folded_time ? (double)totals->folded_team_time / (double)totals->folded_time : 1;
}

uint64_t folded_stake(const struct report *report, const struct row *region) {
    const struct totals *totals = &region->totals;
    uint64_t time = totals->folded_team_time, ran = time - min_u64(totals->folded_starved, time);
    double work = (double)min_u64(totals->folded_work, ran);
    double threads = (double)max_u64(min_u64(region->threads, region->cpus), 1);
    double stake = work / folded_threads(totals) - work / threads;
    return stake > 0 ? (uint64_t)(stake / report->overlap) : 0;
}

const char *describe_folding(uint64_t folded_calls, uint64_t calls) {
    double share = share_of(folded_calls, calls);
    if (share < 0.005) return "";
    return format_text(" To limit the loss, Heddle folded %s of the regions' calls onto fewer "
                       "kernel threads.",
                       as_percent(share).text);
}

// The wall time that a region loses because its threads do too little between barriers. A wait for
// a lock makes the next barrier wait too, so a region with many of those is left alone.
static uint64_t smallness_cost(const struct report *report, const struct row *region) {
    if (!is_region(region->kind) || region->threads < 2 || has_tasks(region) ||
        region->lost[LOSS_LOCKS] > region->lost[LOSS_BARRIERS] / 2)
        return 0;
    uint64_t lost = region->lost[LOSS_BARRIERS] + region->lost[LOSS_RUNTIME];
    bool is_contested = has_rivals(report);
    if (is_slowed_by_rivals(report, region) || work_per_step(region) >= SMALL_WORK) return 0;
    if (is_tiny(region)) lost += region->lost[LOSS_IMBALANCE];
    if (is_tiny(region) && !is_contested) lost += region->lost[LOSS_NO_CPU];
    uint64_t cost = wall_time(report, region, lost);
    if (is_tiny(region) || !is_contested) cost += folded_stake(report, region);
    uint64_t own = region->capacity - min_u64(region->lost[LOSS_NO_CPU], region->capacity);
    uint64_t time = wall_time(report, region, is_contested ? own : region->capacity);
    return share_of(cost, time) >= LEAST_SHARE_LOST ? cost : 0;
}

static unsigned doublings(unsigned threads) {
    return threads > 1 ? 1 + doublings((threads + 1) / 2) : 0;
}

// Work divides among the threads, and a barrier's cost grows with the logarithm of their number.
static double estimate_regions(const struct report *report, unsigned most_threads) {
    double time = 0;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *region = report->rows[i];
        if (!is_region(region->kind) || region->threads < 2) continue;
        unsigned threads = min_u64(region->threads, most_threads);
        double lost = (double)wall_time(report, region,
                                        region->lost[LOSS_BARRIERS] + region->lost[LOSS_RUNTIME] +
                                            region->lost[LOSS_IMBALANCE]);
        // Tasks that ran in barriers are not in `work`, so it is what the losses leave.
        uint64_t work = region->capacity;
        for (unsigned loss = 0; loss < LOSSES; loss++) work -= min_u64(work, region->lost[loss]);
        uint64_t folded = min_u64(region->totals.folded_work, work);
        time +=
            ((double)folded / folded_threads(&region->totals) + (double)(work - folded) / threads) /
                report->overlap +
            lost * doublings(threads) / doublings(region->threads);
    }
    return time;
}

static const char *setting_for_small_regions(const struct report *report, unsigned threads) {
    unsigned best = threads;
    for (unsigned fewer = 1; fewer < threads; fewer *= 2)
        if (estimate_regions(report, fewer) < estimate_regions(report, best)) best = fewer;
    if (best == threads)
        return "Give the library more data in each call. A lower OMP_NUM_THREADS would cost its "
               "larger regions more than it saves here.";
    double saved = estimate_regions(report, threads) - estimate_regions(report, best);
    return format_text("Set OMP_NUM_THREADS=%u, which should save about %s and frees the other "
                       "CPUs; or give the library more data in each call.",
                       best, as_time((uint64_t)saved).text);
}

// A region that is mostly barriers is named by the one that loses the most.
static const struct row *worst_barrier(const struct report *report, const struct row *region) {
    const struct row *worst = region;
    for (size_t i = region->number + 1; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        if (row->region != region) break;
        if (row->kind <= SITE_BARRIER &&
            (worst == region || row->lost[LOSS_BARRIERS] > worst->lost[LOSS_BARRIERS]))
            worst = row;
    }
    return worst;
}

static void add_small_regions(struct report *report, bool of_barriers) {
    struct culprits culprits = {0};
    uint64_t steps = 0, calls = 0, folded_calls = 0, work = 0;
    unsigned threads = 0;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *region = report->rows[i];
        uint64_t cost = smallness_cost(report, region);
        if (!cost || of_barriers != (region->steps > 4 * region->totals.calls)) continue;
        culprits_add(&culprits, of_barriers ? worst_barrier(report, region) : region, cost);
        steps += region->steps;
        calls += region->totals.calls;
        folded_calls += region->totals.folded_calls;
        work += region->work / region->threads;
        threads = max_u64(threads, region->threads);
    }
    if (steps < MANY_STEPS || share_of(culprits.cost, report->time) < LEAST_SHARE_OF_RUN) return;
    struct finding finding = culprits_finding(&culprits);
    const char *subject =
        of_barriers ? (finding.has_place ? "The work before this barrier is too small"
                                         : "The work between barriers is too small")
        : finding.has_place
            ? "This region is too small for its team"
            : format_text("%zu regions are too small for their teams", culprits.count);
    finding.problem = format_text(
        "%s: %s %s give each of %u threads %s of work on average.%s%s About %s is at stake.",
        subject, as_count(of_barriers ? steps : calls).text, of_barriers ? "barriers" : "calls",
        threads, as_time(work / (of_barriers || !calls ? steps : calls)).text,
        finding.has_place ? ""
                          : format_text(" The costliest are %s.", culprits_list(report, &culprits)),
        describe_folding(folded_calls, calls), as_time(culprits.cost).text);
    finding.remedy = choose_remedy(
        finding.rows[0], setting_for_small_regions(report, threads),
        of_barriers ? "Merge neighbouring loops, or add nowait where what follows does not need "
                      "the result."
                    : "Make an outer loop parallel instead, or run small cases on one thread with "
                      "an if clause.");
    finding_add(report, finding);
}

// Neither their size nor a rival explains why these gained nothing from more kernel threads.
static void add_large_folded_regions(struct report *report) {
    struct culprits culprits = {0};
    uint64_t folded_calls = 0;
    for (size_t i = 0; i < report->row_count && !has_rivals(report); i++) {
        const struct row *region = report->rows[i];
        if (!region->totals.folded_calls || work_per_step(region) < SMALL_WORK) continue;
        culprits_add(&culprits, region, folded_stake(report, region));
        folded_calls += region->totals.folded_calls;
    }
    if (!finding_matters(report, culprits.cost)) return;
    struct finding finding = culprits_finding(&culprits);
    finding.has_place = false;
    finding.problem = format_text(
        "Heddle folded %s of the calls of regions that are not small, such as %s. It does so when "
        "it measures no gain from more kernel threads, as where CPUs share a core or memory is the "
        "limit. About %s is at stake.",
        as_percent(share_of(folded_calls, culprits.calls)).text,
        describe_place(report, culprits.rows[0], true), as_time(culprits.cost).text);
    finding.remedy = "Compare a run with HEDDLE_FOLD=off, and keep that setting if it is faster.";
    finding_add(report, finding);
}

void find_small_regions(struct report *report) {
    add_large_folded_regions(report);
    add_small_regions(report, false);
    add_small_regions(report, true);
}

// At stake is what the whole team would save, if it could share the serial work.
void find_serial_time(struct report *report) {
    struct culprits next = {0};
    unsigned threads = 1;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *region = report->rows[i];
        if (!is_region(region->kind)) continue;
        threads = max_u64(threads, min_u64(region->threads, region->cpus));
        culprits_add(&next, region, region->totals.serial_before);
    }
    uint64_t serial = report->serial_time, ran = serial - report->serial_starved;
    struct finding finding = {.cost = ran - ran / threads};
    if (finding.cost < LEAST_SERIAL_COST ||
        share_of(finding.cost, report->time) < LEAST_SHARE_SERIAL)
        return;
    uint64_t before = report->first_region;
    uint64_t between = min_u64((uint64_t)((double)next.cost / report->overlap), serial - before);
    const char *where = "";
    if (between >= serial / 4) {
        finding.rows[0] = next.rows[0];
        where = format_text(" Of the time between regions, %s comes just before %s.",
                            as_percent(share_of(next.costs[0], next.cost)).text,
                            describe_place(report, next.rows[0], true));
    }
    finding.problem = format_text(
        "The run is %s serial: %s before the first region, %s between regions and %s after the "
        "last.%s With %u threads, about %s is at stake.",
        as_percent(share_of(serial, report->time)).text, as_time(before).text,
        as_time(between).text, as_time(serial - before - between).text, where, threads,
        as_time(finding.cost).text);
    finding.remedy =
        before > serial / 2
            ? "Most of it is start-up, which more threads do not shorten: give each run more "
              "work, or profile only the part that matters."
            : choose_remedy(next.rows[0],
                            "More threads do not shorten it. If there are several jobs, run them "
                            "side by side with OMP_NUM_THREADS=1 each.",
                            "Find the serial code with a sampling profiler, such as perf, and "
                            "share it out.");
    finding_add(report, finding);
}
