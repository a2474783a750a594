#include "counts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "polling.h"
#include "threads.h"

static bool counting;
static long total_operations, transfers[DISTANCES], system_calls;
static struct site *sites;

static picoseconds trial_deadline = NEVER;
static long trial_operations;

void counts_begin_trial(long operations) {
    polling_end_start_up();
    if (machine.round_limit) trial_deadline = running->now + machine.round_limit;
    trial_operations = operations;
}

static _Noreturn void give_up(void) {
    printf("over %g\n", (double)machine.round_limit / NANOSECOND / (double)trial_operations);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}

void counts_start(void) {
    polling_end_start_up();
    trial_deadline = NEVER;
    counting = true;
    memset(transfers, 0, sizeof transfers);
    system_calls = 0;
    for (; sites; sites = sites->next) sites->transfers = sites->waited = 0;
}

void counts_stop(long operations) {
    total_operations = operations;
    counting = false;
}

void count_transfer(struct site *site, enum distance distance, picoseconds waited) {
    if (running->now > trial_deadline) give_up();
    if (!counting) return;
    transfers[distance]++;
    site->waited += waited;
    if (site->transfers++) return;
    site->next = sites;
    sites = site;
}

void count_system_call(void) { system_calls += counting; }

static double each(int64_t total) { return (double)total / (double)total_operations; }

// The program's files are among the emulator's own mappings, at the same addresses. Each file's
// first mapping has offset 0, and is where it was loaded.
static void report_sites(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) model_fail("the model cannot read /proc/self/maps");
    char *text = NULL;
    uint64_t base = 0;
    for (size_t size = 0; getline(&text, &size, maps) > 0;) {
        char *rest, *path = strchr(text, '/');
        if (!path) continue;
        uint64_t low = strtoull(text, &rest, 16), high = strtoull(rest + 1, &rest, 16);
        if (strtoull(rest + strlen(" rwxp"), NULL, 16) == 0) base = low;
        for (struct site *site = sites; site; site = site->next)
            if (site->address >= low && site->address < high)
                printf("site %g %g %#lx %s", each(site->waited) / NANOSECOND, each(site->transfers),
                       site->address - base, path);
    }
    free(text);
    fclose(maps);
}

void counts_report(void) {
    if (!total_operations) return;
    printf("transfers %g %g %g\nsystem_calls %g\n", each(transfers[SAME_CACHE]),
           each(transfers[OTHER_CACHE]), each(transfers[OTHER_NODE]), each(system_calls));
    report_sites();
    fflush(stdout);
}
