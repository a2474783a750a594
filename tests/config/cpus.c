// The CPU mask, and the quota in trees that imitate /proc and /sys.
#include "os/cpus.h"

#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/compiler.h"
#include "check.h"

static void put(const char *root, const char *name, const char *text) {
    char path[512];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *walk) {
    return remove(path);
}

// `files` alternates names and contents.
static unsigned quota_with(const char *const files[]) {
    char root[] = "/tmp/heddle-cgroup-XXXXXX";
    CHECK(mkdtemp(root));
    for (; *files; files += 2) put(root, files[0], files[1]);
    unsigned quota = cpus_quota_under(root);
    CHECK_EQ(nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
    return quota;
}

#define QUOTA_WITH(...) quota_with((const char *[]){__VA_ARGS__, NULL})
#define MEMBER_OF(text) "proc/self/cgroup", text
#define MOUNTS(text) "proc/self/mountinfo", ("1 0 8:1 / / rw - ext4 /dev/sda1 rw\n" text)
#define USUAL(name, text) ("sys/fs/cgroup/" name), text
#define CONTAINER MEMBER_OF("0::/\n"), USUAL("cgroup.procs", "")

TEST(a_fraction_of_a_cpu_rounds_up) {
    CHECK_EQ(QUOTA_WITH(CONTAINER, USUAL("cpu.max", "250000 100000\n")), 3);
    CHECK_EQ(QUOTA_WITH(CONTAINER, USUAL("cpu.max", "200000 100000\n")), 2);
    CHECK_EQ(QUOTA_WITH(CONTAINER, USUAL("cpu.max", "1000 100000\n")), 1);
}

TEST(no_limit_or_a_damaged_file_is_no_quota) {
    CHECK_EQ(QUOTA_WITH(CONTAINER, USUAL("cpu.max", "max 100000\n")), 0);
    CHECK_EQ(QUOTA_WITH(CONTAINER, USUAL("cpu.max", "100000 0\n")), 0);
    CHECK_EQ(QUOTA_WITH(CONTAINER, USUAL("cpu.max", "")), 0);
    CHECK_EQ(QUOTA_WITH(MEMBER_OF("junk"), MOUNTS("2 - cgroup2\n - cgroup2 a b\n")), 0);
}

TEST(there_is_no_quota_without_proc_and_sys) { CHECK_EQ(QUOTA_WITH("empty", ""), 0); }

TEST(the_tightest_ancestor_decides) {
    CHECK_EQ(QUOTA_WITH(MEMBER_OF("0::/a/b/c\n"), USUAL("a/b/c/cgroup.procs", ""),
                        USUAL("a/b/cpu.max", "800000 100000\n"),
                        USUAL("a/cpu.max", "150000 50000\n"), USUAL("cpu.max", "500000 100000\n")),
             3);
}

TEST(version_1_wins_where_it_has_the_controller) {
    CHECK_EQ(QUOTA_WITH(MEMBER_OF("5:cpuset:/x\n4:cpu,cpuacct:/job\n0::/\n"),
                        USUAL("cpu,cpuacct/job/cgroup.procs", ""),
                        USUAL("cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n"),
                        USUAL("cpu,cpuacct/cpu.cfs_quota_us", "400000\n"),
                        USUAL("cpu,cpuacct/cpu.cfs_period_us", "100000\n")),
             4);
}

TEST(a_container_may_see_only_its_own_part_of_the_hierarchy) {
    CHECK_EQ(QUOTA_WITH(MEMBER_OF("4:cpu:/docker/abc/app\n"),
                        MOUNTS("2 1 0:3 /docker/abc /sys/fs/cgroup/set rw - cgroup x rw,cpuset\n"
                               "3 1 0:4 /docker/ab /elsewhere rw - cgroup x rw,cpu\n"
                               "4 1 0:4 /docker/abc /sys/fs/cgroup/cpu rw - cgroup x rw,cpu\n"),
                        USUAL("cpu/app/cpu.cfs_quota_us", "200000\n"),
                        USUAL("cpu/app/cpu.cfs_period_us", "100000\n")),
             2);
}

TEST(the_hierarchy_may_be_mounted_anywhere) {
    CHECK_EQ(QUOTA_WITH(MEMBER_OF("0::/a:b\n"),
                        MOUNTS("2 1 0:3 / /mnt/my\\040groups rw shared:9 - cgroup2 none rw\n"),
                        "mnt/my groups/a:b/cpu.max", "600000 100000\n", "mnt/cpu.max", "1 1\n"),
             6);
}

TEST(a_process_outside_its_namespace_does_not_take_that_quota) {
    CHECK_EQ(QUOTA_WITH(MEMBER_OF("0::/../other\n"), USUAL("cpu.max", "100000 100000\n"),
                        MOUNTS("2 1 0:3 / /sys/fs/cgroup rw - cgroup2 none rw\n")),
             0);
}

PROCESS_TEST(the_count_follows_the_mask, "OMP_DYNAMIC=false") {
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask)) SKIP("the machine has more CPUs than cpu_set_t");
    CHECK_EQ(cpus_allowed(), CPU_COUNT(&mask));
    CPU_ZERO(&mask);
    CPU_SET(sched_getcpu(), &mask);
    CHECK_EQ(sched_setaffinity(0, sizeof mask, &mask), 0);
    CHECK_EQ(cpus_allowed(), 1);
}
