// Windows divides the CPUs into processor groups of at most 64. CPU n of group g has the number
// 64 g + n here, as it has in hwloc, so the numbers may have gaps.
//
// A process that nobody has confined may use every group, but a thread's mask lies within one. So
// a thread that is bound to CPUs of several groups runs on those of one, and new threads are dealt
// out over the groups.
#include "os/affinity.h"

#include <errno.h>
#include <stdlib.h>

#include "base/atomic.h"
#include "base/cpu.h"
#include "os/cpus.h"
#include "os/windows/system.h"

enum { GROUP_SIZE = 64, MOST_GROUPS = 32 };

// A set of CPUs as Windows likes it.
struct groups {
    KAFFINITY of[MOST_GROUPS];
};

// What affinity_set was last given in this thread or, at its start, in its creator; or empty.
// Windows itself can tell only the part that lies in the thread's own group.
static _Thread_local struct groups binding;

static unsigned group_count(void) { return min_u64(GetActiveProcessorGroupCount(), MOST_GROUPS); }

static KAFFINITY whole_group(unsigned group) {
    DWORD count = GetActiveProcessorCount(group);
    return count >= GROUP_SIZE ? ~(KAFFINITY)0 : ((KAFFINITY)1 << count) - 1;
}

static unsigned count_group(const struct groups *cpus, unsigned group) {
    return __builtin_popcountll(cpus->of[group]);
}

static unsigned count_cpus(const struct groups *cpus) {
    unsigned count = 0;
    for (unsigned i = 0; i < MOST_GROUPS; i++) count += count_group(cpus, i);
    return count;
}

static void narrow_to_job(struct groups *cpus) {
    GROUP_AFFINITY listed[MOST_GROUPS];
    DWORD size = 0;
    if (!QueryInformationJobObject(NULL, JobObjectGroupInformationEx, listed, sizeof listed, &size))
        return;
    struct groups common = {0};
    for (unsigned i = 0; i < min_u64(size, sizeof listed) / sizeof *listed; i++)
        if (listed[i].Group < MOST_GROUPS)
            common.of[listed[i].Group] = listed[i].Mask & cpus->of[listed[i].Group];
    if (count_cpus(&common)) *cpus = common;
}

// A process has a mask of its own only while it lies in one group.
static struct groups process_cpus(void) {
    struct groups cpus = {0};
    DWORD_PTR own = 0, system = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &own, &system);
    GROUP_AFFINITY here = {0};
    if (own && (own != system || group_count() == 1)) {
        if (group_count() > 1) GetThreadGroupAffinity(GetCurrentThread(), &here);
        cpus.of[here.Group % MOST_GROUPS] = own;
        return cpus;
    }
    for (unsigned i = 0; i < group_count(); i++) cpus.of[i] = whole_group(i);
    narrow_to_job(&cpus);
    return cpus;
}

// The program may have narrowed the thread by a call of its own.
static struct groups thread_cpus(void) {
    struct groups cpus = count_cpus(&binding) ? binding : process_cpus();
    GROUP_AFFINITY here;
    if (!GetThreadGroupAffinity(GetCurrentThread(), &here) || here.Group >= MOST_GROUPS ||
        here.Mask == cpus.of[here.Group])
        return cpus;
    cpus = (struct groups){0};
    cpus.of[here.Group] = here.Mask;
    return cpus;
}

static struct cpu_mask *to_mask(struct groups cpus) {
    struct cpu_mask *mask = mask_create(group_count() * GROUP_SIZE);
    for (unsigned cpu = 0; cpu < group_count() * GROUP_SIZE; cpu++)
        if (cpus.of[cpu / GROUP_SIZE] >> cpu % GROUP_SIZE & 1) mask_add(mask, cpu);
    return mask;
}

static struct groups from_mask(const struct cpu_mask *mask) {
    struct groups cpus = {0};
    FOR_EACH_CPU(cpu, mask)
    if (cpu < MOST_GROUPS * GROUP_SIZE)
        cpus.of[cpu / GROUP_SIZE] |= (KAFFINITY)1 << cpu % GROUP_SIZE;
    return cpus;
}

struct cpu_mask *affinity_of_process(void) { return to_mask(process_cpus()); }
struct cpu_mask *affinity_of_thread(void) { return to_mask(thread_cpus()); }

unsigned affinity_limit(void) {
    unsigned last = group_count() - 1;
    return last * GROUP_SIZE + GetActiveProcessorCount(last);
}

// Counts the set's CPUs from the calling thread's group on, and moves the thread to the group of
// the one with that number.
static int bind_to_group_of(const struct groups *cpus, unsigned number) {
    if (!count_cpus(cpus)) return EINVAL;
    GROUP_AFFINITY here = {0};
    GetThreadGroupAffinity(GetCurrentThread(), &here);
    unsigned group = here.Group % MOST_GROUPS;
    for (number %= count_cpus(cpus); number >= count_group(cpus, group);) {
        number -= count_group(cpus, group);
        group = (group + 1) % MOST_GROUPS;
    }
    GROUP_AFFINITY wanted = {cpus->of[group], .Group = group};
    bool is_there = wanted.Group == here.Group && wanted.Mask == here.Mask;
    if (!is_there && !SetThreadGroupAffinity(GetCurrentThread(), &wanted, NULL)) return EINVAL;
    binding = *cpus;
    return 0;
}

int affinity_set(const struct cpu_mask *mask) {
    struct groups cpus = from_mask(mask);
    return bind_to_group_of(&cpus, 0);
}

// The program's own thread counts as the first, so a small team stays in its group.
void affinity_inherit(const struct cpu_mask *cpus) {
    static _Atomic unsigned threads = 1;
    struct groups inherited = from_mask(cpus);
    bind_to_group_of(&inherited, add_relaxed(&threads, 1));
}

unsigned cpus_allowed(void) {
    struct groups cpus = thread_cpus();
    return max_u64(count_cpus(&cpus), 1);
}

// A job's rate is in hundredths of a percent of the whole machine. It is a hard cap, or the upper
// half of a pair of rates; a weight is no limit.
unsigned cpus_quota(void) {
    enum { WHOLE_MACHINE = 10000, PAIR_OF_RATES = 0x10 };
    JOBOBJECT_CPU_RATE_CONTROL_INFORMATION control = {0};
    if (!QueryInformationJobObject(NULL, JobObjectCpuRateControlInformation, &control,
                                   sizeof control, NULL) ||
        !(control.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_ENABLE))
        return 0;
    uint64_t rate = control.ControlFlags & PAIR_OF_RATES ? HIWORD(control.CpuRate)
                    : control.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP ? control.CpuRate
                                                                                  : 0;
    return divide_up(rate * GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), WHOLE_MACHINE);
}
