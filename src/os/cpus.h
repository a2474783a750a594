// The CPUs that this process may use.
#pragma once

// CPUs in the calling thread's mask now; at least 1. One system call.
unsigned cpus_allowed(void);

// The CPU quota of the process's cgroup and its ancestors, rounded up; 0 when there is none.
unsigned cpus_quota(void);
