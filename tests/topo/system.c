// What the runtime asks of a kernel that has more CPUs and NUMA nodes than this machine's. The
// linker sends its calls here.
#include <errno.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"
#include "os/affinity.h"
#include "topo/numa.h"
#include "topo/places.h"

enum { LARGE_KERNEL_CPUS = 4096 };

static bool large_kernel;
static char policies[256]; // Each mbind as "first page+pages mode nodes;".

int __real_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus);
long __real_syscall(long number, ...);

int __wrap_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus) {
    if (!large_kernel) return __real_sched_getaffinity(pid, size, cpus);
    if (size < CPU_ALLOC_SIZE(LARGE_KERNEL_CPUS)) {
        errno = EINVAL;
        return -1;
    }
    CPU_ZERO_S(size, cpus);
    for (unsigned cpu = 0; cpu < 4; cpu++) CPU_SET_S(cpu, size, cpus);
    CPU_SET_S(LARGE_KERNEL_CPUS - 1, size, cpus);
    return 0;
}

// Nodes 0 to 2 are allowed. The described machine has CPUs next to only the first two.
long __wrap_syscall(long number, long first, void *second, long mode, const unsigned long *nodes,
                    long fifth, long sixth) {
    if (!large_kernel || (number != SYS_get_mempolicy && number != SYS_mbind))
        return __real_syscall(number, first, second, mode, nodes, fifth, sixth);
    long page = getpagesize();
    size_t length = strlen(policies);
    if (number == SYS_get_mempolicy)
        *(unsigned long *)second = 0x7;
    else
        snprintf(policies + length, sizeof policies - length, "%ld+%ld %s %#lx;", first / page,
                 (long)second / page, mode == MPOL_INTERLEAVE ? "interleave" : "prefer", *nodes);
    return 0;
}

TEST(a_mask_grows_to_the_kernels_size) {
    large_kernel = true;
    struct cpu_mask *mask = affinity_of_thread();
    large_kernel = false;
    char *text = mask_text(mask);
    CHECK_TEXT(text, "0-3,4095");
    free(text);
    free(mask);
}

PROCESS_TEST(partitions_use_the_nodes_next_to_the_cpus, "HWLOC_SYNTHETIC=numa:2 core:2 pu:1",
             "HWLOC_THISSYSTEM=1") {
    size_t size = 5 * (size_t)getpagesize();
    large_kernel = true;
    CHECK_EQ(numa_node_count(), 2);
    numa_partition(NULL, size, NUMA_BLOCKED);
    numa_partition(NULL, size, NUMA_INTERLEAVED);
    CHECK_TEXT(policies, "0+2 prefer 0x1;2+3 prefer 0x2;0+5 interleave 0x3;");
}

TEST(the_real_kernel_takes_a_memory_policy) {
    struct cpu_mask *nodes = memory_nodes_allowed();
    int node = mask_next(nodes, -1), mode = MPOL_DEFAULT;
    free(nodes);
    if (node < 0) SKIP("needs the kernel's NUMA calls");
    size_t size = getpagesize();
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memory_prefer_node(page, size, node);
    CHECK(!__real_syscall(SYS_get_mempolicy, &mode, NULL, 0L, page, MPOL_F_ADDR));
    CHECK_EQ(mode, MPOL_PREFERRED);
    munmap(page, size);
}
