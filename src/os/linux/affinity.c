#include "os/affinity.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_NUMA_NODES = 1024 }; // The most that Linux can be configured for.

static size_t mask_bytes(const struct cpu_mask *mask) {
    return mask->num_words * sizeof *mask->words;
}

unsigned affinity_limit(void) { return (unsigned)sysconf(_SC_NPROCESSORS_CONF); }

// The kernel refuses a mask that is smaller than its own, and has no call that tells the size.
static struct cpu_mask *affinity_of(pid_t thread) {
    enum { LARGEST_TRIED = 1 << 20 };
    for (unsigned limit = CPU_SETSIZE; limit <= LARGEST_TRIED; limit *= 2) {
        struct cpu_mask *mask = mask_create(limit);
        if (!sched_getaffinity(thread, mask_bytes(mask), (cpu_set_t *)mask->words)) return mask;
        free(mask);
    }
    // A sandbox forbids the call.
    unsigned limit = affinity_limit();
    struct cpu_mask *every = mask_create(limit);
    for (unsigned cpu = 0; cpu < limit; cpu++) mask_add(every, cpu);
    return every;
}

struct cpu_mask *affinity_of_process(void) { return affinity_of(getpid()); }
struct cpu_mask *affinity_of_thread(void) { return affinity_of(0); }

int affinity_set(const struct cpu_mask *mask) {
    return sched_setaffinity(0, mask_bytes(mask), (const cpu_set_t *)mask->words) ? errno : 0;
}

static bool choose_cpu(struct os_tether *tether, bool (*accepts)(unsigned, void *),
                       void *argument) {
    const cpu_set_t *own = (const cpu_set_t *)tether->own_mask;
    unsigned here = tether->cpu = (unsigned)sched_getcpu();
    if (here >= CPU_SETSIZE || CPU_COUNT(own) == 1) return false;
    if (!accepts) return CPU_ISSET(here, own);
    while ((tether->cpu = (tether->cpu + 1) % CPU_SETSIZE) != here)
        if (CPU_ISSET(tether->cpu, own) && accepts(tether->cpu, argument)) return true;
    return false;
}

// A seccomp filter might answer sched_setaffinity by ending the process.
bool affinity_tether(struct os_tether *tether, bool (*accepts)(unsigned cpu, void *argument),
                     void *argument) {
    _Static_assert(sizeof tether->own_mask == sizeof(cpu_set_t), "a tether holds a cpu_set_t");
    int error = errno;
    cpu_set_t only = {0};
    bool may_go = prctl(PR_GET_SECCOMP) == 0 &&
                  sched_getaffinity(0, sizeof only, (cpu_set_t *)tether->own_mask) == 0 &&
                  choose_cpu(tether, accepts, argument);
    if (may_go) CPU_SET(tether->cpu, &only);
    bool is_held = may_go && sched_setaffinity(0, sizeof only, &only) == 0;
    errno = error;
    return is_held;
}

void affinity_untether(const struct os_tether *tether) {
    int error = errno;
    cpu_set_t now;
    if (sched_getaffinity(0, sizeof now, &now) == 0 && CPU_COUNT(&now) == 1 &&
        CPU_ISSET(tether->cpu, &now))
        sched_setaffinity(0, sizeof now, (const cpu_set_t *)tether->own_mask);
    errno = error;
}

// The memory policy calls take one more than the number of bits in the mask.
static unsigned long node_argument(const struct cpu_mask *nodes) { return mask_limit(nodes) + 1UL; }

struct cpu_mask *memory_nodes_allowed(void) {
    struct cpu_mask *nodes = mask_create(MAX_NUMA_NODES);
    syscall(SYS_get_mempolicy, NULL, nodes->words, node_argument(nodes), NULL, MPOL_F_MEMS_ALLOWED);
    return nodes;
}

static void set_memory_policy(void *start, size_t size, int mode, const struct cpu_mask *nodes) {
    syscall(SYS_mbind, start, size, mode, nodes->words, node_argument(nodes), 0);
}

void memory_prefer_node(void *start, size_t size, unsigned node) {
    struct cpu_mask *nodes = mask_create(node + 1);
    mask_add(nodes, node);
    set_memory_policy(start, size, MPOL_PREFERRED, nodes);
    free(nodes);
}

void memory_interleave(void *start, size_t size, const struct cpu_mask *nodes) {
    set_memory_policy(start, size, MPOL_INTERLEAVE, nodes);
}

void affinity_set_other(os_thread thread, const struct cpu_mask *mask) {
    pthread_setaffinity_np((pthread_t)thread, mask_bytes(mask), (const cpu_set_t *)mask->words);
}
