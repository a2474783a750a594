#include "os/affinity.h"

#include <errno.h>
#include <limits.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/alloc.h"

enum {
    WORD_BITS = sizeof(unsigned long) * CHAR_BIT,
    MAX_NUMA_NODES = 1024, // The most that Linux can be configured for.
};

static unsigned long bit_of(unsigned cpu) { return 1UL << (cpu % WORD_BITS); }
static size_t mask_bytes(const struct cpu_mask *mask) {
    return mask->num_words * sizeof *mask->words;
}
static unsigned long word_at(const struct cpu_mask *mask, unsigned index) {
    return index < mask->num_words ? mask->words[index] : 0;
}

struct cpu_mask *mask_create(unsigned limit) {
    unsigned num_words = (limit + WORD_BITS - 1) / WORD_BITS;
    struct cpu_mask *mask =
        allocate_zeroed(1, sizeof *mask + num_words * sizeof *mask->words, "a CPU mask");
    mask->num_words = num_words;
    return mask;
}

unsigned mask_limit(const struct cpu_mask *mask) { return mask->num_words * WORD_BITS; }

void mask_add(struct cpu_mask *mask, unsigned cpu) { mask->words[cpu / WORD_BITS] |= bit_of(cpu); }

void mask_remove(struct cpu_mask *mask, unsigned cpu) {
    if (cpu < mask_limit(mask)) mask->words[cpu / WORD_BITS] &= ~bit_of(cpu);
}

bool mask_has(const struct cpu_mask *mask, unsigned cpu) {
    return word_at(mask, cpu / WORD_BITS) & bit_of(cpu);
}

unsigned mask_count(const struct cpu_mask *mask) {
    return (unsigned)CPU_COUNT_S(mask_bytes(mask), (const cpu_set_t *)mask->words);
}

bool mask_equal(const struct cpu_mask *a, const struct cpu_mask *b) {
    for (unsigned i = 0; i < a->num_words || i < b->num_words; i++)
        if (word_at(a, i) != word_at(b, i)) return false;
    return true;
}

int mask_next(const struct cpu_mask *mask, int previous) {
    unsigned first = (unsigned)(previous + 1);
    unsigned long wanted = ~(bit_of(first) - 1);
    for (unsigned i = first / WORD_BITS; i < mask->num_words; i++, wanted = ~0UL)
        if (mask->words[i] & wanted)
            return (int)(i * WORD_BITS) + __builtin_ctzl(mask->words[i] & wanted);
    return -1;
}

char *mask_text(const struct cpu_mask *mask) {
    size_t size = mask_count(mask) * sizeof "2147483647" + 1, length = 0;
    char *text = allocate_zeroed(size, 1, "a list of CPUs");
    FOR_EACH_CPU(cpu, mask) {
        int first = cpu;
        while (mask_has(mask, cpu + 1)) cpu++;
        length += snprintf(text + length, size - length, length ? ",%d" : "%d", first);
        if (cpu > first) length += snprintf(text + length, size - length, "-%d", cpu);
    }
    return text;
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

bool processor_has_core_types(void) {
#ifdef __x86_64__
    enum { FEATURES_LEAF = 7, HYBRID_BIT = 1 << 15 };
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(FEATURES_LEAF, 0, &eax, &ebx, &ecx, &edx) && (edx & HYBRID_BIT);
#else
    return false;
#endif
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
