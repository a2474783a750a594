// The CPUs that this process may use.
#pragma once

#include <stdint.h>

// CPUs in the calling thread's mask now; at least 1. One system call.
unsigned cpus_allowed(void);

// The CPU quota of the process's cgroup and its ancestors, rounded up; 0 when there is none.
// Each call reads it afresh: four system calls, and three for each level of the cgroup's path.
unsigned cpus_quota(void);

// How long such quotas have kept threads from running, in nanoseconds and over all CPUs.
int64_t cpus_throttled_time(void);

// As cpus_quota, with /proc and /sys looked for in the folder `root`.
unsigned cpus_quota_under(const char *root);
