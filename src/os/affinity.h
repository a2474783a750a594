// Sets of CPUs of any size, and the system calls that tie threads to CPUs and pages to nodes.
#pragma once

#include "base/compiler.h"
#include "os/threads.h"

// In the kernel's layout. It also serves as a set of NUMA nodes. Release it with free().
struct cpu_mask {
    unsigned num_words;
    unsigned long words[];
};

// An empty mask with room for the numbers below `limit`, at least.
struct cpu_mask *mask_create(unsigned limit);
unsigned mask_limit(const struct cpu_mask *mask);

void mask_add(struct cpu_mask *mask, unsigned cpu); // `cpu` is below the mask's limit.
void mask_remove(struct cpu_mask *mask, unsigned cpu);
bool mask_has(const struct cpu_mask *mask, unsigned cpu);
unsigned mask_count(const struct cpu_mask *mask);
bool mask_equal(const struct cpu_mask *a, const struct cpu_mask *b);

// The lowest member above `previous`, or -1. Start from -1.
int mask_next(const struct cpu_mask *mask, int previous);
#define FOR_EACH_CPU(cpu, mask) for (int cpu = -1; (cpu = mask_next(mask, cpu)) >= 0;)

// The members as "0-3,8". Release it with free().
char *mask_text(const struct cpu_mask *mask);

// The CPUs of the process's first thread, of the calling thread, and all that the system has.
struct cpu_mask *affinity_of_process(void);
struct cpu_mask *affinity_of_thread(void);
unsigned affinity_limit(void); // One more than the highest number that a CPU can have.

// Binds the calling thread. Returns 0 or an errno, and is safe in the child of a fork.
int affinity_set(const struct cpu_mask *mask);

// Binds a thread that os_thread_start has started, if the system allows it.
void affinity_set_other(os_thread thread, const struct cpu_mask *mask);

// Moves the calling thread to the next of its other CPUs that `accepts`, and leaves it its mask.
// Returns false if there is none, or if the system does not allow it.
bool affinity_hop(bool (*accepts)(unsigned cpu, void *argument), void *argument);

// Whether the processor says that it has cores of several types. Only x86 can.
bool processor_has_core_types(void);

// The NUMA nodes from which the process may take memory; empty on a kernel without NUMA.
struct cpu_mask *memory_nodes_allowed(void);

// Asks that untouched pages come from one node while it has room, or from several in turn.
void memory_prefer_node(void *start, size_t size, unsigned node);
void memory_interleave(void *start, size_t size, const struct cpu_mask *nodes);
