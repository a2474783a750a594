// A thread that has polled for long without effect makes fewer polls: each lasts a fixed share of
// the time that it has waited. Such a poll ends as soon as the thread loses any cache line, so it
// notices a change no later than it would have. The price is that a limit counted in polls is
// reached later, unless it is below SHARE.
#include "polling.h"

#include "threads.h"

enum { SHARE = 128, SHARE_WHILE_STARTING = 4 };

static int share = SHARE_WHILE_STARTING;
static struct thread *skippers[MAX_CPUS];
static bool lost_line[MAX_CPUS]; // Since the last poll on the CPU ended.

void polling_end_start_up(void) { share = SHARE; }

void polling_missed(void) { lost_line[running->cpu] = true; }

void polling_disturb(int cpu) {
    lost_line[cpu] = true;
    if (skippers[cpu]) thread_hasten(skippers[cpu], running->now + machine.pause / 2);
}

// Returns how much longer than one pause this poll lasts.
static picoseconds time_to_skip(struct polling *polling, int cpu) {
    // A pause that follows no read is a delay, and no poll.
    if (!polling->lines) return 0;
    bool repeats = polling->lines == polling->previous_lines;
    polling->previous_lines = polling->lines;
    polling->lines = 0;
    if (lost_line[cpu]) {
        lost_line[cpu] = false;
        polling->disturbed_at = running->now;
        return 0;
    }
    // A thread that looks somewhere else each time, as a thief does, may need many polls to find
    // the line that has changed.
    picoseconds since = later(polling->wrote_at, repeats ? 0 : polling->disturbed_at);
    return (running->now - since) / share - machine.pause;
}

void polling_pause(void) {
    int cpu = running->cpu;
    picoseconds skipped = time_to_skip(&running->polling, cpu);
    if (skipped <= 0 || skippers[cpu]) {
        thread_spend(machine.pause);
        return;
    }
    skippers[cpu] = running;
    thread_wait_until(running->now + machine.pause + skipped);
    skippers[cpu] = NULL;
}
