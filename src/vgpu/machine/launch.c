// Sets a launch and its teams up, and takes them down.
#include <stdlib.h>
#include <time.h>

#include "vgpu/machine/access.h"
#include "vgpu/machine/memory.h"

enum { NANOSECONDS_PER_STEP = 4, SHARED_GAP = 256 };

// The time at which the latest launch ended, which keeps the devices' clock from going back.
static _Atomic uint64_t latest_time;

uint64_t launch_time(const struct launch *launch) {
    return launch->start_time + launch->steps * NANOSECONDS_PER_STEP + launch->slept;
}

static const struct shared_variable *shared_variable(const struct launch *launch, uint32_t index) {
    return &launch->request.kernel->module->shared.at[index];
}

static void lay_out_shared_memory(struct launch *launch) {
    uint32_t end = 0;
    FOR_EACH (index, launch->request.needs->shared_variables) {
        const struct shared_variable *variable = shared_variable(launch, *index);
        end = max_u64(end, variable->offset + variable->size);
    }
    launch->dynamic_shared_at = align_up(end + 1, SHARED_GAP);
    launch->shared_bytes = launch->dynamic_shared_at + launch->request.dynamic_shared_bytes;
    launch->shared_in_use = allocate_zeroed(launch->shared_bytes, 1, "shared memory");
    memset(launch->shared_in_use + launch->dynamic_shared_at, true,
           launch->request.dynamic_shared_bytes);
    FOR_EACH (index, launch->request.needs->shared_variables) {
        const struct shared_variable *variable = shared_variable(launch, *index);
        memset(launch->shared_in_use + variable->offset, true, variable->size);
    }
}

static void poison_shared_memory(const struct launch *launch, struct team *team) {
    poison(team->shared + launch->dynamic_shared_at, launch->request.dynamic_shared_bytes);
    FOR_EACH (index, launch->request.needs->shared_variables) {
        const struct shared_variable *variable = shared_variable(launch, *index);
        uint32_t padding = variable->offset % sizeof(uint32_t);
        poison(team->shared + variable->offset - padding, variable->size + padding);
    }
}

static void start_thread(struct launch *launch, struct team *team, uint32_t number) {
    const struct function *kernel = launch->request.kernel;
    struct thread *thread = &team->threads[number];
    uint64_t stack = (team->number * MAX_TEAM_THREADS + number) << STACK_WINDOW_BITS;
    // On hardware all stacks have the same addresses. GCC relies on that: it copies a frame to
    // other threads, with the pointers into it.
    thread->windows[SPACE_LOCAL] = STACK_WINDOWS + (launch->in_lockstep ? 0 : stack % WINDOWS_SIZE);
    thread->windows[SPACE_SHARED] =
        SHARED_WINDOWS + (team->number << SHARED_WINDOW_BITS) % WINDOWS_SIZE;
    thread->team = team;
    thread->launch = launch;
    thread->number = number;
    thread->next = kernel->code.at;
    thread->poll.in = NULL;
    thread->last_read = 0;
    thread->carry = false;
    thread->frames.count = thread->register_file.count = 0;
    thread->stack_top = thread->stack_used = 0;
    thread->heap_held = thread->most_heap_held = 0;
    thread->own_view =
        (struct view){.started = launch->memory_time, .warp = warp_of(thread), .team = team};
    thread->view = &(launch->in_lockstep ? lanes_of(thread) : thread)->own_view;
    push_frame(thread, kernel, NULL);
    if (kernel->parameters.count) {
        const struct place *last = &VECTOR_LAST(kernel->parameters);
        memcpy(thread->stack, launch->request.parameters, last->constant + last->size);
    }
    team->warps[number / WARP_SIZE].live |= 1U << number % WARP_SIZE;
    make_ready(thread);
}

static struct team *add_team(struct launch *launch) {
    if (launch->teams.count == launch->most_teams) return NULL;
    struct team *team = NEW(struct team);
    team->threads = allocate_zeroed(launch->team_size, sizeof *team->threads, "device threads");
    team->shared = allocate_zeroed(launch->shared_bytes, 1, "shared memory");
    VECTOR_PUSH(launch->teams, team);
    return team;
}

bool launch_admit_team(struct launch *launch, struct team *finished) {
    if (launch->teams_started == launch->team_count) return false;
    struct team *team = finished ? finished : add_team(launch);
    if (!team) return false;
    team->number = launch->teams_started++;
    team->live_warps = align_up(launch->team_size, WARP_SIZE) / WARP_SIZE;
    team->acquired = 0;
    memset(team->warps, 0, team->live_warps * sizeof *team->warps);
    memset(team->barriers, 0, sizeof team->barriers);
    poison_shared_memory(launch, team);
    for (uint32_t number = 0; number < launch->team_size; number++)
        start_thread(launch, team, number);
    return true;
}

static void launch_free(struct launch *launch) {
    clear_cache(launch);
    FOR_EACH (team, launch->teams) {
        for (uint32_t number = 0; number < launch->team_size; number++) {
            struct thread *thread = &(*team)->threads[number];
            free(thread->stack);
            free(thread->register_file.at);
            free(thread->frames.at);
        }
        free((*team)->threads);
        free((*team)->shared);
        free(*team);
    }
    free(launch->teams.at);
    free(launch->ready.at);
    free(launch->text.at);
    free(launch->polling.at);
    free(launch->paused.at);
    free(launch->shared_in_use);
    free(launch);
}

static uint64_t volume(const uint32_t shape[3]) { return (uint64_t)shape[0] * shape[1] * shape[2]; }

struct launch_result launch_run(const struct launch_request *request) {
    struct launch *launch = NEW(struct launch);
    launch->request = *request;
    launch->team_count = volume(request->grid);
    launch->team_size = volume(request->team_shape);
    launch->in_lockstep = request->kernel->module->needs_lockstep;
    launch->random = request->seed;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t latest = load_relaxed(&latest_time);
    launch->start_time = max_u64(latest, now.tv_sec * UINT64_C(1000000000) + now.tv_nsec);
    lay_out_shared_memory(launch);
    const struct model *model = request->kernel->module->model;
    uint64_t shared = request->needs->shared_bytes + request->dynamic_shared_bytes;
    launch->most_teams =
        min_u64(launch->team_count, (uint64_t)model->multiprocessors *
                                        teams_per_multiprocessor(model, launch->team_size, shared));

    schedule(launch);

    while (latest < launch_time(launch) && !cas_relaxed(&latest_time, &latest, launch_time(launch)))
        continue;
    flush_printouts(launch);
    struct launch_result result = launch->result;
    launch_free(launch);
    return result;
}
