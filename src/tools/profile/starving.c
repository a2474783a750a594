// Finds out when a thread was ready to run and had no CPU.
//
// The system keeps only sums, and asking costs more than a small region does. So a thread asks
// after each long stretch between two events, and otherwise once in a millisecond. What it learns
// goes to the stretch that has just ended. What does not fit there happened in earlier short
// stretches, where threads lose their CPU as they wait, and the next waits are charged in their
// place.
#include "os/usage.h"
#include "tools/profile/frames.h"

enum {
    LOOK_INTERVAL = MILLISECOND,
    LEAST_ABSENCE = 100 * MICROSECOND, // Less time off the CPU is left for a later look.
    LEAST_DRAWN = 50 * MICROSECOND,
};

int64_t starving_begin(struct recorder *recorder, int64_t now) {
    recorder->starving = (struct starving){.next_look = now + LOOK_INTERVAL,
                                           .looked_at = now,
                                           .counted_at = now,
                                           .run_time = os_thread_run_time(),
                                           .ready_time = os_thread_ready_time(),
                                           .sleeps = os_thread_sleeps()};
    return recorder->starving.ready_time;
}

// A thread that has not slept was starved for all the time that it did not run. That needs no file,
// and also covers the time that a hypervisor took.
static int64_t newly_starved(struct starving *starving, int64_t now) {
    int64_t run_time = os_thread_run_time();
    int64_t absence = now - starving->counted_at - (run_time - starving->run_time);
    if (absence >= 0 && absence < LEAST_ABSENCE) return 0;
    int64_t sleeps = os_thread_sleeps();
    int64_t ready_time =
        sleeps == starving->sleeps ? starving->ready_time + absence : os_thread_ready_time();
    int64_t starved = clamp_time(ready_time - starving->ready_time, absence);
    starving->counted_at = now;
    starving->run_time = run_time;
    starving->ready_time = ready_time;
    starving->sleeps = sleeps;
    return starved;
}

NOINLINE void starving_look(struct recorder *recorder, int64_t since, int64_t now) {
    struct starving *starving = &recorder->starving;
    struct frame *region = region_frame(recorder), *top = top_frame(recorder);
    // Such a member runs on a teammate's kernel thread, whose counts are not its own.
    if (region->is_folded && !region->led_size) return;
    int64_t length = now - since, starved = 0;
    bool is_waking = top->activity == ACTIVITY_REGION && top->start == since;
    if (length >= LONG_STRETCH || now - starving->looked_at >= LOOK_INTERVAL) {
        int64_t found = newly_starved(starving, now);
        starved = clamp_time(found, length);
        starving->unplaced =
            clamp_time(found - starved, recorder->record->last_seen - starving->looked_at);
        starving->looked_at = now;
    } else if (is_waking || top->activity > ACTIVITY_TASK) {
        starved = clamp_time(starving->unplaced, length);
        starving->unplaced -= starved;
    }
    starving->next_look = starving->unplaced ? now : starving->looked_at + LOOK_INTERVAL;
    if (top->activity == ACTIVITY_JOIN) return;

    starving->total += starved;
    region->starved += starved;
    if (top != region) {
        top->inner += starved;
        top->mark += starved;
    }
    if (starved >= LEAST_DRAWN)
        record_span(recorder, (struct span){now - starved, now, region->site, ACTIVITY_STARVED});
}
