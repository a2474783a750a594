// Ranks what the rules find by the wall time at stake.
#include "cli/profile/findings.h"

#include <string.h>

#include "cli/command.h"
#include "os/clock.h"

enum { LEAST_COST = 5 * MILLISECOND };

bool finding_matters(const struct report *report, uint64_t cost) {
    return cost >= LEAST_COST && share_of(cost, report->time) >= LEAST_SHARE_OF_RUN;
}

void finding_add(struct report *report, struct finding finding) {
    struct finding *findings = report->findings;
    size_t at = 0;
    while (at < report->finding_count && findings[at].cost >= finding.cost) at++;
    if (at == MAX_FINDINGS) return;
    report->finding_count = min_u64(report->finding_count + 1, MAX_FINDINGS);
    memmove(&findings[at + 1], &findings[at], (report->finding_count - 1 - at) * sizeof finding);
    findings[at] = finding;
}

void culprits_add(struct culprits *culprits, const struct row *row, uint64_t cost) {
    culprits->count++;
    culprits->cost += cost;
    culprits->calls += row->totals.calls;
    for (size_t i = 0; i < FINDING_ROWS && row; i++) {
        if (culprits->rows[i] && culprits->costs[i] >= cost) continue;
        const struct row *cheaper = culprits->rows[i];
        uint64_t its_cost = culprits->costs[i];
        culprits->rows[i] = row;
        culprits->costs[i] = cost;
        row = cheaper;
        cost = its_cost;
    }
}

struct finding culprits_finding(const struct culprits *culprits) {
    struct finding finding = {.has_place = culprits->count == 1, .cost = culprits->cost};
    memcpy(finding.rows, culprits->rows, sizeof finding.rows);
    return finding;
}

char *culprits_list(const struct report *report, const struct culprits *culprits) {
    size_t count = min_u64(culprits->count, FINDING_ROWS);
    char *text = "";
    for (size_t i = 0; i < count; i++)
        text = format_text("%s%s%s", text,
                           i == 0           ? ""
                           : i + 1 == count ? " and "
                                            : ", ",
                           describe_place(report, culprits->rows[i], i == 0));
    return text;
}

const char *choose_remedy(const struct row *row, const char *setting, const char *change) {
    return row->source->line ? change : format_text("%s With the source: %s", setting, change);
}

void report_add_findings(struct report *report) {
    find_shortage(report);
    find_small_regions(report);
    find_serial_time(report);
    find_in_constructs(report);
}
