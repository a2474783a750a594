// A job's thread number picks a scratch buffer and a status word inside OpenBLAS. Its own threads
// use the low numbers, and its LU factorization starts them without asking the hook. So jobs that
// run elsewhere get the highest numbers, and only one call at a time has those.
//
// The first job uses no buffer, and no thread of OpenBLAS's has the very highest number, so every
// call may give that to its first job.
#include "os/openblas.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/atomic.h"
#include "base/cpu.h"
#include "os/clock.h"
#include "os/lifetime.h"
#include "os/linux/loaded.h"

// OpenBLAS's record of a job.
struct job {
    void *routine;
    long position;
    void *arguments[2], *rows, *private[4];
    pthread_mutex_t lock;
    pthread_cond_t finished;
    int mode, status;
    uint64_t fp_mode; // Only in a build with CONSISTENT_FPCSR, whose hook forgets to fill it.
};

typedef void job_function(int thread_number, struct job *job, int data);
typedef void hook(int waits, job_function *run, int jobs, size_t job_size, char *first, int data);

// Constant while its hook is set.
struct library {
    _Atomic(hook *) *hook;
    const _Atomic int *own_threads; // With the caller.
    int (*start_on_own_threads)(long position, struct job *first);
    int (*await_own_threads)(long count, struct job *first);
    int thread_numbers;
};

struct openblas_call {
    const struct library *library;
    job_function *run;
    char *first;
    size_t job_size;
    int data;
};

enum { MAX_LIBRARIES = 6 };
static struct library libraries[MAX_LIBRARIES];
static openblas_runner *runner;
static _Atomic bool is_searching, is_running;

static struct job *job_at(const struct openblas_call *call, unsigned job) {
    return (struct job *)(call->first + job * call->job_size);
}

void openblas_run_job(const struct openblas_call *call, unsigned job) {
    struct job *record = job_at(call, job);
    record->position = job;
    if (call->job_size >= sizeof *record) record->fp_mode = fp_mode_get();
    call->run(call->library->thread_numbers - 1 - (int)job, record, call->data);
}

// The jobs of a matrix product wait for each other only if they have different rows.
const void *openblas_kind_of(const struct openblas_call *call) {
    const struct job *first = job_at(call, 0);
    return (const char *)first->routine + (first->rows == job_at(call, 1)->rows);
}

static bool offer_to_runner(const struct openblas_call *call, int jobs) {
    const struct library *library = call->library;
    if (jobs + load_relaxed(library->own_threads) - 1 > library->thread_numbers ||
        !cas_acquire(&is_running, &(bool){false}, true))
        return false;
    bool done = runner(call, jobs);
    store_release(&is_running, false);
    return done;
}

static void run_call(const struct openblas_call *call, int jobs) {
    if (jobs > 1 && offer_to_runner(call, jobs)) return;
    if (jobs > 1) call->library->start_on_own_threads(1, job_at(call, 1));
    openblas_run_job(call, 0);
    if (jobs > 1) call->library->await_own_threads(jobs - 1, job_at(call, 1));
    fence_seq_cst();
}

// The hook has no argument that tells its library.
#define HOOK(index)                                                                                \
    static void hook_##index(UNUSED int waits, job_function *run, int jobs, size_t job_size,       \
                             char *first, int data) {                                              \
        run_call(&(struct openblas_call){&libraries[index], run, first, job_size, data}, jobs);    \
    }
HOOK(0)
HOOK(1)
HOOK(2)
HOOK(3)
HOOK(4)
HOOK(5)
static hook *const hooks[MAX_LIBRARIES] = {hook_0, hook_1, hook_2, hook_3, hook_4, hook_5};

// Before a fork OpenBLAS frees its buffers. This handler is younger, so it runs first.
static void await_running_call(void) {
    while (!cas_acquire(&is_running, &(bool){false}, true)) os_sleep_ns(100 * MICROSECOND);
}

static void admit_calls(void) { store_release(&is_running, false); }

// NumPy's and SciPy's builds rename the public routines.
static void *public_routine(const struct link_map *loaded, const char *stem) {
    void *routine = NULL;
    for (unsigned form = 0; form < 4 && !routine; form++) {
        char name[64];
        snprintf(name, sizeof name, "%s%s%s", form & 1 ? "scipy_" : "", stem,
                 form & 2 ? "64_" : "");
        routine = loaded_symbol(loaded, name);
    }
    return routine;
}

// Returns 0 for a build that is not on POSIX threads, binds them, or has another design.
static int count_thread_numbers(const struct link_map *loaded) {
    enum { ON_PTHREADS = 1, FIRST_GOOD_PATCH = 29 };
    static const char series[] = "OpenBLAS 0.3.", limit[] = " MAX_THREADS=";
    int (*get_parallel)(void) = public_routine(loaded, "openblas_get_parallel");
    const char *(*get_config)(void) = public_routine(loaded, "openblas_get_config");
    if (!get_parallel || !get_config || get_parallel() != ON_PTHREADS) return 0;
    const char *config = get_config(), *count = strstr(config, limit);
    bool suits = strncmp(config, series, strlen(series)) == 0 &&
                 strtol(config + strlen(series), NULL, 10) >= FIRST_GOOD_PATCH &&
                 strstr(config, " NO_AFFINITY") && count;
    return suits ? (int)strtol(count + strlen(limit), NULL, 10) : 0;
}

// A hook that is set is the program's own, or already Heddle's.
static void consider(const struct link_map *loaded) {
    struct library found = {.hook = loaded_symbol(loaded, "openblas_threads_callback_")};
    if (!found.hook || load_relaxed(found.hook)) return;
    const _Atomic int *is_started = loaded_symbol(loaded, "blas_server_avail");
    found.own_threads = loaded_symbol(loaded, "blas_num_threads");
    found.start_on_own_threads = loaded_symbol(loaded, "exec_blas_async");
    found.await_own_threads = loaded_symbol(loaded, "exec_blas_async_wait");
    if (!is_started || !load_acquire(is_started) || !found.own_threads ||
        !found.start_on_own_threads || !found.await_own_threads)
        return;
    unsigned i = 0;
    while (i < MAX_LIBRARIES && libraries[i].hook && libraries[i].hook != found.hook) i++;
    // One that is met again was refused before, or the program has taken the hook away.
    if (i == MAX_LIBRARIES || libraries[i].hook) return;
    found.thread_numbers = count_thread_numbers(loaded);
    libraries[i] = found;
    if (!found.thread_numbers) return;
    static bool guards_forks;
    if (!guards_forks) os_on_fork(await_running_call, admit_calls, admit_calls);
    guards_forks = true;
    cas_acq_rel(found.hook, &(hook *){NULL}, hooks[i]);
}

void openblas_attach(openblas_runner *wanted) {
    if (!cas_acquire(&is_searching, &(bool){false}, true)) return;
    if (!runner) runner = wanted;
    loaded_libraries_visit("blas", "lapack", consider);
    store_release(&is_searching, false);
}
