#include "core/blas.h"

#include "core/region.h"
#include "core/worker.h"
#include "os/openblas.h"
#include "os/threads.h"

// Whether the program could tell a region from OpenBLAS's own threads: by a tool's report, by where
// its threads are bound, or by a stack that is too small.
static bool would_be_seen(void) {
    return hooks_on || settings.display_affinity || settings.bind[0] != BIND_FALSE ||
           worker_stack_size() < os_default_stack_size();
}

// Only a thread whose workers are idle just now lends them. Any other would have to start more.
// OpenBLAS's own threads compute in the default floating-point mode.
static bool has_workers_to_lend(const struct thread *self, unsigned jobs) {
    const struct icvs *icvs = self->task->icvs;
    return self->spare_teams && self->member->team->active_level == 0 && !icvs->dynamic &&
           icvs->max_active_levels > 0 && icvs->thread_limit >= jobs &&
           fp_mode_get() == FP_MODE_DEFAULT;
}

static void run_job(struct thread *self, const struct work *work) {
    const struct openblas_call *call = work->arguments[0].pointer;
    uint64_t own_mode = fp_mode_get();
    if (own_mode != FP_MODE_DEFAULT) fp_mode_set(FP_MODE_DEFAULT);
    if (call) openblas_run_job(call, member_number(self->member));
    if (own_mode != FP_MODE_DEFAULT) fp_mode_set(own_mode);
}

// The system may refuse threads, and then the region is left empty.
static bool run_on_workers(const struct openblas_call *call, unsigned jobs) {
    struct thread *self = thread_peek();
    if (!has_workers_to_lend(self, jobs) || would_be_seen()) return false;
    // It is of the same kind as the team's last region, which spares the team a new arrangement.
    struct parallel_clauses clauses = {.as_libgomp = self->spare_teams->as_libgomp,
                                       .num_threads = jobs};
    struct team *team = region_form(self, &clauses, openblas_kind_of(call));
    bool is_whole = team->size == jobs;
    struct work work = {run_job, NULL, {{is_whole ? (void *)call : NULL}}};
    region_run(self, team, &work, NULL);
    return is_whole;
}

COLD void blas_look_for_libraries(void) {
    if (settings.shares_with_blas && !would_be_seen()) openblas_attach(run_on_workers);
}
