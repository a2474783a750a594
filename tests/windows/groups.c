// Processor groups and job objects, on a machine that this file plays: Wine has neither.
#include <stdlib.h>
#include <windows.h>

#include "check.h"

enum { GROUPS = 3 };
static const DWORD group_sizes[GROUPS] = {48, 48, 64};
static const KAFFINITY ALL_48 = (1ULL << 48) - 1;

static DWORD_PTR process_mask = ALL_48;
static GROUP_AFFINITY thread_mask = {ALL_48, .Group = 1}, job_group;
static JOBOBJECT_CPU_RATE_CONTROL_INFORMATION job_rate;

static BOOL ask_job(JOBOBJECTINFOCLASS question, void *answer, DWORD *size) {
    if (question == JobObjectCpuRateControlInformation) {
        *(JOBOBJECT_CPU_RATE_CONTROL_INFORMATION *)answer = job_rate;
    } else if (job_group.Mask) {
        *(GROUP_AFFINITY *)answer = job_group;
        *size = sizeof job_group;
    }
    return job_rate.ControlFlags || job_group.Mask;
}

#define GetActiveProcessorGroupCount() GROUPS
#define GetActiveProcessorCount(group) ((group) < GROUPS ? group_sizes[(group) % GROUPS] : 160)
#define GetProcessAffinityMask(process, own, system) (*(own) = process_mask, *(system) = ALL_48)
#define GetThreadGroupAffinity(thread, mask) (*(mask) = thread_mask, TRUE)
#define SetThreadGroupAffinity(thread, mask, before) (thread_mask = *(mask), TRUE)
#define QueryInformationJobObject(job, question, answer, room, size) ask_job(question, answer, size)
#include "os/windows/affinity.c" // NOLINT(bugprone-suspicious-include)

static void check_cpus(struct cpu_mask *mask, const char *expected) {
    CHECK_TEXT(mask_text(mask), expected);
}

PROCESS_TEST(a_free_process_has_the_cpus_of_every_group, "UNUSED=") {
    check_cpus(affinity_of_process(), "0-47,64-111,128-191");
    CHECK_EQ(cpus_allowed(), 160);
    CHECK_EQ(affinity_limit(), 192);
}

PROCESS_TEST(a_process_with_a_mask_stays_in_its_group, "UNUSED=") {
    process_mask = thread_mask.Mask = 0xf0;
    check_cpus(affinity_of_process(), "68-71");
    CHECK_EQ(cpus_allowed(), 4);
}

PROCESS_TEST(a_job_narrows_the_groups, "UNUSED=") {
    job_group = thread_mask = (GROUP_AFFINITY){0xff, .Group = 2};
    check_cpus(affinity_of_process(), "128-135");
}

PROCESS_TEST(a_thread_that_the_program_has_bound_counts_only_its_cpus, "UNUSED=") {
    thread_mask.Mask = 6;
    check_cpus(affinity_of_thread(), "65-66");
}

PROCESS_TEST(new_threads_fill_their_own_group_first_and_then_all_evenly, "UNUSED=") {
    struct cpu_mask *all = affinity_of_thread();
    DWORD threads[GROUPS] = {[1] = 1};
    for (int worker = 1; worker < 160; worker++) {
        thread_mask = (GROUP_AFFINITY){ALL_48, .Group = 1};
        affinity_inherit(all);
        threads[thread_mask.Group]++;
        CHECK_EQ(thread_mask.Group == 1, worker < 48);
        CHECK_EQ(cpus_allowed(), 160);
    }
    for (int group = 0; group < GROUPS; group++) CHECK_EQ(threads[group], group_sizes[group]);
}

PROCESS_TEST(a_thread_is_bound_to_a_place_in_another_group, "UNUSED=") {
    struct cpu_mask *place = mask_create(192);
    CHECK(affinity_set(place) != 0);
    mask_add(place, 190);
    mask_add(place, 191);
    CHECK_EQ(affinity_set(place), 0);
    CHECK(thread_mask.Group == 2 && thread_mask.Mask == 3ULL << 62);
    check_cpus(affinity_of_thread(), "190-191");
}

static unsigned quota_of(DWORD flags, DWORD rate) {
    job_rate = (JOBOBJECT_CPU_RATE_CONTROL_INFORMATION){flags, .CpuRate = rate};
    return cpus_quota();
}

TEST(the_rate_of_a_job_is_a_quota_unless_it_is_a_weight) {
    enum { ENABLE = 1, WEIGHT = 2, HARD_CAP = 4, PAIR = 0x10 };
    CHECK_EQ(quota_of(0, 0), 0);
    CHECK_EQ(quota_of(ENABLE | HARD_CAP, 250), 4);
    CHECK_EQ(quota_of(ENABLE | HARD_CAP, 1), 1);
    CHECK_EQ(quota_of(ENABLE | PAIR, 5000 << 16 | 100), 80);
    CHECK_EQ(quota_of(ENABLE | WEIGHT, 5), 0);
}
