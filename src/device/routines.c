// The routines that query and set control variables, and the timers.
#include "team.h"

#include <omp.h>

// Threads

int omp_get_thread_num(void) { return (int)thread_number(); }
int omp_get_num_threads(void) { return (int)team_size(); }
int omp_get_thread_limit(void) { return (int)team_capacity(); }
int omp_get_level(void) { return (region_threads != NO_REGION) + (int)nested_levels(); }
int omp_get_active_level(void) { return region_threads != NO_REGION && region_size() > 1; }
int omp_in_parallel(void) { return omp_get_active_level(); }
uint16_t __kmpc_parallel_level(location, int32_t) { return (uint16_t)omp_get_level(); }

// Only the region at level 1 can have more than one thread.
int omp_get_ancestor_thread_num(int level) {
    if (level < 0 || level > omp_get_level()) return -1;
    return level == 1 ? (int)thread_in_block() : 0;
}

int omp_get_team_size(int level) {
    if (level < 0 || level > omp_get_level()) return -1;
    return level == 1 ? (int)region_size() : 1;
}

void omp_set_num_threads(int threads) {
    if (threads > 0) SET_CONTROL(threads, (uint16_t)MIN(threads, UINT16_MAX));
}

int omp_get_max_threads(void) {
    int threads = CONTROL(threads);
    return threads ? threads : (int)team_capacity();
}

void omp_set_dynamic(int dynamic) { SET_CONTROL(dynamic, dynamic != 0); }
int omp_get_dynamic(void) { return CONTROL(dynamic); }

int omp_get_supported_active_levels(void) { return 1; }
int omp_get_max_active_levels(void) { return !CONTROL(no_active_levels); }
void omp_set_max_active_levels(int levels) {
    if (levels >= 0) SET_CONTROL(no_active_levels, levels == 0);
}

int omp_get_nested(void) { return false; }
void omp_set_nested(int nested) {
    if (nested) omp_set_max_active_levels(omp_get_supported_active_levels());
}

enum { MONOTONIC = 0x80 };

void omp_set_schedule(omp_sched_t kind, int chunk) {
    uint32_t plain = kind & ~omp_sched_monotonic;
    if (plain < omp_sched_static || plain > omp_sched_auto) return;
    int least = plain == omp_sched_dynamic || plain == omp_sched_guided;
    SET_CONTROL(schedule_kind, (uint8_t)(plain | (plain != kind ? MONOTONIC : 0)));
    SET_CONTROL(schedule_chunk, MAX(chunk, least));
}

void omp_get_schedule(omp_sched_t *kind, int *chunk) {
    uint32_t stored = CONTROL(schedule_kind);
    if (stored) {
        *kind = (stored & ~MONOTONIC) | (stored & MONOTONIC ? omp_sched_monotonic : 0);
        *chunk = CONTROL(schedule_chunk);
    } else {
        *kind = MAX(heddle_device_environment.schedule_kind, omp_sched_static);
        *chunk = heddle_device_environment.schedule_chunk;
    }
}

int omp_get_cancellation(void) { return false; }
int omp_get_max_task_priority(void) { return 0; }

// Teams. The size of a league is fixed when its kernel is launched, so only the host's values of
// these two variables have any effect.

int omp_get_num_teams(void) { return (int)grid_size(); }
int omp_get_team_num(void) { return (int)block_in_grid(); }
int omp_get_max_teams(void) { return heddle_device_environment.teams; }
int omp_get_teams_thread_limit(void) { return heddle_device_environment.teams_thread_limit; }

void omp_set_num_teams(int teams) {
    if (teams > 0) heddle_device_environment.teams = teams;
}

void omp_set_teams_thread_limit(int limit) {
    if (limit > 0) heddle_device_environment.teams_thread_limit = limit;
}

// Devices

int omp_is_initial_device(void) { return false; }
int omp_get_num_procs(void) { return heddle_device_environment.processors; }
int omp_get_device_num(void) { return heddle_device_environment.device_number; }
int omp_get_num_devices(void) { return heddle_device_environment.device_count; }
int omp_get_initial_device(void) { return heddle_device_environment.device_count; }

void omp_set_default_device(int device) { SET_CONTROL(default_device, device ^ INT32_MIN); }

int omp_get_default_device(void) {
    int stored = (int)CONTROL(default_device);
    return stored ? stored ^ INT32_MIN : heddle_device_environment.default_device;
}

// Places: the device has none.

omp_proc_bind_t omp_get_proc_bind(void) { return omp_proc_bind_false; }
int omp_get_num_places(void) { return 0; }
int omp_get_place_num(void) { return -1; }
int omp_get_place_num_procs(int) { return 0; }
void omp_get_place_proc_ids(int, int *) {}
int omp_get_partition_num_places(void) { return 0; }
void omp_get_partition_place_nums(int *) {}

// No tool runs on the device.
int omp_control_tool(int, int, void *) { return omp_control_tool_notool; }

// Timers. The counter is in nanoseconds, and advances at least once a microsecond.

double omp_get_wtime(void) { return (double)__nvvm_read_ptx_sreg_globaltimer() * 1e-9; }
double omp_get_wtick(void) { return 1e-6; }
