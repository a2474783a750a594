#include "cli/profile/contention.h"

#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/vector.h"
#include "cli/command.h"
#include "cli/profile/run.h"
#include "os/clock.h"
#include "os/cpus.h"
#include "os/usage.h"

enum {
    SHORTEST_INTERVAL = 50 * MILLISECOND, // The kernel gives idle time in steps of 10 ms.
    REST_PER_LOOK = 200,                  // It rests this many times as long as a look took.
    MOST_CPUS = 8192,
};
// A rival that had less of one CPU is not blamed.
static const double LEAST_RIVAL = 0.05;

static const struct known_pool known_pools[] = {
    {"openblas", "OpenBLAS", "OPENBLAS_NUM_THREADS=1"},
    {"libmkl_tbb_thread", "MKL on TBB", "MKL_THREADING_LAYER=INTEL"},
    {"libblis", "BLIS", "BLIS_NUM_THREADS=1"},
    {"/polars", "Polars", "POLARS_MAX_THREADS=1"},
    {"/numexpr/", "NumExpr", "NUMEXPR_NUM_THREADS=1"},
    {"/tbbpool", "Numba on TBB", "NUMBA_THREADING_LAYER=omp"},
};

// A whole process has no `thread`. The times are those of the last look.
struct watched {
    int process, thread;
    int64_t ran, starved;
    bool is_new;
};

struct watch {
    VECTOR(struct watched) watched;
    uint32_t records, numbered; // Those that it has taken on, and those that it has known of.
    int64_t looked_at, next_look, next_census;
    int64_t throttled, own_time;
    int64_t owed; // Rounding has made the other processes' time this much too long so far.
    int64_t idle[MOST_CPUS];
};

// What happened between two looks.
struct interval {
    int64_t length, starved, team_time;
    int64_t used[RIVALS];
    unsigned threads, running_threads, cpus;
    bool is_whole; // No thread came or went, whose time would seem to be a rival's.
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
};

static FILE *open_in_process(int process, const char *name) {
    char *path = format_text("/proc/%d/%s", process, name);
    FILE *file = fopen(path, "re");
    free(path);
    return file;
}

static void take_on(struct watch *watch, int process, int thread) {
    FOR_EACH (known, watch->watched) {
        if (known->process == process && known->thread == thread) return;
    }
    VECTOR_PUSH(watch->watched, (struct watched){process, thread, .is_new = true});
}

// A record that has its number and is not yet begun gets one more look.
static void take_on_new_threads(const struct run *run, struct watch *watch) {
    for (uint32_t count = recording_count_threads(run); watch->records < count; watch->records++) {
        int process, thread;
        if (recording_find_thread(run, watch->records, &process, &thread)) {
            take_on(watch, process, 0);
            take_on(watch, process, thread);
        } else if (watch->records >= watch->numbered) {
            watch->numbered = count;
            return;
        }
    }
}

// False once it has ended.
static bool read_times(struct watched *watched) {
    if (!watched->thread) {
        clockid_t clock;
        struct timespec time;
        if (clock_getcpuclockid(watched->process, &clock) || clock_gettime(clock, &time))
            return false;
        watched->ran = time.tv_sec * SECOND + time.tv_nsec;
        return true;
    }
    char name[48], text[80], *rest;
    snprintf(name, sizeof name, "task/%d/schedstat", watched->thread);
    FILE *file = open_in_process(watched->process, name);
    bool is_read = file && fgets(text, sizeof text, file);
    if (file) fclose(file);
    if (!is_read) return false;
    watched->ran = strtoll(text, &rest, 10);
    watched->starved = strtoll(rest, NULL, 10);
    return true;
}

static void add_thread(struct interval *interval, struct watched before, struct watched after) {
    __typeof__(interval->mask) mask;
    if (sched_getaffinity(after.thread, sizeof mask, mask) == 0)
        CPU_OR_S(sizeof mask, interval->mask, interval->mask, mask);
    interval->team_time += after.ran - before.ran;
    interval->starved += after.starved - before.starved;
    interval->threads++;
    interval->running_threads += after.ran > before.ran;
}

// Returns the time of all the program's processes.
static int64_t look_at_program(struct watch *watch, struct interval *interval) {
    int64_t time = 0;
    for (size_t i = 0; i < watch->watched.count;) {
        struct watched *watched = &watch->watched.at[i], before = *watched;
        bool is_alive = read_times(watched);
        if (!is_alive || watched->is_new) interval->is_whole = false;
        if (!is_alive) {
            *watched = watch->watched.at[--watch->watched.count];
            continue;
        }
        if (watched->thread) add_thread(interval, before, *watched);
        if (!watched->thread) time += watched->ran - before.ran;
        watched->is_new = false;
        i++;
    }
    return time;
}

// Returns the idle time of the interval's CPUs. A line is "cpuN user nice system idle iowait ...".
static int64_t look_at_cpus(struct watch *watch, struct interval *interval) {
    FILE *file = fopen("/proc/stat", "re");
    int64_t sum = 0, tick = SECOND / sysconf(_SC_CLK_TCK);
    for (char line[512], *at; file && fgets(line, sizeof line, file) && line[0] == 'c';) {
        unsigned long cpu = strtoul(line + strlen("cpu"), &at, 10);
        if (!isdigit((unsigned char)line[strlen("cpu")]) || cpu >= MOST_CPUS) continue;
        int64_t idle = 0;
        for (int field = 0; field < 5; field++) {
            int64_t ticks = strtoll(at, &at, 10);
            if (field >= 3) idle += ticks * tick;
        }
        if (CPU_ISSET_S(cpu, sizeof interval->mask, interval->mask)) {
            sum += idle - watch->idle[cpu];
            interval->cpus++;
        }
        watch->idle[cpu] = idle;
    }
    if (file) fclose(file);
    return sum;
}

static const struct known_pool *find_known_pool(int process) {
    FILE *maps = open_in_process(process, "maps");
    size_t first = COUNT_OF(known_pools);
    for (char line[1024]; maps && fgets(line, sizeof line, maps);)
        for (size_t i = 0; i < first; i++)
            if (strstr(line, known_pools[i].file)) first = i;
    if (maps) fclose(maps);
    return first < COUNT_OF(known_pools) ? &known_pools[first] : NULL;
}

// Heddle's own threads have its name, also those that run no OpenMP code.
static bool is_outside_openmp(const struct watch *watch, int process, int thread) {
    FOR_EACH (known, watch->watched) {
        if (known->thread == thread) return false;
    }
    char name[48];
    snprintf(name, sizeof name, "task/%d/comm", thread);
    FILE *file = open_in_process(process, name);
    bool is_read = file && fgets(name, sizeof name, file);
    if (file) fclose(file);
    return is_read && strncmp(name, "heddle-", strlen("heddle-")) != 0;
}

static unsigned count_other_threads(const struct watch *watch, int process) {
    char *path = format_text("/proc/%d/task", process);
    DIR *tasks = opendir(path);
    unsigned count = 0;
    for (struct dirent *task; tasks && (task = readdir(tasks));)
        count += task->d_name[0] != '.' &&
                 is_outside_openmp(watch, process, (int)strtol(task->d_name, NULL, 10));
    if (tasks) closedir(tasks);
    free(path);
    return count;
}

// Counts the threads outside OpenMP, and looks for a library that is known to keep some.
static void take_census(struct contention *contention) {
    unsigned threads = 0;
    FOR_EACH (watched, contention->watch->watched) {
        if (watched->thread) continue;
        threads += count_other_threads(contention->watch, watched->process);
        if (!contention->pool) contention->pool = find_known_pool(watched->process);
    }
    contention->pool_threads = threads;
}

// Rivals get a little blame even when nobody was starved, since Heddle may have folded its teams
// in order to make room for them.
static void lay_blame(struct contention *contention, const struct interval *interval) {
    double length = (double)interval->length, starved = (double)interval->starved;
    double throttled = (double)min_u64(interval->used[RIVAL_QUOTA], interval->starved);
    contention->blame[RIVAL_QUOTA] += throttled;
    starved -= throttled;

    double weights[RIVALS] = {0}, foreign = 0;
    for (unsigned rival = RIVAL_PROCESSES; rival <= RIVAL_POOL; rival++)
        if ((double)interval->used[rival] >= LEAST_RIVAL * length)
            foreign += weights[rival] = (double)interval->used[rival];
    unsigned running = interval->running_threads;
    if (running > interval->cpus)
        weights[RIVAL_TEAMS] = (double)interval->team_time * (running - interval->cpus) / running;
    double sum = foreign + weights[RIVAL_TEAMS];
    if (sum == 0 || interval->threads + foreign / length <= interval->cpus) {
        contention->blame[RIVAL_NONE] += starved;
        return;
    }
    for (unsigned rival = 0; rival < RIVALS; rival++)
        contention->blame[rival] += (starved + sum / 100) * weights[rival] / sum;
}

static void add_interval(struct contention *contention, struct interval *interval) {
    struct watch *watch = contention->watch;
    int64_t others = interval->used[RIVAL_PROCESSES] - watch->owed;
    interval->used[RIVAL_PROCESSES] = others > 0 ? others : 0;
    watch->owed = interval->used[RIVAL_PROCESSES] - others;
    for (unsigned rival = 0; rival < RIVALS; rival++)
        contention->used[rival] += interval->used[rival];
    contention->observed += interval->length;
    contention->cpus = max_u64(contention->cpus, interval->cpus);
    contention->most_threads = max_u64(contention->most_threads, interval->running_threads);
    lay_blame(contention, interval);
    if ((double)interval->used[RIVAL_POOL] < LEAST_RIVAL * (double)interval->length ||
        contention->observed < watch->next_census)
        return;
    take_census(contention);
    watch->next_census = 4 * contention->observed;
}

int64_t contention_look(struct run *run) {
    struct contention *contention = &run->contention;
    if (!contention->watch) {
        contention->watch = allocate_zeroed(1, sizeof *contention->watch, "the report");
        contention->quota = cpus_quota();
    }
    struct watch *watch = contention->watch;
    int64_t now = clock_ns();
    if (now < watch->next_look) return watch->next_look - now;

    take_on_new_threads(run, watch);
    int64_t began = os_thread_run_time();
    struct interval interval = {.length = now - watch->looked_at, .is_whole = true};
    int64_t program = look_at_program(watch, &interval);
    int64_t idle = interval.threads ? look_at_cpus(watch, &interval) : 0;
    int64_t throttled = contention->quota ? cpus_throttled_time() : 0;
    interval.used[RIVAL_PROCESSES] =
        interval.cpus * interval.length - idle - program - (began - watch->own_time);
    interval.used[RIVAL_POOL] = program - interval.team_time;
    interval.used[RIVAL_QUOTA] = throttled - watch->throttled;
    if (interval.is_whole && interval.cpus) add_interval(contention, &interval);
    watch->looked_at = now;
    watch->throttled = throttled;
    watch->own_time = began;

    int64_t rest =
        (int64_t)max_u64(REST_PER_LOOK * (os_thread_run_time() - began), SHORTEST_INTERVAL);
    watch->next_look = now + rest;
    return rest;
}
