// Finds the constructs that are worth a change to the program, and says which change. Those that
// have one fault, and are each too cheap to mention, are added up.
#include "cli/command.h"
#include "cli/profile/findings.h"

enum {
    MANY_CALLS = 1000,
    TASK_OVERHEAD = 250, // About what it costs to make and run one, in nanoseconds.
    LEAST_REPEATS = 4,
    LEAST_REPEATED_BYTES = 4096, // In one copy.
};
static const double MOST_CALLS = 0.8, LEAST_SHARE_HELD = 0.8;

// Each rule returns a finding with no problem if it has nothing to say of the row.
static const struct finding NOTHING;

static struct finding finding_at(const struct row *row, char *problem, const char *remedy,
                                 uint64_t cost) {
    return (struct finding){{row}, true, problem, remedy, cost};
}

// Where most of the parallel time keeps only so many threads busy, the others can be given back.
static const char *setting_for_idle_threads(const struct report *report, const struct row *row,
                                            double share_idle) {
    if (share_of(wall_time(report, row, row->capacity), report->time - report->serial_time) < 0.5)
        return "No setting shares this work out better, and a lower OMP_NUM_THREADS would slow the "
               "other regions.";
    return format_text("No setting shares this work out better, but OMP_NUM_THREADS=%u would "
                       "leave fewer CPUs idle.",
                       (unsigned)max_u64((uint64_t)(row->threads * (1 - share_idle)), 1));
}

static const struct row *region_of(const struct row *row) { return row->region ?: row; }

static bool ends_in_barrier(enum site_kind kind) { return kind <= SITE_BARRIER; }

static double share_below(const struct totals *totals, unsigned size_classes) {
    uint64_t small = 0;
    for (unsigned i = 0; i < size_classes; i++) small += totals->sizes[i];
    return share_of(small, totals->calls);
}

static bool are_small_tasks(const struct row *row) {
    return row->kind == SITE_TASK && row->totals.calls >= MANY_CALLS &&
           share_below(&row->totals, 1) >= MOST_CALLS;
}

static struct finding small_tasks(UNUSED const struct report *report, const struct row *row) {
    const struct totals *totals = &row->totals;
    uint64_t cost = totals->calls * TASK_OVERHEAD / row->threads;
    if (!are_small_tasks(row)) return NOTHING;
    return finding_at(
        row,
        format_text("These tasks are too small: %s of %s ran for less than a microsecond, so "
                    "making them costs about as much as they do.",
                    as_percent(share_below(totals, 1)).text, as_count(totals->calls).text),
        choose_remedy(
            row, "Try OMP_NUM_THREADS=1, with which tasks run at once and cost less.",
            "Give each task 10 microseconds of work or more: in a recursion, call the function "
            "directly below a cutoff; in a taskloop, raise the grainsize."),
        cost);
}

static bool has_small_tasks(const struct report *report, const struct row *region) {
    for (size_t i = region->number + 1; i < report->row_count; i++) {
        if (report->rows[i]->region != region) break;
        if (are_small_tasks(report->rows[i])) return true;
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
        return "The slowest thread changes from call to call: give the loop schedule(dynamic).";
    return row->kind == SITE_LOOP
               ? "Its iterations differ in cost: use schedule(dynamic) or schedule(guided)."
               : "If it is a loop whose iterations differ in cost, use schedule(dynamic) or "
                 "schedule(guided); otherwise share the work out more evenly.";
}

// Where chance could explain it, more is asked. Tiny regions have a finding of their own.
static struct finding imbalance(const struct report *report, const struct row *row) {
    if (!ends_in_barrier(row->kind) || row->threads < 2 || is_tiny(region_of(row))) return NOTHING;
    uint64_t lost = row->totals.lost[LOSS_IMBALANCE], cost = wall_time(report, row, lost);
    double share = share_of(lost, row->capacity);
    double excess = (double)row->most_work * row->thread_count / (double)(row->totals.work + 1);
    bool is_steady = excess >= 1.15, has_tasks = row->flags & SITE_HAS_TASKS;
    bool is_doubtful = !is_steady || has_tasks || is_crowded(region_of(row));
    if (share < (is_doubtful ? 1.5 : 1) * LEAST_SHARE_LOST ||
        (has_tasks && (is_crowded(region_of(row)) || has_small_tasks(report, region_of(row)))))
        return NOTHING;
    const char *what = row->kind == SITE_LOOP      ? "This loop"
                       : row->kind == SITE_BARRIER ? "The work before this barrier"
                       : is_region(row->kind)      ? "This region"
                                                   : "This construct";
    return finding_at(
        row,
        format_text("%s is unbalanced: its %u threads spend %s of their time waiting for the "
                    "slowest, which costs about %s.",
                    what, row->threads, as_percent(share).text, as_time(cost).text),
        choose_remedy(row, setting_for_idle_threads(report, row, share),
                      remedy_for_imbalance(row, is_steady)),
        cost);
}

static struct finding hot_lock(const struct report *report, const struct row *row) {
    if (!is_lock(row->kind)) return NOTHING;
    const struct row *region = region_of(row);
    uint64_t waited = row->totals.lost[LOSS_LOCKS], cost = wall_time(report, row, waited);
    bool is_hot = share_of(waited, region->capacity) >= LEAST_SHARE_LOST / 2;
    // Threads that share a CPU seldom meet at a critical section, however much it holds them back.
    uint64_t held = row->totals.thread_time - waited - row->totals.lost[LOSS_RUNTIME] -
                    row->totals.lost[LOSS_NO_CPU];
    if (row->kind == SITE_CRITICAL && row->region && row->threads > 1 &&
        share_of(held, region->totals.time) >= LEAST_SHARE_HELD) {
        is_hot = true;
        cost = max_u64(cost, held - held / row->threads);
    }
    if (!is_hot) return NOTHING;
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
    return finding_at(
        row,
        format_text(
            "This %s is hot: in %s calls threads held it for %s and waited %s for it, which "
            "costs about %s.",
            advice[row->kind].what, as_count(row->totals.calls).text, as_time(held).text,
            as_time(waited).text, as_time(cost).text),
        choose_remedy(row,
                      setting_for_idle_threads(report, region, share_of(cost, region->totals.time)),
                      advice[row->kind].remedy),
        cost);
}

static struct finding repeated_copy(const struct report *report, const struct row *row) {
    const struct totals *totals = &row->totals;
    if (totals->repeats < LEAST_REPEATS ||
        totals->repeated_bytes / totals->repeats < LEAST_REPEATED_BYTES ||
        share_of(totals->repeated_bytes, report->of_kind[SITE_COPY_IN].bytes) < LEAST_SHARE_OF_RUN)
        return NOTHING;
    return finding_at(
        row,
        format_text("The same array%s%s%s is copied to the GPU again and again: %s transfers, of "
                    "%s in all, sent data that the GPU had had before.",
                    *row->item ? ", " : "", row->item, *row->item ? "," : "",
                    as_count(totals->repeats).text, as_bytes(totals->repeated_bytes).text),
        "Keep it there: map it once with `target data` or `target enter data` outside the loop, "
        "and use `target update` only for what changes.",
        totals->repeated_time);
}

static const struct rule {
    struct finding (*apply)(const struct report *, const struct row *);
    const char *several; // What is said of several rows together.
    bool always_matters; // The rule has its own measure of that.
} rules[] = {
    {imbalance, "constructs are unbalanced", false},
    {hot_lock, "locks or critical sections are hot", false},
    {small_tasks, "constructs make tasks that are too small", false},
    {repeated_copy, NULL, true},
};

static void apply_rule(struct report *report, const struct rule *rule) {
    struct culprits cheap = {0};
    const char *remedy = NULL;
    for (size_t i = 0; i < report->row_count; i++) {
        struct finding finding = rule->apply(report, report->rows[i]);
        if (!finding.problem) continue;
        if (rule->always_matters || finding_matters(report, finding.cost)) {
            finding_add(report, finding);
            continue;
        }
        culprits_add(&cheap, report->rows[i], finding.cost);
        if (cheap.rows[0] == report->rows[i]) remedy = finding.remedy;
    }
    if (!finding_matters(report, cheap.cost)) return;
    struct finding finding = culprits_finding(&cheap);
    finding.problem =
        format_text("%zu %s, and together they cost about %s. The costliest are %s.", cheap.count,
                    rule->several, as_time(cheap.cost).text, culprits_list(report, &cheap));
    finding.remedy = remedy;
    finding_add(report, finding);
}

void find_in_constructs(struct report *report) {
    for (size_t i = 0; i < COUNT_OF(rules); i++) apply_rule(report, &rules[i]);
}
