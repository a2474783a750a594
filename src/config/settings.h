// The values of the environment's settings. settings_load fills them once, and only settings_apply
// changes them after. A new setting is a field here and a row in table.c.
#pragma once

#include "base/compiler.h"

enum {
    MAX_THREADS = 32767,           // In one team.
    MAX_ACTIVE_LEVELS = INT32_MAX, // Of nested regions that have more than one thread.
    GNU_ACTIVE_LEVELS = 255,       // The same, for code built by GCC.
    MAX_LIST_LEVELS = 16,          // Values in a list such as OMP_NUM_THREADS=4,2.
    MAX_VALUE_LENGTH = 65536,      // Bytes in the value of one setting.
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

// Without a setting teams fold as under `auto`, but only where the system has traps (os/traps.h).
enum fold_policy { FOLD_UNSET, FOLD_AUTO, FOLD_OFF, FOLD_ALWAYS };

enum display_level { DISPLAY_NOTHING, DISPLAY_STANDARD, DISPLAY_VERBOSE };

// KMP_LIBRARY. The numbers are those of kmp_get_library.
enum library_mode { LIBRARY_SERIAL = 1, LIBRARY_TURNAROUND, LIBRARY_THROUGHPUT };

// Values of spin_ns besides a time.
#define SPIN_ADAPTIVE (-1)
#define SPIN_FOREVER INT64_MAX

struct settings {
    unsigned num_threads[MAX_LIST_LEVELS];
    unsigned num_threads_levels; // 0 when OMP_NUM_THREADS is unset.
    enum bind_policy bind[MAX_LIST_LEVELS];
    unsigned bind_levels; // At least 1. bind[0] is BIND_FALSE when nothing asks for binding.
    bool bind_refused;    // OMP_PROC_BIND=false and the like: proc_bind clauses are ignored.
    bool bind_given;      // OMP_PROC_BIND chose `bind`. Otherwise a placement setting implied it.
    unsigned max_active_levels;  // With OMP_NESTED and the lengths of the lists taken into account.
    unsigned thread_limit;       // 0 for none.
    unsigned num_teams;          // 0 when unset.
    unsigned teams_thread_limit; // 0 when unset.
    unsigned league_threads;     // KMP_TEAMS_THREAD_LIMIT; 0 when unset.
    enum bind_policy league_bind; // KMP_TEAMS_PROC_BIND
    bool shares_with_blas;        // HEDDLE_BLAS
    bool inherit_fp_mode;         // KMP_INHERIT_FP_CONTROL
    bool dynamic;
    bool cancellation;
    enum schedule_kind schedule;
    bool schedule_monotonic;
    int schedule_chunk;   // 0 when not given.
    bool monotonic_loops; // KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE
    int max_task_priority;
    bool task_throttling;      // KMP_ENABLE_TASK_THROTTLING
    bool task_scopes;          // KMP_TASK_STEALING_CONSTRAINT
    int task_deferral;         // KMP_TASKING
    unsigned kept_levels;      // KMP_HOT_TEAMS_MAX_LEVEL
    bool passive;              // OMP_WAIT_POLICY=passive, which wins over all that sets spin_ns.
    bool direct_reduction;     // KMP_FORCE_REDUCTION=atomic or critical.
    size_t stack_size;         // 0 when unset.
    int64_t spin_ns;           // From OMP_WAIT_POLICY, KMP_BLOCKTIME and GOMP_SPINCOUNT.
    enum library_mode library; // Already taken into account in spin_ns and num_threads.
    enum barrier_shape barrier_shape;
    enum fold_policy fold;          // HEDDLE_FOLD
    bool deterministic_reduction;   // KMP_DETERMINISTIC_REDUCTION
    bool greedy_static;             // KMP_SCHEDULE=static,greedy
    bool foreign_threadprivate;     // KMP_FOREIGN_THREADS_THREADPRIVATE
    size_t threadprivate_alignment; // KMP_ALIGN_ALLOC; 0 when unset.
    int default_device;
    bool default_device_given;
    bool uses_helpers; // LIBOMP_USE_HIDDEN_HELPER_TASK
    unsigned helper_threads;
    enum offload_policy target_offload;
    bool display_affinity;
    const char *affinity_format;          // NULL when unset.
    bool offload_trace;                   // HEDDLE_OFFLOAD_TRACE
    size_t gpu_stack_size, gpu_heap_size; // 0 when unset.
    size_t offload_pool;                  // HEDDLE_OFFLOAD_POOL; SIZE_MAX when unset.
    bool tool;                            // OMP_TOOL
    bool check_constructs;                // KMP_CONSISTENCY_CHECK
    bool warnings;                        // KMP_WARNINGS
    bool display_settings;                // KMP_SETTINGS
    bool display_version;                 // KMP_VERSION
    enum display_level display_env;

    // Text that a higher layer parses with scanner.h. It has no spaces or quotes around it, lives
    // as long as the process, and is NULL when the setting is unset or empty.
    const char *places;            // OMP_PLACES
    const char *kmp_affinity;      // KMP_AFFINITY
    const char *hw_subset;         // KMP_HW_SUBSET
    const char *cpu_affinity;      // GOMP_CPU_AFFINITY
    const char *allocator;         // OMP_ALLOCATOR
    const char *tool_libraries;    // OMP_TOOL_LIBRARIES
    const char *tool_verbose_init; // OMP_TOOL_VERBOSE_INIT
    const char *itt_collector;     // INTEL_LIBITTNOTIFY64
    const char *profile;           // HEDDLE_PROFILE
};

extern struct settings settings;

// Reads the environment, on the first call only, and prints what OMP_DISPLAY_ENV, KMP_SETTINGS and
// KMP_VERSION ask for. Any thread may call it.
void settings_load(void);

// Reads the environment anew if the program has changed a setting in it, in which case no other
// thread may be using the runtime. Places stay as they are.
void settings_reload(void);

// Takes "NAME=value", or several joined by '|', as if the environment had held them. No other
// thread may be using the runtime. Control variables already copied from `settings` do not change.
void settings_apply(const char *assignments);

// The settings of an offload device: its control variables come from the names with the suffix
// _ALL, _DEV or _DEV_<device>, and the rest is as on the host.
struct settings settings_of_device(int device);

// Prints the report of OMP_DISPLAY_ENV and omp_display_env on standard error.
void settings_display(bool verbose);
