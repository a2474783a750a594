// All but ompt_finalize_tool are safe in a signal handler: they take no lock and allocate nothing.
#include "tools/ompt/inquiry.h"

#include <string.h>

#include "core/device/device.h"
#include "os/threads.h"
#include "tools/ompt/ompt.h"
#include "tools/ompt/records.h"
#include "topo/places.h"

enum { NOT_THERE = 0, AVAILABLE = 2 };
enum { INVALID_DEVICE = -2 }; // LLVM's omp_invalid_device.

static int processor_count, place_count, host_device;

int inquiry_prepare(void) {
    processor_count = (int)placement_num_cpus();
    place_count = (int)places_count();
    return host_device = device_count();
}

struct named_value {
    int value;
    const char *name;
};

static int enumerate(const struct named_value table[], size_t count, int current, int *next,
                     const char **next_name) {
    for (size_t i = 0; i + 1 < count; i++) {
        if (table[i].value != current) continue;
        *next = table[i + 1].value;
        *next_name = table[i + 1].name;
        return 1;
    }
    return 0;
}

#define STATE(name) {ompt_state_##name, "ompt_state_" #name}

static int enumerate_states(int current, int *next, const char **next_name) {
    static const struct named_value states[] = {
        STATE(undefined),
        STATE(work_serial),
        STATE(work_parallel),
        STATE(work_reduction),
        STATE(wait_barrier_implicit_parallel),
        STATE(wait_barrier_implicit_workshare),
        STATE(wait_barrier_explicit),
        STATE(wait_barrier_implementation),
        STATE(wait_barrier_teams),
        STATE(wait_taskwait),
        STATE(wait_taskgroup),
        STATE(wait_lock),
        STATE(wait_critical),
        STATE(wait_atomic),
        STATE(wait_ordered),
        STATE(wait_target),
        STATE(wait_target_map),
        STATE(wait_target_update),
        STATE(idle),
        STATE(overhead),
    };
    return enumerate(states, COUNT_OF(states), current, next, next_name);
}

static int enumerate_mutex_impls(int current, int *next, const char **next_name) {
    static const struct named_value impls[] = {{ompt_mutex_impl_none, NULL},
                                               {MUTEX_IMPL_FUTEX, "heddle_spin_then_futex"},
                                               {MUTEX_IMPL_TURN, "heddle_ordered_turn"}};
    return enumerate(impls, COUNT_OF(impls), current, next, next_name);
}

static ompt_data_t *get_thread_data(void) {
    struct thread_record *thread = record_of_thread();
    return thread ? &thread->data : NULL;
}

static int get_state(ompt_wait_id_t *wait_id) {
    const struct task_record *task = current_record();
    if (wait_id) *wait_id = task ? task->wait_id : ompt_wait_id_none;
    if (task) return load_acquire(&task->state);
    return record_of_thread() ? ompt_state_idle : ompt_state_work_serial;
}

static int get_parallel_info(int level, ompt_data_t **parallel_data, int *team_size) {
    const struct task_record *task = level < 0 ? NULL : current_record();
    for (; task && level; task = task->below)
        if (task->flags & (ompt_task_implicit | ompt_task_initial)) level--;
    if (!task) return NOT_THERE;
    if (parallel_data) *parallel_data = task->parallel;
    if (team_size) *team_size = (int)task->team_size;
    return AVAILABLE;
}

static int get_task_info(int level, int *flags, ompt_data_t **task_data, ompt_frame_t **frame,
                         ompt_data_t **parallel_data, int *thread_num) {
    struct task_record *task = level < 0 ? NULL : current_record();
    while (task && level--) task = task->below;
    if (!task) return NOT_THERE;
    // The task that began a region of one thread waits for that region's task, as for any
    // undeferred.
    bool is_undeferred = task->flags & ompt_task_implicit && task->team_size == 1;
    if (flags) *flags = task->flags | (is_undeferred ? ompt_task_undeferred : 0);
    if (task_data) *task_data = &task->data;
    if (frame) *frame = &task->frame;
    if (parallel_data) *parallel_data = task->parallel;
    if (thread_num) *thread_num = task->in_league ? 0 : (int)task->thread_number;
    return AVAILABLE;
}

// A task has at most one block, so there is never another.
static int get_task_memory(void **address, size_t *size, int block) {
    const struct task_record *task = block == 0 ? current_record() : NULL;
    *address = task ? task->memory : NULL;
    *size = task ? task->memory_size : 0;
    return 0;
}

static int get_target_info(uint64_t *device, ompt_id_t *target_id, ompt_id_t *operation_id) {
    const struct thread_record *thread = record_of_thread();
    bool is_inside = thread && thread->target.id;
    if (device) *device = is_inside ? thread->target.device : INVALID_DEVICE;
    if (target_id) *target_id = is_inside ? thread->target.id : ompt_id_none;
    if (operation_id) *operation_id = is_inside ? thread->target.operation_id : ompt_id_none;
    return is_inside;
}

static int get_num_procs(void) { return processor_count; }
static int get_num_places(void) { return place_count; }
static int get_num_devices(void) { return host_device; }
static int get_proc_id(void) { return !record_of_thread() ? -1 : os_current_cpu(); }

// Gives the tool as many of `count` numbers as it has room for.
static int copy_numbers(int to[], int room, const int from[], unsigned count) {
    if (to && room > 0) memcpy(to, from, min_u64(room, count) * sizeof *to);
    return (int)count;
}

static int get_place_proc_ids(int place, int room, int ids[]) {
    unsigned count = place_num_cpus(place);
    int all[count + 1];
    place_cpu_ids(place, all);
    return copy_numbers(ids, room, all, count);
}

static int get_place_num(void) {
    return record_of_thread() ? placement_place(&thread_peek()->member->placement) : -1;
}

static int get_partition_place_nums(int room, int places[]) {
    if (!record_of_thread()) return 0;
    struct placement placement = thread_peek()->member->placement;
    unsigned count = partition_num_places(&placement);
    int all[count + 1];
    partition_place_nums(&placement, all);
    return copy_numbers(places, room, all, count);
}

uint64_t inquiry_unique_id(void) {
    static _Atomic uint64_t last;
    return add_relaxed(&last, 1) + 1;
}

// The conversion checks each function against the specification's type.
#define ENTRY_AS(name, function)                                                                   \
    {"ompt_" #name, (ompt_interface_fn_t)(1 ? function : (ompt_##name##_t)0)}
#define ENTRY(name) ENTRY_AS(name, name)

ompt_interface_fn_t inquiry_lookup(const char *name) {
    static const struct {
        const char *name;
        ompt_interface_fn_t function;
    } entries[] = {
        ENTRY_AS(set_callback, callbacks_set),
        ENTRY_AS(get_callback, callbacks_get),
        ENTRY_AS(get_unique_id, inquiry_unique_id),
        ENTRY_AS(finalize_tool, ompt_finish),
        ENTRY(enumerate_states),
        ENTRY(enumerate_mutex_impls),
        ENTRY(get_thread_data),
        ENTRY(get_state),
        ENTRY(get_parallel_info),
        ENTRY(get_task_info),
        ENTRY(get_task_memory),
        ENTRY(get_target_info),
        ENTRY(get_num_procs),
        ENTRY(get_num_places),
        ENTRY(get_num_devices),
        ENTRY(get_proc_id),
        ENTRY(get_place_proc_ids),
        ENTRY(get_place_num),
        ENTRY(get_partition_place_nums),
    };
    for (size_t i = 0; name && i < COUNT_OF(entries); i++)
        if (strcmp(name, entries[i].name) == 0) return entries[i].function;
    return NULL;
}
