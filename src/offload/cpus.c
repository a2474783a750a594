#include "offload/cpus.h"

static cpu_set_t initial;

__attribute__((constructor)) static void remember_cpus(void) {
    sched_getaffinity(0, sizeof initial, &initial);
}

cpu_set_t cpus_widen(void) {
    cpu_set_t previous = {0};
    if (!sched_getaffinity(0, sizeof previous, &previous))
        sched_setaffinity(0, sizeof initial, &initial);
    return previous;
}

void cpus_restore(const cpu_set_t *previous) { sched_setaffinity(0, sizeof *previous, previous); }
