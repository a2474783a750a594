// The kmp_* routines of LLVM's and Intel's runtimes. Intel's omp.h spells some of them kmpc_*.
#include <errno.h>
#include <stdlib.h>

#include "abi/omp/routine.h"
#include "base/message.h"
#include "core/cancel.h"
#include "core/worker.h"
#include "os/clock.h"
#include "sync/overseer.h"
#include "topo/user_mask.h"

#define EXTENSION(result, name, ...) LLVM_ROUTINE(result, kmp_##name, __VA_ARGS__)
#define TWICE_NAMED(result, name, ...)                                                             \
    DECLARE_ROUTINE(kmp_##name);                                                                   \
    EXPORT_LLVM(routine_kmp_##name, kmp_##name);                                                   \
    EXPORT_LLVM(routine_kmp_##name, kmpc_##name);                                                  \
    result routine_kmp_##name(__VA_ARGS__)

// Stacks.

// libomp ignores these once it has workers, so from then on they only enlarge later stacks.
TWICE_NAMED(void, set_stacksize_s, size_t size) {
    if (thread_count() <= 1 || size > worker_stack_size()) worker_set_stack_size(size);
}

TWICE_NAMED(void, set_stacksize, int size) {
    if (size > 0) routine_kmp_set_stacksize_s(size);
}

EXTENSION(size_t, get_stacksize_s, void) {
    settings_load();
    return worker_stack_size();
}

EXTENSION(int, get_stacksize, void) { return (int)min_u64(routine_kmp_get_stacksize_s(), INT_MAX); }

// Waiting. The adaptive policy goes by libomp's default time, so that a program which saves the
// value and restores it gets that policy back. Starting the runtime sets the policy, so each of
// these starts it first.

enum { DEFAULT_BLOCKTIME = 200 };

TWICE_NAMED(void, set_blocktime, int milliseconds) {
    thread_current();
    if (milliseconds == INT_MAX)
        wait_set_policy(SPIN_FOREVER);
    else if (milliseconds == DEFAULT_BLOCKTIME && settings.spin_ns == SPIN_ADAPTIVE)
        wait_set_policy(SPIN_ADAPTIVE);
    else
        wait_set_policy(milliseconds > 0 ? (int64_t)milliseconds * MILLISECOND : 0);
}

EXTENSION(int, get_blocktime, void) {
    thread_current();
    int64_t spin_ns = wait_policy();
    return spin_ns == SPIN_ADAPTIVE ? DEFAULT_BLOCKTIME
                                    : (int)min_u64(spin_ns / MILLISECOND, INT_MAX);
}

static _Atomic enum library_mode chosen_library; // 0 until a routine sets it.

TWICE_NAMED(void, set_library, int mode) {
    struct thread *self = thread_current();
    if (mode < LIBRARY_SERIAL || mode > LIBRARY_THROUGHPUT || self->member->team->active_level) {
        warn_user("kmp_set_library(%d) is ignored: it takes 1 to 3, outside parallel regions",
                  mode);
        return;
    }
    store_relaxed(&chosen_library, mode);
    bool from_settings = settings.library != LIBRARY_SERIAL;
    icvs_modify(self)->num_threads = mode == LIBRARY_SERIAL ? 1
                                     : from_settings        ? icvs_initial().num_threads
                                                            : 0;
    if (mode == LIBRARY_TURNAROUND)
        wait_set_policy(SPIN_FOREVER);
    else if (wait_policy() == SPIN_FOREVER)
        wait_set_policy(settings.spin_ns == SPIN_FOREVER ? SPIN_ADAPTIVE : settings.spin_ns);
}

EXTENSION(void, set_library_serial, void) { routine_kmp_set_library(LIBRARY_SERIAL); }
EXTENSION(void, set_library_turnaround, void) { routine_kmp_set_library(LIBRARY_TURNAROUND); }
EXTENSION(void, set_library_throughput, void) { routine_kmp_set_library(LIBRARY_THROUGHPUT); }

EXTENSION(int, get_library, void) {
    settings_load();
    enum library_mode mode = load_relaxed(&chosen_library);
    return (int)(mode ? mode : settings.library);
}

// Settings.

// The calling task takes on the control variables that the assignments change.
TWICE_NAMED(void, set_defaults, const char *assignments) {
    if (!assignments) return;
    settings_load();
    struct icvs before = icvs_initial();
    int64_t spin_ns = settings.spin_ns;
    settings_apply(assignments);
    if (settings.spin_ns != spin_ns) wait_set_policy(settings.spin_ns);
    if (thread_peek() == &no_thread) return;
    struct icvs after = icvs_initial(), *current = icvs_modify(thread_current());
#define TAKE(field) current->field = after.field != before.field ? after.field : current->field
    TAKE(num_threads);
    TAKE(nested_thread_levels);
    TAKE(thread_limit);
    TAKE(schedule);
    TAKE(schedule_chunk);
    TAKE(schedule_monotonic);
    TAKE(dynamic);
    TAKE(max_active_levels);
}

// libomp needs to be told how far a thread may run ahead in nowait loops. Here there is no limit.
TWICE_NAMED(void, set_disp_num_buffers, UNUSED int count) {}

static void set_warnings(bool enabled) {
    settings_load();
    warnings_enable(enabled);
}

EXTENSION(void, set_warnings_on, void) { set_warnings(true); }
EXTENSION(void, set_warnings_off, void) { set_warnings(false); }

// The state of the runtime.

EXTENSION(int, get_num_known_threads, void) {
    thread_current();
    return (int)thread_count();
}

// The kinds count from 1.
EXTENSION(int, get_cancellation_status, int kind) {
    return kind > CANCEL_PARALLEL && kind <= CANCEL_TASKGROUP + 1 &&
           cancel_is_active(thread_current(), (enum cancel_kind)(kind - 1));
}

// Affinity masks.

static struct cpu_mask *mask_of(const kmp_affinity_mask_t *mask, const char *routine) {
    if (!mask || !*mask) fatal("%s: the mask is not from kmp_create_affinity_mask", routine);
    return *mask;
}

EXTENSION(int, get_affinity_max_proc, void) { return (int)user_mask_limit(); }

EXTENSION(void, create_affinity_mask, kmp_affinity_mask_t *mask) { *mask = user_mask_create(); }

EXTENSION(void, destroy_affinity_mask, kmp_affinity_mask_t *mask) {
    free(*mask);
    *mask = NULL;
}

EXTENSION(int, set_affinity, kmp_affinity_mask_t *mask) {
    overseer_before_call(OS_CALL_CHANGES_OWN);
    return user_mask_bind(mask_of(mask, "kmp_set_affinity"));
}

EXTENSION(int, get_affinity, kmp_affinity_mask_t *mask) {
    return user_mask_read(mask_of(mask, "kmp_get_affinity"));
}

TWICE_NAMED(int, set_affinity_mask_proc, int cpu, kmp_affinity_mask_t *mask) {
    return user_mask_add(mask_of(mask, "kmp_set_affinity_mask_proc"), cpu);
}

TWICE_NAMED(int, unset_affinity_mask_proc, int cpu, kmp_affinity_mask_t *mask) {
    return user_mask_remove(mask_of(mask, "kmp_unset_affinity_mask_proc"), cpu);
}

TWICE_NAMED(int, get_affinity_mask_proc, int cpu, kmp_affinity_mask_t *mask) {
    return user_mask_has(mask_of(mask, "kmp_get_affinity_mask_proc"), cpu);
}

LLVM_ENTRY(int, kmp_set_thread_affinity_mask_initial, void) {
    overseer_before_call(OS_CALL_CHANGES_OWN);
    return user_mask_bind_initial();
}

// A heap for each thread, which is what the C library's is.

TWICE_NAMED(void *, malloc, size_t size) { return malloc(size); }
TWICE_NAMED(void *, calloc, size_t count, size_t size) { return calloc(count, size); }
TWICE_NAMED(void *, realloc, void *block, size_t size) { return realloc(block, size); }
TWICE_NAMED(void, free, void *block) { free(block); }

TWICE_NAMED(void *, aligned_malloc, size_t size, size_t alignment) {
    void *block = NULL;
    int error = alignment & (alignment - 1)
                    ? EINVAL
                    : posix_memalign(&block, max_u64(alignment, sizeof block), size);
    if (error) errno = error;
    return block;
}
