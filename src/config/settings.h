// The values of the environment's settings. settings_load fills them once; they are constant after.
#pragma once

#include "base/compiler.h"

enum {
    MAX_THREADS = 32767,     // In one team.
    MAX_ACTIVE_LEVELS = 255, // Of nested regions that have more than one thread.
    MAX_LIST_LEVELS = 16,    // Values in a list such as OMP_NUM_THREADS=4,2.
};

// The numbers are those of omp_sched_t.
enum schedule_kind {
    SCHEDULE_UNSET, // Each front end supplies the default of the runtime that it replaces.
    SCHEDULE_STATIC,
    SCHEDULE_DYNAMIC,
    SCHEDULE_GUIDED,
    SCHEDULE_AUTO,
};

// The numbers are those of omp_proc_bind_t.
enum bind_policy { BIND_FALSE, BIND_TRUE, BIND_PRIMARY, BIND_CLOSE, BIND_SPREAD };

enum offload_policy { OFFLOAD_DISABLED, OFFLOAD_DEFAULT, OFFLOAD_MANDATORY };

enum barrier_shape { SHAPE_AUTO, SHAPE_LINEAR, SHAPE_TREE, SHAPE_HYPERCUBE, SHAPE_HIERARCHICAL };

// Values of spin_ns besides a time.
#define SPIN_ADAPTIVE (-1)
#define SPIN_FOREVER INT64_MAX

struct settings {
    unsigned num_threads[MAX_LIST_LEVELS];
    unsigned num_threads_levels; // 0 when OMP_NUM_THREADS is unset.
    enum bind_policy bind[MAX_LIST_LEVELS];
    unsigned bind_levels;       // At least 1. bind[0] is BIND_FALSE when nothing asks for binding.
    bool bind_refused;          // OMP_PROC_BIND=false and the like: proc_bind clauses are ignored.
    unsigned max_active_levels; // With OMP_NESTED and the lengths of the lists taken into account.
    unsigned thread_limit;      // 0 for none.
    unsigned num_teams;         // 0 when unset.
    unsigned teams_thread_limit; // 0 when unset.
    bool dynamic;
    bool cancellation;
    enum schedule_kind schedule;
    bool schedule_monotonic;
    int schedule_chunk; // 0 when not given.
    int max_task_priority;
    size_t stack_size; // 0 when unset.
    int64_t spin_ns;   // From OMP_WAIT_POLICY, KMP_BLOCKTIME and GOMP_SPINCOUNT.
    enum barrier_shape barrier_shape;
    bool deterministic_reduction; // KMP_DETERMINISTIC_REDUCTION
    int default_device;
    enum offload_policy target_offload;
    bool display_affinity;
    const char *affinity_format;
};

extern struct settings settings;

// Reads the environment, on the first call only. Any thread may call it.
void settings_load(void);
