// Explicit tasks. Each runs at once on the thread that creates it, which satisfies every dependence
// and leaves nothing to wait for but the events of detached tasks.
#include "team.h"

#include <omp.h>

// clang's part of a task. Its private variables follow.
struct task_payload;
typedef int32_t (*task_function)(int32_t thread, struct task_payload *payload);
struct task_payload {
    void *shared_variables;
    task_function body;
    int32_t part;
    task_function destroy_privates;
};

enum { TASK_FINAL = 2, TASK_HAS_DESTRUCTORS = 8, TASK_DETACHABLE = 64 };

// A task is one frame of the data-sharing stack: this, the payload, and the shared variables'
// addresses. Only the thread that created it touches it, but for `open_events`.
struct task {
    struct task *parent;      // The explicit task that the thread was running before, or NULL.
    struct controls controls; // The parent's, which this task's changes must not reach.
    uint32_t frame_size, payload_offset;
    uint32_t flags;
    uint32_t level;       // Of the parallel region that it belongs to.
    uint32_t depth;       // See task_depth.
    uint32_t open_events; // Of its detached children.
};

// The header lies just below the payload, whose alignment can only be told from its size.
static struct task *task_of(struct task_payload *payload) { return (struct task *)payload - 1; }
static struct task_payload *payload_of(struct task *task) { return (void *)(task + 1); }

static NOINLINE struct task_payload *allocate_task(uint32_t flags, size_t payload_size,
                                                   size_t shared_size) {
    size_t alignment = frame_alignment(payload_size);
    size_t offset = __builtin_align_up(sizeof(struct task), alignment);
    size_t size = __builtin_align_up(offset + payload_size + shared_size, alignment);
    struct task_payload *payload = (void *)((char *)__kmpc_alloc_shared(size) + offset);
    *task_of(payload) = (struct task){.frame_size = size, .payload_offset = offset, .flags = flags};
    payload->shared_variables = (char *)payload + payload_size;
    return payload;
}

static void free_task(struct task_payload *payload) {
    const struct task *task = task_of(payload);
    if (task->flags & TASK_HAS_DESTRUCTORS) payload->destroy_privates(0, payload);
    __kmpc_free_shared((char *)payload - task->payload_offset, task->frame_size);
}

// NULL in an implicit task, also in one whose region is inside an explicit task.
static ALWAYS_INLINE struct task *current_task(const struct seat *seat) {
    if (!seat || !seat->task) return NULL;
    return seat->task->level == (uint32_t)omp_get_level() ? seat->task : NULL;
}

uint32_t task_depth(void) {
    const struct seat *seat = existing_seat();
    return seat && seat->task ? seat->task->depth : 0;
}

int omp_in_explicit_task(void) { return current_task(existing_seat()) != NULL; }

int omp_in_final(void) {
    const struct task *task = current_task(existing_seat());
    return task && task->flags & TASK_FINAL;
}

// An event is the address of the counter in which the creating task keeps its open events.
static ALWAYS_INLINE uint32_t *open_events(struct seat *seat) {
    struct task *task = current_task(seat);
    return task ? &task->open_events : &seat->open_events;
}

static ALWAYS_INLINE void await_events_above(uint32_t allowed) {
    struct seat *seat = existing_seat();
    if (!seat) return;
    const uint32_t *events = open_events(seat);
    while (load_relaxed(events) > allowed) relax();
    // Acquire: what was written before omp_fulfill_event is visible.
    fence_block();
}

INLINED void await_events(void) { await_events_above(0); }

void *__kmpc_task_allow_completion_event(location, int32_t, struct task_payload *) {
    uint32_t *events = open_events(own_seat());
    add_relaxed(events, 1);
    return events;
}

void omp_fulfill_event(omp_event_handle_t event) {
    // Release: pairs with the fence in await_events.
    fence_block();
    add_relaxed((uint32_t *)event, -1);
}

static NOINLINE void begin_task(struct task *task) {
    struct seat *seat = own_seat();
    if (omp_in_final()) task->flags |= TASK_FINAL;
    task->level = omp_get_level();
    task->depth = task_depth() + 1;
    task->parent = seat->task;
    const struct thread_state *state = own_state();
    task->controls = state ? state->controls : team_controls();
    seat->task = task;
}

static NOINLINE void finish_task(struct task *task) {
    // The counter goes with the task.
    await_events();
    own_seat()->task = task->parent;
    struct thread_state *state = own_state();
    if (state) state->controls = task->controls;
    if (region_threads == NO_REGION) set_team_controls(task->controls);
    free_task(payload_of(task));
}

static void run_task(struct task *task) {
    begin_task(task);
    payload_of(task)->body(0, payload_of(task));
    finish_task(task);
}

struct task_payload *__kmpc_omp_task_alloc(location, int32_t, int32_t flags, size_t payload_size,
                                           size_t shared_size, task_function body) {
    need_seats();
    struct task_payload *payload = allocate_task(flags, payload_size, shared_size);
    payload->body = body;
    return payload;
}

struct task_payload *__kmpc_omp_target_task_alloc(location where, int32_t thread, int32_t flags,
                                                  size_t payload_size, size_t shared_size,
                                                  task_function body, int64_t) {
    return __kmpc_omp_task_alloc(where, thread, flags, payload_size, shared_size, body);
}

int32_t __kmpc_omp_task(location, int32_t, struct task_payload *payload) {
    run_task(task_of(payload));
    return 0;
}

void __kmpc_omp_task_begin_if0(location, int32_t, struct task_payload *payload) {
    begin_task(task_of(payload));
}

void __kmpc_omp_task_complete_if0(location, int32_t, struct task_payload *payload) {
    finish_task(task_of(payload));
}

// A predecessor may be detached. The task's own event, if it has one, is among the open ones.
int32_t __kmpc_omp_task_with_deps(location where, int32_t thread, struct task_payload *payload,
                                  int32_t, void *, int32_t, void *) {
    await_events_above((task_of(payload)->flags & TASK_DETACHABLE) != 0);
    return __kmpc_omp_task(where, thread, payload);
}

void __kmpc_omp_wait_deps(location, int32_t, int32_t, void *, int32_t, void *) { await_events(); }

void __kmpc_omp_taskwait_deps_51(location, int32_t, int32_t, void *, int32_t, void *,
                                 int32_t nowait) {
    if (!nowait) await_events();
}

int32_t __kmpc_omp_taskwait(location, int32_t) {
    await_events();
    return 0;
}

int32_t __kmpc_omp_taskyield(location, int32_t, int32_t) { return 0; }
void __kmpc_taskgroup(location, int32_t) {}
void __kmpc_end_taskgroup(location, int32_t) { await_events(); }
int32_t __kmpc_omp_reg_task_with_affinity(location, int32_t, void *, int32_t, void *) { return 0; }

// The tasks of a reduction all run on the thread that owns the variable, so they use it directly.
void *__kmpc_taskred_init(int32_t, int32_t, void *) { return NULL; }
void *__kmpc_taskred_modifier_init(location, int32_t, int32_t, int32_t, void *) { return NULL; }
void __kmpc_task_reduction_modifier_fini(location, int32_t, int32_t) { await_events(); }
void *__kmpc_task_reduction_get_th_data(int32_t, void *, void *variable) { return variable; }

// Constructs the privates of one task of a loop, and tells it whether it is the last.
typedef void (*task_copier)(struct task_payload *to, struct task_payload *from, int32_t is_last);
enum taskloop_clause { NO_CLAUSE, GRAINSIZE, NUM_TASKS };

static uint64_t tasks_for_loop(uint64_t count, enum taskloop_clause clause, uint64_t value,
                               bool strict) {
    if (clause == NO_CLAUSE || value == 0) return 1;
    if (clause == NUM_TASKS) return MIN(value, count);
    return strict ? (count - 1) / value + 1 : MAX(count / value, 1);
}

// `lower` and `upper` point into `pattern`, from which each task is copied.
void __kmpc_taskloop_5(location, int32_t, struct task_payload *pattern, int32_t, uint64_t *lower,
                       uint64_t *upper, int64_t stride, int32_t, int32_t clause, uint64_t value,
                       int32_t strict, task_copier copy) {
    size_t payload_size = (char *)pattern->shared_variables - (char *)pattern;
    uint64_t first = *lower, left = (*upper - first + stride) / stride;
    // clang passes an empty loop too, whose bounds may cross by any amount; its task does nothing.
    uint64_t tasks = (int64_t)left > 0 ? tasks_for_loop(left, clause, value, strict) : 0;
    for (; tasks; tasks--) {
        uint64_t size = strict && clause == GRAINSIZE ? MIN(value, left) : (left - 1) / tasks + 1;
        *lower = first;
        *upper = first + (size - 1) * stride;
        struct task_payload *payload = allocate_task(task_of(pattern)->flags, payload_size, 0);
        __builtin_memcpy(payload, pattern, payload_size);
        if (copy) copy(payload, pattern, tasks == 1);
        run_task(task_of(payload));
        first += size * stride;
        left -= size;
    }
    free_task(pattern);
}

void __kmpc_taskloop(location where, int32_t thread, struct task_payload *pattern, int32_t deferred,
                     uint64_t *lower, uint64_t *upper, int64_t stride, int32_t nogroup,
                     int32_t clause, uint64_t value, task_copier copy) {
    __kmpc_taskloop_5(where, thread, pattern, deferred, lower, upper, stride, nogroup, clause,
                      value, false, copy);
}
