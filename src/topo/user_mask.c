#include "topo/user_mask.h"

#include <errno.h>
#include <stdlib.h>

#include "os/mutex.h"
#include "topo/layout.h"

// What the program may bind to, as it was before the program bound anything. Written once.
static const struct cpu_mask *available;
static unsigned limit;

static void find_available(void) {
    const struct layout *layout = layout_if_built();
    available = layout ? machine_mask(&layout->machine) : affinity_of_process();
    limit = affinity_limit();
    FOR_EACH_CPU(cpu, available) limit = max_u64(limit, cpu + 1);
}

unsigned user_mask_limit(void) {
    static struct os_once once;
    if (layout_disabled()) return 0;
    layout_if_wanted();
    os_once(&once, find_available);
    return limit;
}

struct cpu_mask *user_mask_create(void) { return mask_create(user_mask_limit()); }

static int check_cpu(int cpu) {
    if (cpu < 0 || (unsigned)cpu >= user_mask_limit()) return -1;
    return mask_has(available, cpu) ? 0 : -2;
}

int user_mask_add(struct cpu_mask *mask, int cpu) {
    int result = check_cpu(cpu);
    if (!result) mask_add(mask, cpu);
    return result;
}

int user_mask_remove(struct cpu_mask *mask, int cpu) {
    int result = check_cpu(cpu);
    if (!result) mask_remove(mask, cpu);
    return result;
}

int user_mask_has(const struct cpu_mask *mask, int cpu) {
    return check_cpu(cpu) == -1 ? -1 : mask_has(mask, cpu);
}

int user_mask_read(struct cpu_mask *mask) {
    if (!user_mask_limit()) return -1;
    struct cpu_mask *current = affinity_of_thread();
    for (unsigned cpu = 0; cpu < limit; cpu++)
        (mask_has(current, cpu) ? mask_add : mask_remove)(mask, cpu);
    free(current);
    return 0;
}

int user_mask_bind(const struct cpu_mask *mask) {
    if (!user_mask_limit()) return -1;
    if (!mask_count(mask)) return EINVAL;
    const struct layout *layout = layout_if_built();
    return layout && layout->machine.foreign ? 0 : affinity_set(mask);
}

int user_mask_bind_initial(void) {
    if (!user_mask_limit()) return -1;
    const struct layout *layout = layout_if_built();
    return user_mask_bind(layout ? layout->initial_cpus : available);
}
