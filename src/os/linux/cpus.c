#include "os/cpus.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cancellation.h"
#include "base/compiler.h"

enum { USUAL_MASK_CPUS = 8192, LARGEST_MASK_CPUS = 1 << 22 };

// 0 when the system refuses; EINVAL then means that its masks are larger than this one.
static unsigned count_allowed(cpu_set_t *mask, size_t size) {
    return sched_getaffinity(0, size, mask) ? 0 : (unsigned)CPU_COUNT_S(size, mask);
}

unsigned cpus_allowed(void) {
    int saved_errno = errno;
    cpu_set_t usual[USUAL_MASK_CPUS / CPU_SETSIZE];
    unsigned count = count_allowed(usual, sizeof usual);
    for (int cpus = 2 * USUAL_MASK_CPUS; !count && errno == EINVAL && cpus <= LARGEST_MASK_CPUS;
         cpus *= 2) {
        cpu_set_t *mask = CPU_ALLOC(cpus);
        if (mask) count = count_allowed(mask, CPU_ALLOC_SIZE(cpus));
        CPU_FREE(mask);
    }
    long online = count ? count : sysconf(_SC_NPROCESSORS_ONLN);
    errno = saved_errno;
    return online > 0 ? (unsigned)online : 1;
}

// The search for the process's cgroup. It is too large for the stack of an application's thread.
struct cgroup {
    const char *root;        // Of the file system.
    const char *controllers; // The hierarchy's name, as "cpu,cpuacct"; "" in version 2.
    const char *path;        // In the hierarchy; "" for its top.
    size_t mount_length;     // The part of `folder` that is the mount point.
    char folder[PATH_MAX];
    char file[PATH_MAX];
    char membership[2 * PATH_MAX]; // /proc/self/cgroup, which the pointers above refer to.
    char mounts[2 * PATH_MAX];     // The buffer through which /proc/self/mountinfo is read.
};

static bool name_file(struct cgroup *group, const char *folder, const char *name) {
    return snprintf(group->file, sizeof group->file, "%s/%s", folder, name) < PATH_MAX;
}

// The kernel hands over each of these files in one read.
static bool read_text(struct cgroup *group, const char *folder, const char *name, char *text,
                      size_t size) {
    int file = name_file(group, folder, name) ? open(group->file, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    return true;
}

static bool lists_cpu_controller(const char *list) {
    for (const char *at = list; (at = strstr(at, "cpu")); at++)
        if ((at == list || at[-1] == ',') && (at[3] == ',' || at[3] == '\0')) return true;
    return false;
}

// Lines are "ID:CONTROLLERS:PATH". A version 1 hierarchy that has the controller wins over
// version 2, which then cannot have it.
static void find_membership(struct cgroup *group) {
    char *rest = group->membership;
    group->controllers = group->path = "";
    if (!read_text(group, group->root, "proc/self/cgroup", rest, sizeof group->membership)) return;
    while (rest && !*group->controllers) {
        char *path = strsep(&rest, "\n");
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || (*controllers && !lists_cpu_controller(controllers))) continue;
        group->controllers = controllers;
        group->path = strcmp(path, "/") == 0 ? "" : path;
    }
}

static bool enter_folder(struct cgroup *group, const char *mount, const char *mount_suffix,
                         const char *path) {
    int length = snprintf(group->folder, sizeof group->folder, "%s%s%s%s", group->root, mount,
                          mount_suffix, path);
    group->mount_length = (size_t)length - strlen(path);
    return length < PATH_MAX;
}

// Where nearly every system mounts the hierarchy. Trying it saves reading the list of mounts.
static bool enter_usual_folder(struct cgroup *group) {
    bool outside_namespace = strncmp(group->path, "/..", 3) == 0;
    return !outside_namespace &&
           enter_folder(group, "/sys/fs/cgroup/", group->controllers, group->path) &&
           name_file(group, group->folder, "cgroup.procs") && access(group->file, F_OK) == 0;
}

// The list of mounts spells a space as \040.
static char *unescape(char *text) {
    char *out = text;
    for (const char *in = text; *in; out++) {
        bool escaped = *in == '\\' && strspn(in + 1, "01234567") >= 3;
        *out = (char)(escaped ? (in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0') : *in);
        in += escaped ? 4 : 1;
    }
    *out = '\0';
    return text;
}

// A line is "ID PARENT DEVICE TOP MOUNT OPTIONS... - TYPE SOURCE OPTIONS". TOP is the cgroup that
// appears at MOUNT: in a container, often the container's own.
static bool enter_mount(struct cgroup *group, char *line) {
    char *tail = strstr(line, " - ");
    if (!tail) return false;
    *tail = '\0';
    tail += strlen(" - ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    const char *options = strsep(&tail, " \n");
    if (!options || strcmp(type, *group->controllers ? "cgroup" : "cgroup2") != 0) return false;
    if (*group->controllers && !lists_cpu_controller(options)) return false;

    for (int field = 0; field < 3; field++) strsep(&line, " ");
    char *top = strsep(&line, " "), *mount = strsep(&line, " ");
    if (!mount) return false;
    size_t top_length = strcmp(top, "/") == 0 ? 0 : strlen(unescape(top));
    if (strncmp(group->path, top, top_length) != 0) return false;
    const char *below = group->path + top_length;
    if ((*below && *below != '/') || strncmp(below, "/..", 3) == 0) return false;
    return enter_folder(group, unescape(mount), "", below);
}

static bool enter_mounted_folder(struct cgroup *group) {
    FILE *mounts =
        name_file(group, group->root, "proc/self/mountinfo") ? fopen(group->file, "re") : NULL;
    if (!mounts) return false;
    setvbuf(mounts, group->mounts, _IOFBF, sizeof group->mounts);
    char *line = NULL;
    size_t size = 0;
    bool found = false;
    while (!found && getline(&line, &size, mounts) > 0) found = enter_mount(group, line);
    free(line);
    fclose(mounts);
    return found;
}

// No limit is "max PERIOD" in version 2 and "-1" in version 1.
static unsigned folder_quota(struct cgroup *group) {
    bool version1 = *group->controllers;
    char text[64], *period_text;
    if (!read_text(group, group->folder, version1 ? "cpu.cfs_quota_us" : "cpu.max", text,
                   sizeof text))
        return 0;
    long long time = strtoll(text, &period_text, 10);
    if (time <= 0) return 0;
    if (version1 && !read_text(group, group->folder, "cpu.cfs_period_us", text, sizeof text))
        return 0;
    long long period = strtoll(version1 ? text : period_text, NULL, 10);
    return period > 0 ? (unsigned)min_u64((time - 1) / period + 1, UINT_MAX) : 0;
}

// Version 1 counts nanoseconds, and version 2 microseconds.
static int64_t folder_throttled_time(struct cgroup *group) {
    const char *key = *group->controllers ? "throttled_time " : "throttled_usec ";
    char text[512];
    if (!read_text(group, group->folder, "cpu.stat", text, sizeof text)) return 0;
    const char *line = strstr(text, key);
    return line ? strtoll(line + strlen(key), NULL, 10) * (*group->controllers ? 1 : 1000) : 0;
}

// Returns the least quota from the process's cgroup up. `throttled` may be NULL.
static unsigned read_quotas(const char *root, int64_t *throttled) {
    HOLD_CANCELLATION();
    int saved_errno = errno;
    unsigned least = 0;
    struct cgroup *group = malloc(sizeof *group);
    if (group) {
        group->root = root;
        find_membership(group);
    }
    for (bool found = group && (enter_usual_folder(group) || enter_mounted_folder(group)); found;) {
        unsigned quota = folder_quota(group);
        if (quota && (!least || quota < least)) least = quota;
        if (quota && throttled) *throttled += folder_throttled_time(group);
        char *last = strrchr(group->folder + group->mount_length, '/');
        if ((found = last)) *last = '\0';
    }
    free(group);
    errno = saved_errno;
    return least;
}

unsigned cpus_quota_under(const char *root) { return read_quotas(root, NULL); }
unsigned cpus_quota(void) { return cpus_quota_under(""); }

int64_t cpus_throttled_time(void) {
    int64_t time = 0;
    read_quotas("", &time);
    return time;
}
