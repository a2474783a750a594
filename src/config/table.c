#include "config/table.h"

#include <limits.h>
#include <string.h>

#include "config/values.h"

const struct settings default_settings = {
    .bind_levels = 1,
    .max_active_levels = 1,
    .league_bind = BIND_SPREAD,
    .inherit_fp_mode = true,
    .shares_with_blas = true,
    .uses_helpers = true,
    .helper_threads = 8,
    .task_throttling = true,
    .task_scopes = true,
    .task_deferral = 2,
    .kept_levels = 1,
    .foreign_threadprivate = true,
    .spin_ns = SPIN_ADAPTIVE,
    .library = LIBRARY_THROUGHPUT,
    .target_offload = OFFLOAD_DEFAULT,
    .offload_pool = SIZE_MAX,
    .tool = true,
    .warnings = true,
};

// clang-format off
#define ROW(name_, group_, fallback_, meaning_, ...) \
    {.name = name_, .group = GROUP_##group_, .fallback = fallback_, .meaning = meaning_, __VA_ARGS__}
#define FIELD(type_, field) .type = &type_##_value, .offset = offsetof(struct settings, field)
#define OWN(type_) .type = &type_##_value
#define RANGE(min_, max_) .min = (min_), .max = (max_)
#define KEYWORDS(...) .keywords = (const struct keyword[]){__VA_ARGS__, {NULL, 0}}
#define NO_EFFECT(name_, reason) {.name = name_, .group = GROUP_UNUSED, .meaning = reason}

static const struct keyword barrier_patterns[] = {
    {"auto", SHAPE_AUTO}, {"linear", SHAPE_LINEAR}, {"tree", SHAPE_TREE},
    {"hypercube", SHAPE_HYPERCUBE}, {"hyper", SHAPE_HYPERCUBE},
    {"hierarchical", SHAPE_HIERARCHICAL}, {"dist", SHAPE_HIERARCHICAL}, {NULL, 0}};
#define BARRIER_PATTERN(name_) \
    ROW(name_, WAITING, "unset", "As `HEDDLE_BARRIER`. The first pattern decides.", \
        FIELD(barrier_pattern, barrier_shape), .keywords = barrier_patterns)

#define ALWAYS_ON "Heddle always behaves as if this were on."
#define BY_HWLOC "The topology comes from hwloc."
#define CHOSEN "It changes only speed, and Heddle makes this choice itself."
#define FOR_OPENACC "The program's own libgomp, which runs OpenACC, reads it."
#define NO_SUCH_PART "It tunes a mechanism that Heddle does not have."
#define ALL_FRAMES "An ITT collector is always told of frames as in mode 3."
#define PEER_DEBUG "It serves the debugging or tracing of the other runtime."

const struct setting setting_table[] = {
    ROW("KMP_WARNINGS", MESSAGES, "true", "Whether Heddle prints warnings.",
        FIELD(switch, warnings)),
    ROW("OMP_DISPLAY_ENV", MESSAGES, "false",
        "Prints the standard settings when the runtime starts; `verbose` adds the others.",
        FIELD(keyword, display_env),
        KEYWORDS({"false", DISPLAY_NOTHING}, {"true", DISPLAY_STANDARD},
                 {"verbose", DISPLAY_VERBOSE})),
    ROW("KMP_SETTINGS", MESSAGES, "false",
        "Prints what was set, and every value in force, when the runtime starts.",
        FIELD(switch, display_settings)),
    ROW("KMP_VERSION", MESSAGES, "false", "Prints Heddle's version when the runtime starts.",
        FIELD(switch, display_version)),

    ROW("KMP_PLACE_THREADS", PLACEMENT, "unset", "An older name of `KMP_HW_SUBSET`.",
        FIELD(binding_text, hw_subset), .flags = SETTING_TEXT, .accepted = "as KMP_HW_SUBSET"),
    ROW("KMP_HW_SUBSET", PLACEMENT, "the whole machine",
        "The part of the machine to use. Turns binding on.",
        FIELD(binding_text, hw_subset), .flags = SETTING_TEXT,
        .accepted = "counts of sockets, cores and threads, such as 1s,4c,1t"),
    ROW("GOMP_CPU_AFFINITY", PLACEMENT, "unset", "Binds threads to these CPUs in turn.",
        FIELD(binding_text, cpu_affinity), .flags = SETTING_TEXT,
        .accepted = "CPUs and ranges, such as 0 3 8-15:2"),
    ROW("OMP_PLACES", PLACEMENT, "unset", "The places that threads are bound to. Turns binding on.",
        FIELD(binding_text, places), .flags = SETTING_TEXT,
        .accepted = "threads, cores, ll_caches, numa_domains, sockets, or a list such as {0:4}:2:4"),
    ROW("OMP_PROC_BIND", PLACEMENT, "false, unless another setting binds",
        "How a team spreads over its places, for each level of nesting. `false` also turns "
        "`proc_bind` clauses off. `master` is the deprecated spelling of `primary`.",
        OWN(proc_bind)),
    ROW("KMP_AFFINITY", PLACEMENT, "unset", "Binds threads in libomp's terms, and reports on it.",
        FIELD(kmp_affinity, kmp_affinity), .flags = SETTING_TEXT,
        .accepted = "compact, scatter, balanced, explicit, none or disabled, with modifiers"),
    ROW("KMP_TEAMS_PROC_BIND", PLACEMENT, "spread",
        "How the teams of a league spread over the places, in code built by clang. `true` is "
        "`spread`, and `false` is `primary`.", FIELD(keyword, league_bind),
        KEYWORDS({"spread", BIND_SPREAD}, {"close", BIND_CLOSE}, {"primary", BIND_PRIMARY},
                 {"true", BIND_SPREAD}, {"false", BIND_PRIMARY})),
    ROW("OMP_DISPLAY_AFFINITY", PLACEMENT, "false",
        "Each thread prints its affinity in its first region, and again when it changes.",
        FIELD(switch, display_affinity)),
    ROW("OMP_AFFINITY_FORMAT", PLACEMENT, "that of libgomp for code built by GCC, and otherwise libomp's",
        "The format of those lines. Case, spaces and quotes are kept.",
        FIELD(text, affinity_format), .flags = SETTING_TEXT | SETTING_VERBATIM,
        .accepted = "text with fields such as %n and %{thread_affinity}"),

    ROW("OMP_NUM_THREADS", TEAMS, "the allowed CPUs, or the cgroup's quota if that is less",
        "The size of a team, for each level of nesting. A quota never lowers it.",
        OWN(num_threads)),
    ROW("OMP_DYNAMIC", TEAMS, "false", 
        "Whether a team may be smaller than was asked. It then has the size that is measured to be "
        "fastest.",
        FIELD(switch, dynamic)),
    ROW("OMP_NESTED", TEAMS, "false", "Deprecated: sets `OMP_MAX_ACTIVE_LEVELS` to no limit or to 1.",
        OWN(nested)),
    ROW("OMP_MAX_ACTIVE_LEVELS", TEAMS,
        "1, or no limit if OMP_NUM_THREADS or OMP_PROC_BIND is a list",
        "How many nested regions may have more than one thread. Code built by GCC gets at most 255.",
        FIELD(integer, max_active_levels), RANGE(0, MAX_ACTIVE_LEVELS), .flags = SETTING_CAPPED),
    ROW("KMP_ALL_THREADS", TEAMS, "no limit", "As `OMP_THREAD_LIMIT`.",
        FIELD(thread_limit, thread_limit), RANGE(1, INT_MAX), .flags = SETTING_CAPPED),
    ROW("KMP_DEVICE_THREAD_LIMIT", TEAMS, "no limit", "As `OMP_THREAD_LIMIT`.",
        FIELD(thread_limit, thread_limit), RANGE(1, INT_MAX), .flags = SETTING_CAPPED),
    ROW("OMP_THREAD_LIMIT", TEAMS, "no limit", "The most threads in one contention group.",
        FIELD(thread_limit, thread_limit), RANGE(1, INT_MAX),
        .flags = SETTING_CAPPED),
    ROW("OMP_NUM_TEAMS", TEAMS, "chosen for each construct",
        "The teams of a `teams` construct without `num_teams`.",
        FIELD(integer, num_teams), RANGE(1, INT_MAX), .flags = SETTING_PER_DEVICE),
    ROW("OMP_TEAMS_THREAD_LIMIT", TEAMS, "chosen for each construct",
        "The most threads in each team of a `teams` construct without `thread_limit`.",
        FIELD(integer, teams_thread_limit), RANGE(1, INT_MAX), .flags = SETTING_PER_DEVICE),
    ROW("KMP_TEAMS_THREAD_LIMIT", TEAMS, "no limit",
        "The most threads in all the teams of a league together, and so the most teams, in code "
        "built by clang.", FIELD(integer, league_threads), RANGE(1, MAX_THREADS),
        .flags = SETTING_CAPPED),
    ROW("HEDDLE_FOLD", TEAMS, "auto on x86-64 with Linux 5.11 or later, and otherwise off",
        "Whether the members of a team take turns on fewer kernel threads: when that is measured "
        "to be faster, never, or whenever it is safe.", FIELD(keyword, fold),
        KEYWORDS({"default", FOLD_UNSET}, {"auto", FOLD_AUTO}, {"off", FOLD_OFF}, {"always", FOLD_ALWAYS},
                 {"false", FOLD_OFF}, {"no", FOLD_OFF}, {"0", FOLD_OFF}),
        .accepted = "auto, off or always"),
    ROW("HEDDLE_BLAS", TEAMS, "true",
        "Whether idle workers run the jobs of an OpenBLAS that has threads of its own.",
        FIELD(switch, shares_with_blas)),
    ROW("KMP_HOT_TEAMS_MAX_LEVEL", TEAMS, "1",
        "Teams down to this level of nesting keep their workers, and so their threadprivate data.",
        FIELD(integer, kept_levels), RANGE(0, INT_MAX), .flags = SETTING_CAPPED),
    ROW("KMP_INHERIT_FP_CONTROL", TEAMS, "true",
        "Whether workers take on the primary thread's floating-point mode at each region.",
        FIELD(switch, inherit_fp_mode)),

    ROW("KMP_LIBRARY", WAITING, "throughput",
        "`turnaround` is `OMP_WAIT_POLICY=active`; `serial` makes the default team one thread.",
        FIELD(library, library),
        KEYWORDS({"throughput", LIBRARY_THROUGHPUT}, {"turnaround", LIBRARY_TURNAROUND},
                 {"serial", LIBRARY_SERIAL})),
    ROW("OMP_WAIT_POLICY", WAITING, "spin for an adaptive time, then sleep",
        "`active` threads spin while they wait. `passive` ones sleep at once, whatever the two "
        "settings below say.",
        OWN(wait_policy), KEYWORDS({"active", 1}, {"passive", 0})),
    ROW("GOMP_SPINCOUNT", WAITING, "adaptive",
        "The longest that a waiting thread spins before it sleeps, in rounds of 10 ns.", OWN(spin_count)),
    ROW("KMP_BLOCKTIME", WAITING, "adaptive",
        "The longest that a waiting thread spins before it sleeps. A bare number is in milliseconds.",
        OWN(block_time)),
    BARRIER_PATTERN("KMP_REDUCTION_BARRIER_PATTERN"),
    BARRIER_PATTERN("KMP_FORKJOIN_BARRIER_PATTERN"),
    BARRIER_PATTERN("KMP_PLAIN_BARRIER_PATTERN"),
    ROW("HEDDLE_BARRIER", WAITING, "auto",
        "The shape of the tree that carries a team's launch, barriers, reductions and join.",
        FIELD(keyword, barrier_shape), .keywords = barrier_patterns,
        .accepted = "auto, linear, tree, hypercube or hierarchical"),

    ROW("OMP_SCHEDULE", WORK, "dynamic,1 in code built by GCC, and static in code built by clang",
        "The schedule of `schedule(runtime)` loops.", OWN(schedule)),
    ROW("KMP_SCHEDULE", WORK, "static,balanced",
        "How a `static` loop without a chunk size is split, in code built by clang: evenly, or "
        "(`greedy`) in equal parts and a smaller last one. Both forms of `guided` are the same.",
        OWN(schedule_variants)),
    ROW("OMP_CANCELLATION", WORK, "false", "Whether `cancel` constructs take effect.",
        FIELD(switch, cancellation)),
    ROW("OMP_MAX_TASK_PRIORITY", WORK, "0", "The highest priority that a task can have.",
        FIELD(integer, max_task_priority), RANGE(0, INT_MAX)),
    ROW("KMP_FORCE_MONOTONIC_DYNAMIC_SCHEDULE", WORK, "false",
        "Hands out the chunks of every dynamic loop in rising order. Code built by GCC always gets "
        "that.", FIELD(switch, monotonic_loops)),
    ROW("KMP_ENABLE_TASK_THROTTLING", WORK, "true",
        "Whether a thread with 256 tasks queued runs the next one on the spot, in code built by "
        "clang.", FIELD(switch, task_throttling)),
    ROW("KMP_TASKING", WORK, "2", "With 0, code built by clang runs each task on the spot.",
        FIELD(integer, task_deferral), RANGE(0, 2)),
    ROW("KMP_TASK_STEALING_CONSTRAINT", WORK, "true",
        "Whether a thread that waits inside a task starts only that task's descendants.",
        FIELD(switch, task_scopes)),
    ROW("KMP_FORCE_REDUCTION", WORK, "unset",
        "`tree` is `KMP_DETERMINISTIC_REDUCTION=true`. With the others, each thread adds its own "
        "part to the result and waits for nobody.",
        OWN(reduction_method), KEYWORDS({"tree", 1}, {"atomic", 0}, {"critical", 0}),
        .accepted = "tree, atomic or critical"),
    ROW("KMP_DETERMINISTIC_REDUCTION", WORK, "false",
        "Combines the reductions of code built by clang in the same order every time.",
        FIELD(switch, deterministic_reduction)),

    ROW("GOMP_STACKSIZE", MEMORY, "unset", "As `OMP_STACKSIZE`.",
        FIELD(stack, stack_size), .min = 1024),
    ROW("OMP_STACKSIZE", MEMORY, "the process's stack limit, and at least 8M",
        "The stack of each thread that Heddle starts. A bare number is in K (1,024 bytes).",
        FIELD(stack, stack_size), .min = 1024),
    ROW("KMP_STACKSIZE", MEMORY, "unset", "As `OMP_STACKSIZE`, but a bare number is in bytes.",
        FIELD(stack, stack_size), .min = 1),
    ROW("KMP_ALIGN_ALLOC", MEMORY, "that of the variable, and at least 128",
        "The alignment of the threadprivate copies that the runtime makes, for flang and for "
        "clang's `-fnoopenmp-use-tls`.", FIELD(size, threadprivate_alignment)),
    ROW("KMP_FOREIGN_THREADS_THREADPRIVATE", MEMORY, "true",
        "Whether the program's own threads get such copies. If not, they share the variable.",
        FIELD(switch, foreign_threadprivate)),
    ROW("OMP_ALLOCATOR", MEMORY, "omp_default_mem_alloc", "The default allocator.",
        FIELD(text, allocator), .flags = SETTING_TEXT | SETTING_SHOWS_DEFAULT,
        .accepted = "a predefined allocator, or a memory space and traits, such as "
                    "omp_default_mem_space:alignment=64"),

    ROW("OMP_TARGET_OFFLOAD", DEVICES, "default",
        "`mandatory` stops the program if a `target` region cannot run on its device; `disabled` "
        "runs every one on the host.", FIELD(keyword, target_offload),
        KEYWORDS({"default", OFFLOAD_DEFAULT}, {"mandatory", OFFLOAD_MANDATORY},
                 {"disabled", OFFLOAD_DISABLED})),
    ROW("OMP_DEFAULT_DEVICE", DEVICES, "0", "The device of constructs without a `device` clause.",
        FIELD(default_device, default_device), RANGE(0, INT_MAX)),
    ROW("LIBOMP_USE_HIDDEN_HELPER_TASK", DEVICES, "true",
        "Whether helper threads run the `target nowait` regions of clang's code that stay on the "
        "host.", FIELD(switch, uses_helpers)),
    ROW("LIBOMP_NUM_HIDDEN_HELPER_THREADS", DEVICES, "8",
        "The most of those threads. They start on demand, and end when idle.",
        FIELD(integer, helper_threads), RANGE(0, 1024)),
    ROW("HEDDLE_OFFLOAD_TRACE", DEVICES, "false", "Lists each transfer and kernel launch.",
        FIELD(switch, offload_trace)),
    ROW("HEDDLE_OFFLOAD_POOL", DEVICES, "1/32 of the device's memory; 0 on the virtual GPU",
        "How much freed device memory is kept for reuse, in blocks of up to 32M.",
        FIELD(size, offload_pool), .flags = SETTING_PER_DEVICE),
    ROW("HEDDLE_GPU_STACK_SIZE", DEVICES, "what the device code needs",
        "The stack of each GPU thread.", FIELD(size, gpu_stack_size), .flags = SETTING_PER_DEVICE),
    ROW("HEDDLE_GPU_HEAP_SIZE", DEVICES, "256M plus shared locals, if it is used",
        "The heap of `malloc` on the GPU.",
        FIELD(size, gpu_heap_size), .flags = SETTING_PER_DEVICE),
    ROW("HEDDLE_VGPU_ARCH", DEVICES, "sm_90",
        "The GPU that the virtual GPU plays. `heddle run --arch` sets it.",
        .accepted = "an architecture from sm_70 to sm_121"),
    ROW("HEDDLE_VGPU_DEVICES", DEVICES, "1",
        "How many devices the virtual GPU shows. `heddle run --devices` sets it.",
        .accepted = "an integer"),
    ROW("HEDDLE_VGPU_FULL_SIZE", DEVICES, "false",
        "Whether the virtual GPU has all the multiprocessors and memory of the GPU that it plays. "
        "`heddle run --full-size` sets it.",
        .accepted = "true or false"),
    ROW("HEDDLE_VGPU_SEED", DEVICES, "0",
        "The seed of the virtual GPU's scheduler. `heddle run --seed` sets it.",
        .accepted = "an integer"),
    ROW("HEDDLE_VGPU_STEP_LIMIT", DEVICES, "unset",
        "The steps after which the virtual GPU stops a kernel. `heddle run --step-limit` sets it.",
        .accepted = "an integer"),
    ROW("HEDDLE_VGPU_UNIFIED", DEVICES, "false",
        "Whether kernels on the virtual GPU may use any host memory. `heddle run "
        "--unified-memory` sets it.",
        .accepted = "true or false"),

    ROW("OMP_TOOL", TOOLS, "enabled", "Whether the runtime looks for an OMPT tool.",
        FIELD(switch, tool), KEYWORDS({"enabled", 1}, {"disabled", 0}),
        .accepted = "enabled or disabled"),
    ROW("OMP_TOOL_LIBRARIES", TOOLS, "unset", "Libraries to try, in turn, as the OMPT tool.",
        FIELD(text, tool_libraries), .flags = SETTING_TEXT | SETTING_PATH,
        .accepted = "paths separated by colons"),
    ROW("OMP_TOOL_VERBOSE_INIT", TOOLS, "disabled", "Where the search for a tool is logged.",
        FIELD(text, tool_verbose_init), .flags = SETTING_TEXT | SETTING_SHOWS_DEFAULT | SETTING_PATH,
        .accepted = "disabled, stdout, stderr or a file's path"),
    ROW("KMP_CONSISTENCY_CHECK", TOOLS, "none", "Reports the misuse of constructs and locks.",
        FIELD(switch, check_constructs), KEYWORDS({"all", 1}, {"none", 0}),
        .accepted = "all or none"),
    ROW("INTEL_LIBITTNOTIFY64", TOOLS, "unset", "The ITT collector to report to. VTune sets it.",
        FIELD(text, itt_collector), .flags = SETTING_TEXT | SETTING_PATH,
        .accepted = "a library's path"),
    ROW("HEDDLE_PROFILE", TOOLS, "unset",
        "The recording that threads write their profile to. `heddle profile` sets it.",
        FIELD(text, profile), .flags = SETTING_TEXT | SETTING_PATH, .accepted = "a file's path"),

    ROW("HEDDLE_CC", TOOLS, "CC, or else the first found",
        "The compiler of `heddle cc`.", .accepted = "a command"),
    ROW("HEDDLE_CXX", TOOLS, "CXX, or else the first found",
        "The compiler of `heddle c++`.", .accepted = "a command"),
    ROW("HEDDLE_FC", TOOLS, "FC, or else the first found",
        "The compiler of `heddle fc`.", .accepted = "a command"),

    NO_EFFECT("OMP_DEBUG", "Heddle has no interface for debuggers (OMPD)."),
    NO_EFFECT("KMP_DUPLICATE_LIB_OK", ALWAYS_ON),
    NO_EFFECT("KMP_INIT_AT_FORK", ALWAYS_ON),
    NO_EFFECT("KMP_CPUINFO_FILE", BY_HWLOC),
    NO_EFFECT("KMP_TOPOLOGY_METHOD", BY_HWLOC),
    NO_EFFECT("KMP_ATOMIC_MODE", CHOSEN),
    NO_EFFECT("KMP_DYNAMIC_MODE", CHOSEN),
    NO_EFFECT("KMP_FORKJOIN_BARRIER", CHOSEN),
    NO_EFFECT("KMP_HOT_TEAMS_MODE", CHOSEN),
    NO_EFFECT("KMP_HIDDEN_HELPER_AFFINITY", CHOSEN),
    NO_EFFECT("KMP_LOCK_KIND", CHOSEN),
    NO_EFFECT("KMP_PLAIN_BARRIER", CHOSEN),
    NO_EFFECT("KMP_REDUCTION_BARRIER", CHOSEN),
    NO_EFFECT("KMP_SPIN_BACKOFF_PARAMS", CHOSEN),
    NO_EFFECT("KMP_TASKLOOP_MIN_TASKS", CHOSEN),
    NO_EFFECT("KMP_USE_YIELD", CHOSEN),
    NO_EFFECT("KMP_ADAPTIVE_LOCK_PROPS", NO_SUCH_PART),
    NO_EFFECT("KMP_ALL_THREADPRIVATE", NO_SUCH_PART),
    NO_EFFECT("KMP_DISP_NUM_BUFFERS", NO_SUCH_PART),
    NO_EFFECT("KMP_GTID_MODE", NO_SUCH_PART),
    NO_EFFECT("KMP_HANDLE_SIGNALS", NO_SUCH_PART),
    NO_EFFECT("KMP_LOAD_BALANCE_INTERVAL", NO_SUCH_PART),
    NO_EFFECT("KMP_MALLOC_POOL_INCR", NO_SUCH_PART),
    NO_EFFECT("KMP_MWAIT_HINTS", NO_SUCH_PART),
    NO_EFFECT("KMP_NESTING_MODE", NO_SUCH_PART),
    NO_EFFECT("KMP_NUM_LOCKS_IN_BLOCK", NO_SUCH_PART),
    NO_EFFECT("KMP_STACKOFFSET", NO_SUCH_PART),
    NO_EFFECT("KMP_STACKPAD", NO_SUCH_PART),
    NO_EFFECT("KMP_TPAUSE", NO_SUCH_PART),
    NO_EFFECT("KMP_USER_LEVEL_MWAIT", NO_SUCH_PART),
    NO_EFFECT("GOMP_DEBUG", PEER_DEBUG),
    NO_EFFECT("KMP_ABORT_DELAY", PEER_DEBUG),
    NO_EFFECT("KMP_FORKJOIN_FRAMES", ALL_FRAMES),
    NO_EFFECT("KMP_FORKJOIN_FRAMES_MODE", ALL_FRAMES),
    NO_EFFECT("KMP_ITT_PREPARE_DELAY", PEER_DEBUG),
    NO_EFFECT("KMP_STORAGE_MAP", PEER_DEBUG),
    NO_EFFECT("GOMP_OPENACC_DIM", FOR_OPENACC),
};
// clang-format on

const size_t setting_count = COUNT_OF(setting_table);

bool setting_is_standard(const struct setting *setting) {
    return strncmp(setting->name, "OMP_", strlen("OMP_")) == 0;
}
