#include "os/affinity.h"

#include <errno.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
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

// The kernel remembers what a thread has asked for. One that had all the CPUs of its cpuset asks
// for all that there are, so that it still follows changes of that set.
static void restore_mask(const cpu_set_t *own) {
    cpu_set_t all;
    memset(&all, UCHAR_MAX, sizeof all);
    if (sched_setaffinity(0, sizeof all, &all) || sched_getaffinity(0, sizeof all, &all) ||
        !CPU_EQUAL(&all, own))
        sched_setaffinity(0, sizeof *own, own);
}

// A mask that somebody gives the thread while it is on its way stays.
static bool hop_to(unsigned cpu, const cpu_set_t *own) {
    cpu_set_t only = {0}, arrived;
    CPU_SET(cpu, &only);
    if (sched_setaffinity(0, sizeof only, &only)) return false;
    if (sched_getaffinity(0, sizeof arrived, &arrived) || CPU_EQUAL(&arrived, &only))
        restore_mask(own);
    return true;
}

// A seccomp filter might answer sched_setaffinity by ending the process.
static bool try_to_hop(bool (*accepts)(unsigned, void *), void *argument) {
    cpu_set_t own;
    if (prctl(PR_GET_SECCOMP) != 0 || sched_getaffinity(0, sizeof own, &own)) return false;
    for (unsigned here = (unsigned)sched_getcpu(), step = 1; step < CPU_SETSIZE; step++) {
        unsigned cpu = (here + step) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &own) && accepts(cpu, argument)) return hop_to(cpu, &own);
    }
    return false;
}

bool affinity_hop(bool (*accepts)(unsigned cpu, void *argument), void *argument) {
    int error = errno;
    bool has_moved = try_to_hop(accepts, argument);
    errno = error;
    return has_moved;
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
