#include "machine.h"

#include "core/icv.h"
#include "os/usage.h"

// What a step loses when a member must wait for another program's CPU.
enum { DELAY_WHEN_CROWDED = 60 * MICROSECOND };

static struct simulation *current;

static unsigned threads_in_use(void) {
    return current->governor.threads ? current->governor.threads : current->machine.team;
}

int64_t clock_ns(void) { return SECOND + current->now; }
unsigned default_team_size(void) { return current->machine.cpus; }
int64_t os_ready_time_of(UNUSED int id) { return current->ready_ns; }
int64_t os_process_preemptions(void) { return current->ready_ns / MILLISECOND; }

struct os_load os_load(void) {
    const struct machine *machine = &current->machine;
    if (machine->hides_load) return (struct os_load){0};
    return (struct os_load){machine->cpus, machine->busy_programs + threads_in_use()};
}

static int64_t delay_on(const struct machine *machine, unsigned threads) {
    return threads > 1 && threads + machine->busy_programs > machine->cpus ? DELAY_WHEN_CROWDED : 0;
}

static int64_t step_on(const struct machine *machine, unsigned threads) {
    return machine->work_ns / (int64_t)min_u64(threads, machine->cpus) +
           (threads > 1 ? machine->meeting_ns : 0) + delay_on(machine, threads);
}

static int64_t best_step(const struct machine *machine) {
    uint64_t best = UINT64_MAX;
    for (unsigned threads = machine->team; threads; threads /= 2)
        best = min_u64(best, step_on(machine, threads));
    return (int64_t)best;
}

struct run simulate(struct simulation *simulation, int64_t duration) {
    const struct machine *machine = &simulation->machine;
    struct governor *governor = &simulation->governor;
    struct run run = {0};
    int64_t start = simulation->now, best = 0;
    for (current = simulation; simulation->now - start < duration;) {
        bool was_in_trial = governor->trial.is_on;
        if (--governor->countdown <= 0) governor_tick(governor, machine->team, true);
        run.trials += governor->trial.is_on && !was_in_trial;
        simulation->now += step_on(machine, threads_in_use());
        simulation->ready_ns += delay_on(machine, threads_in_use());
        best += best_step(machine);
        if (governor->sample_since_ns) governor_end_sample(governor);
    }
    run.percent_of_best = 100 * (simulation->now - start) / best;
    run.threads = governor->trial.is_on ? governor->trial.incumbent : governor->threads;
    if (!run.threads) run.threads = machine->team;
    return run;
}
