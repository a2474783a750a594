// Says why threads that were ready had no CPU. The time at stake is shared out among the rivals as
// contention.c has blamed them.
#include "cli/command.h"
#include "cli/profile/findings.h"
#include "os/clock.h"

// Every machine takes a CPU away now and then.
enum { LEAST_STARVED = 25 * MILLISECOND };
static const double LEAST_SHARE_STARVED = 0.1; // Of the run.
// Of the blame.
static const double LEAST_BLAME = 0.2;

static double blame_of(const struct report *report, enum rival rival) {
    const struct contention *contention = &report->run->contention;
    double sum = 0;
    for (unsigned i = 0; i < RIVALS; i++) sum += contention->blame[i];
    return sum > 0 ? contention->blame[rival] / sum : rival == RIVAL_NONE;
}

bool has_rivals(const struct report *report) {
    const struct contention *contention = &report->run->contention;
    int64_t used = contention->used[RIVAL_PROCESSES] + contention->used[RIVAL_POOL] +
                   contention->used[RIVAL_QUOTA];
    return blame_of(report, RIVAL_NONE) < 0.5 &&
           (blame_of(report, RIVAL_TEAMS) >= LEAST_BLAME || used > contention->observed / 4);
}

struct shortage {
    uint64_t starved; // Wall time.
    uint64_t cost;    // With what folding gave up, and without what another finding has.
    uint64_t calls, folded_calls;
    unsigned threads; // Of the largest team.
    struct culprits crowded;
    uint64_t crowded_time;
};

// Threads that take turns on CPUs that they keep busy lose only the time that is not their work.
static uint64_t crowding_cost(const struct report *report, const struct row *region) {
    double worked = share_of(region->work, region->capacity) * region->width / region->cpus;
    uint64_t time = wall_time(report, region, region->capacity);
    return worked < 1 ? (uint64_t)((1 - worked) * (double)time) : 0;
}

// With no rival in sight, what starves a tiny region's threads is the time that waking takes.
static struct shortage measure(const struct report *report) {
    struct shortage shortage = {.starved = starved_time(report), .cost = report->serial_starved};
    bool is_contested = has_rivals(report);
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *region = report->rows[i];
        if (!is_region(region->kind)) continue;
        shortage.calls += region->totals.calls;
        shortage.folded_calls += region->totals.folded_calls;
        shortage.threads = max_u64(shortage.threads, region->threads);
        uint64_t lost = region->lost[LOSS_NO_CPU];
        if (is_slowed_by_rivals(report, region))
            lost += region->lost[LOSS_RUNTIME] + region->lost[LOSS_BARRIERS] -
                    min_u64(region->lost[LOSS_BARRIERS], region->lost[LOSS_LOCKS]);
        uint64_t cost = wall_time(report, region, lost);
        if (is_crowded(region)) {
            uint64_t own = crowding_cost(report, region);
            culprits_add(&shortage.crowded, region, own);
            shortage.crowded_time += region->totals.time;
            cost = is_contested ? min_u64(cost, own) : 0;
        }
        if (is_contested && !is_tiny(region)) cost += folded_stake(report, region);
        if (is_contested || !is_tiny(region)) shortage.cost += cost;
    }
    shortage.cost = min_u64(shortage.cost, report->time);
    return shortage;
}

static const char *fewer_threads(const struct report *report, enum rival rival) {
    const struct contention *contention = &report->run->contention;
    double left = contention->cpus - cpus_used(contention, rival) + 0.25;
    return format_text("OMP_NUM_THREADS=%u", left > 1 ? (unsigned)left : 1);
}

static void blame_processes(const struct report *report, struct finding *finding) {
    const struct contention *contention = &report->run->contention;
    finding->problem = format_text(
        "The machine is busy: other processes used %.1f of the program's %u CPU%s.",
        cpus_used(contention, RIVAL_PROCESSES), contention->cpus, plural(contention->cpus));
    finding->remedy = format_text(
        "Run it when the machine is idle, or give it CPUs of its own. Otherwise set %s, which fits "
        "what the others leave.",
        fewer_threads(report, RIVAL_PROCESSES));
}

static void blame_pool(const struct report *report, struct finding *finding) {
    const struct contention *contention = &report->run->contention;
    const struct known_pool *pool = contention->pool;
    finding->problem = format_text(
        "The program has another pool of threads: %u thread%s outside OpenMP used %.1f of its %u "
        "CPU%s.",
        contention->pool_threads, plural(contention->pool_threads),
        cpus_used(contention, RIVAL_POOL), contention->cpus, plural(contention->cpus));
    finding->remedy =
        pool ? format_text("It has loaded %s, which keeps such threads: set %s. Or leave them room "
                           "with %s.",
                           pool->name, pool->setting, fewer_threads(report, RIVAL_POOL))
             : format_text("Give that pool fewer threads, or leave it room with %s.",
                           fewer_threads(report, RIVAL_POOL));
}

static void blame_teams(const struct report *report, struct finding *finding) {
    const struct contention *contention = &report->run->contention;
    unsigned teams = (unsigned)(report->overlap + 0.9);
    finding->problem =
        format_text("Several processes or threads open teams at once: %u OpenMP threads take turns "
                    "on %u CPU%s.",
                    contention->most_threads, contention->cpus, plural(contention->cpus));
    finding->remedy = format_text("Set OMP_NUM_THREADS=%u, so that all the teams together fit.",
                                  (unsigned)max_u64(contention->cpus / max_u64(teams, 2), 1));
}

static void blame_quota(const struct report *report, const struct shortage *shortage,
                        struct finding *finding) {
    unsigned quota = report->run->contention.quota;
    finding->problem = format_text(
        "The CPU quota is used up: the program's cgroup may use at most %u CPU%s, and the kernel "
        "stops its threads when they have. Heddle's default team fits the quota%s.",
        quota, plural(quota),
        shortage->threads > quota
            ? format_text(", but %u threads were asked for", shortage->threads)
            : "");
    finding->remedy =
        shortage->threads > quota
            ? format_text("Set OMP_NUM_THREADS=%u, or raise the quota (docker's --cpus).", quota)
            : "Raise the quota (docker's --cpus), or move the cgroup's other work out of it.";
}

static void blame_nobody(const struct report *report, struct finding *finding) {
    bool was_seen = report->run->contention.observed;
    finding->problem = was_seen ? "Threads waited for a CPU while other CPUs were idle."
                                : "Threads waited for a CPU; the run was too short to see why.";
    finding->remedy = was_seen ? "See whether they are bound to one CPU, or to busy ones, with "
                                 "OMP_DISPLAY_AFFINITY=true. OMP_PROC_BIND=false lets them move."
                               : "Profile a longer run, on an idle machine.";
}

static void add_rival(struct report *report, const struct shortage *shortage, enum rival rival) {
    double blame = blame_of(report, rival);
    struct finding finding = {.cost = (uint64_t)(blame * (double)shortage->cost)};
    if (blame < LEAST_BLAME || !finding_matters(report, finding.cost) ||
        shortage->cost < LEAST_STARVED ||
        share_of(shortage->cost, report->time) < LEAST_SHARE_STARVED)
        return;
    switch (rival) {
    case RIVAL_PROCESSES: blame_processes(report, &finding); break;
    case RIVAL_POOL: blame_pool(report, &finding); break;
    case RIVAL_TEAMS: blame_teams(report, &finding); break;
    case RIVAL_QUOTA: blame_quota(report, shortage, &finding); break;
    default: blame_nobody(report, &finding);
    }
    finding.problem = format_text(
        "%s For %s of the run, threads were ready and had no CPU, or waited for one that had "
        "none.%s About %s is at stake.",
        finding.problem, as_percent(share_of(shortage->starved, report->time)).text,
        describe_folding(shortage->folded_calls, shortage->calls), as_time(finding.cost).text);
    finding_add(report, finding);
}

// It is said once, of the costliest region, since one setting usually cures them all.
static void add_crowding(struct report *report, const struct shortage *shortage) {
    const struct row *region = shortage->crowded.rows[0];
    bool is_nested = region->width > region->threads;
    struct finding finding = {.rows = {region}, .has_place = true, .cost = shortage->crowded.cost};
    if (has_rivals(report))
        finding.cost = (uint64_t)((double)finding.cost * blame_of(report, RIVAL_TEAMS));
    finding.problem = format_text(
        "There are more threads than CPUs: %u threads%s take turns on %u CPU%s, and every barrier "
        "waits for those that are not running.%s",
        region->width, is_nested ? " of nested teams" : "", region->cpus, plural(region->cpus),
        describe_folding(shortage->folded_calls, shortage->calls));
    finding.remedy =
        is_nested
            ? "Set OMP_MAX_ACTIVE_LEVELS=1, or choose team sizes whose product fits the CPUs."
            : format_text("Lower OMP_NUM_THREADS or the num_threads clause to %u, or leave "
                          "both out. OMP_THREAD_LIMIT=%u also overrides the program's choice.",
                          region->cpus, region->cpus);
    finding_add(report, finding);
}

void find_shortage(struct report *report) {
    struct shortage shortage = measure(report);
    bool is_overfull =
        blame_of(report, RIVAL_QUOTA) < 0.5 &&
        share_of(shortage.crowded_time, report->time - report->serial_time) >= LEAST_SHARE_LOST / 2;
    for (unsigned rival = 0; rival < RIVALS; rival++)
        if (rival != RIVAL_TEAMS || !is_overfull) add_rival(report, &shortage, rival);
    if (is_overfull) add_crowding(report, &shortage);
}
