// The entry points that a tool looks up.
#include <signal.h>
#include <string.h>
#include <unwind.h>

#include "recorder.h"

int omp_control_tool_(const int *command, const int *modifier);

TEST(registration_admits_what_the_compiler_hides) {
    trace_reset();
    ompt_set_result_t inlined = BY_COMPILER(ompt_set_sometimes_paired, ompt_set_always);
    CHECK_EQ(recorder_answers[ompt_callback_work], inlined);
    CHECK_EQ(recorder_answers[ompt_callback_masked], inlined);
    CHECK_EQ(recorder_answers[ompt_callback_reduction], inlined);
    CHECK_EQ(recorder_answers[ompt_callback_flush],
             BY_COMPILER(ompt_set_sometimes, ompt_set_always));
    CHECK_EQ(recorder_answers[ompt_callback_dispatch], ompt_set_sometimes);
    CHECK_EQ(recorder_answers[ompt_callback_sync_region], ompt_set_always);
    CHECK_EQ(INQUIRE(set_callback)(ompt_callback_target_map, NULL), ompt_set_never);
    CHECK_EQ(INQUIRE(set_callback)(0, NULL), ompt_set_error);
    CHECK_EQ(INQUIRE(set_callback)(1000, NULL), ompt_set_error);
    CHECK(!recorder_lookup("ompt_no_such_routine"));
}

TEST(the_program_controls_the_tool_while_it_has_the_callback) {
    trace_reset();
    ompt_callback_t callback, none;
    CHECK_EQ(omp_control_tool(omp_control_tool_flush, 5, &(int){42}), 42);
    CHECK_EQ(omp_control_tool_(&(int){64}, &(int){1}), omp_control_tool_success);
    CHECK_EQ(INQUIRE(get_callback)(ompt_callback_control_tool, &callback), 1);
    INQUIRE(set_callback)(ompt_callback_control_tool, NULL);
    CHECK_EQ(INQUIRE(get_callback)(ompt_callback_control_tool, &none), 0);
    CHECK_EQ(omp_control_tool(omp_control_tool_flush, 0, NULL), omp_control_tool_nocallback);
    INQUIRE(set_callback)(ompt_callback_control_tool, callback);
    CHECK_TRACE(0, "control(3,5) control(64,1) ");
}

static const char *state_name(int state) {
    const char *name;
    for (int next = ompt_state_undefined; INQUIRE(enumerate_states)(next, &next, &name);)
        if (next == state) return name;
    return NULL;
}

TEST(states_and_mutexes_have_names) {
    trace_reset();
    CHECK_TEXT(state_name(ompt_state_work_serial), "ompt_state_work_serial");
    CHECK_TEXT(state_name(ompt_state_overhead), "ompt_state_overhead");
    int count = 0;
    const char *name;
    for (int impl = ompt_mutex_impl_none; INQUIRE(enumerate_mutex_impls)(impl, &impl, &name);)
        count++;
    CHECK_EQ(count, 2);
}

static void check_task(int level, int flags, int thread) {
    int found_flags, found_thread;
    CHECK_EQ(INQUIRE(get_task_info)(level, &found_flags, NULL, NULL, NULL, &found_thread), 2);
    CHECK_EQ(found_flags, flags);
    CHECK_EQ(found_thread, thread);
}

static int size_at(int level) {
    int size;
    return INQUIRE(get_parallel_info)(level, NULL, &size) == 2 ? size : 0;
}

TEST(ancestors_lead_to_the_initial_task) {
    trace_reset();
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
#pragma omp task if (0)
    {
        check_task(0, ompt_task_explicit | ompt_task_undeferred, omp_get_thread_num());
        check_task(1, ompt_task_implicit, omp_get_thread_num());
        check_task(2, ompt_task_implicit, omp_get_ancestor_thread_num(1));
        check_task(3, ompt_task_initial, 0);
        CHECK_EQ(INQUIRE(get_task_info)(4, NULL, NULL, NULL, NULL, NULL), 0);
        CHECK(size_at(0) == 3 && size_at(1) == 2 && size_at(2) == 1);
        CHECK(!size_at(3) && !size_at(-1));
    }
    omp_set_max_active_levels(1);
}

static ompt_frame_t frame_at(int level) {
    ompt_frame_t *frame;
    CHECK_EQ(INQUIRE(get_task_info)(level, NULL, NULL, &frame, NULL, NULL), 2);
    return *frame;
}

// On one stack: the body, its exit frame, the enter frame below it, and the code around it.
static void check_between(const char *inner, const char *outer) {
    ompt_frame_t own = frame_at(0), below = frame_at(1);
    CHECK(!own.enter_frame.ptr && inner < (char *)own.exit_frame.ptr);
    CHECK(own.exit_frame.value <= below.enter_frame.value);
    CHECK((char *)below.enter_frame.ptr <= outer);
}

__attribute__((noinline)) static void check_body(const char *outer) {
    check_between(__builtin_frame_address(0), outer);
}

static _Unwind_Reason_Code find_frame(struct _Unwind_Context *context, void *argument) {
    uintptr_t *wanted = argument;
    if (_Unwind_GetCFA(context) == *wanted) *wanted = 0;
    return *wanted ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_canonical_frame_address(ompt_data_t frame) {
    uintptr_t wanted = frame.value;
    _Unwind_Backtrace(find_frame, &wanted);
    return frame.value && !wanted;
}

// The frames differ in size from call to call, which the runtime must notice.
__attribute__((noinline)) static void check_canonical_frames(int padding) {
    volatile char pad[padding];
    pad[0] = 0;
    ompt_frame_t own = frame_at(0), below = frame_at(1);
    CHECK(is_canonical_frame_address(own.exit_frame) && !pad[0]);
    CHECK(is_canonical_frame_address(below.enter_frame));
    CHECK_EQ(own.exit_frame_flags, ompt_frame_runtime | ompt_frame_cfa);
    CHECK_EQ(own.enter_frame_flags, ompt_frame_runtime | ompt_frame_cfa);
}

TEST(frames_are_canonical_frame_addresses_of_live_frames) {
    for (int round = 1; round < 4; round++) {
#pragma omp parallel num_threads(2) if (round > 1)
        if (omp_get_thread_num() == 0) {
            void *entered = frame_at(1).enter_frame.ptr;
            check_canonical_frames(100 * round);
#pragma omp task if (0)
            check_canonical_frames(round);
#pragma omp parallel num_threads(1)
            check_canonical_frames(round);
            CHECK(entered == frame_at(1).enter_frame.ptr);
        }
    }
}

TEST(frames_separate_the_program_from_the_runtime) {
    trace_reset();
    char *outer = __builtin_frame_address(0);
    for (int active = 0; active <= 1; active++) {
#pragma omp parallel num_threads(2) if (active)
        if (omp_get_thread_num() == 0) check_body(outer);
#pragma omp task if (active)
        check_body(outer);
    }
    CHECK(!frame_at(0).enter_frame.ptr && !frame_at(0).exit_frame.ptr);
}

TEST(task_memory_holds_the_private_copies) {
    trace_reset();
    void *start;
    size_t size;
    CHECK(!INQUIRE(get_task_memory)(&start, &size, 0) && !start && !size);
    char large[5000] = "needle";
#pragma omp task firstprivate(large) private(start, size)
    {
        INQUIRE(get_task_memory)(&start, &size, 0);
        CHECK(size >= sizeof large && memmem(start, size, large, sizeof large));
    }
}

static void *inquire_as_stranger(void *unused) {
    CHECK(!INQUIRE(get_thread_data)() && !size_at(0));
    CHECK_EQ(INQUIRE(get_state)(NULL), ompt_state_work_serial);
    CHECK_EQ(INQUIRE(get_proc_id)(), -1);
    CHECK_EQ(INQUIRE(get_place_num)(), -1);
    CHECK_EQ(members_of_team(2), 2);
    CHECK_EQ(INQUIRE(get_state)(NULL), ompt_state_work_serial);
    return unused;
}

TEST(a_thread_is_unknown_until_it_uses_openmp) {
    trace_reset();
    join_thread(start_thread(inquire_as_stranger, NULL));
}

PROCESS_TEST(places_agree_with_the_api, "OMP_PLACES=threads") {
    trace_reset();
    CHECK_EQ(INQUIRE(get_num_procs)(), omp_get_num_procs());
    CHECK_EQ(INQUIRE(get_num_places)(), omp_get_num_places());
    CHECK_EQ(INQUIRE(get_num_devices)(), omp_get_num_devices());
#pragma omp parallel num_threads(2) proc_bind(spread)
    {
        int place = INQUIRE(get_place_num)(), numbers[2] = {-1, -1};
        CHECK_EQ(place, omp_get_place_num());
        CHECK_EQ(INQUIRE(get_place_proc_ids)(place, 0, NULL), 1);
        CHECK_EQ(INQUIRE(get_place_proc_ids)(-1, 2, numbers), 0);
        CHECK_EQ(INQUIRE(get_place_proc_ids)(place, 2, numbers), 1);
        CHECK_EQ(numbers[0], INQUIRE(get_proc_id)());
        CHECK_EQ(INQUIRE(get_partition_place_nums)(1, numbers), omp_get_partition_num_places());
        CHECK(numbers[0] <= place && numbers[1] == -1);
    }
}

// Sampling.

static signal_count samples;
static _Atomic int sampled_state;
static _Atomic ompt_wait_id_t sampled_wait;

static void take_sample(int signal_number) {
    ompt_wait_id_t awaited;
    int state = INQUIRE(get_state)(&awaited);
    CHECK(signal_number && (state_name(state) || state == ompt_state_undefined));
    check_frames();
    for (int level = 0; size_at(level); level++) CHECK(level < 4);
    sampled_wait = awaited;
    sampled_state = state;
    count_up(&samples);
}

static void sample_on_signal(void) {
    struct sigaction action = {.sa_handler = take_sample, .sa_flags = SA_RESTART};
    CHECK_EQ(sigaction(SIGUSR1, &action, NULL), 0);
}

static void await_state(pthread_t thread, int state) {
    do {
        int before = count_of(&samples);
        pthread_kill(thread, SIGUSR1);
        await_count(&samples, before + 1);
    } while (sampled_state != state);
}

TEST(a_signal_handler_sees_what_a_thread_waits_for) {
    trace_reset();
    sample_on_signal();
    pthread_t worker;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        bool samples_worker = omp_get_thread_num() == 0;
        if (samples_worker) omp_set_lock(&lock);
        if (!samples_worker) worker = pthread_self();
        CHECK_EQ(INQUIRE(get_state)(NULL), ompt_state_work_parallel);
#pragma omp barrier
        if (samples_worker) {
            await_state(worker, ompt_state_wait_lock);
            CHECK_EQ(sampled_wait, &lock);
        } else {
            omp_set_lock(&lock);
        }
        omp_unset_lock(&lock);
        if (samples_worker) await_state(worker, ompt_state_wait_barrier_implicit_parallel);
    }
    pause_microseconds(20000); // It falls asleep.
    await_state(worker, ompt_state_idle);
    omp_destroy_lock(&lock);
}

static void recurse(int depth) {
    for (int i = 0; depth && i < 2; i++) {
#pragma omp task if (i)
        recurse(depth - 1);
    }
#pragma omp taskwait
}

PROCESS_TEST(inquiries_hold_at_any_instruction, "OMP_MAX_ACTIVE_LEVELS=2") {
    enum { SAMPLES = 2000 };
    trace_reset();
    sample_on_signal();
    struct sigevent how = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;
    CHECK_EQ(timer_create(CLOCK_MONOTONIC, &how, &timer), 0);
    // Each round sets the timer anew, so that a slow handler cannot starve the program.
    for (int round = 0; count_of(&samples) < SAMPLES; round++) {
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1 + round * 997 % 300000},
                      NULL);
#pragma omp parallel num_threads(2)
        {
            recurse(2);
#pragma omp parallel num_threads(1 + round % 2) if (round % 3)
#pragma omp critical
            check_frames();
        }
    }
    timer_delete(timer);
}
