// Each case passes data between device threads through one mechanism of the device runtime, and
// through nothing else. It is right only if that mechanism has its fences.
#include <omp.h>

#include "check.h"

enum {
    TEAMS = 3,
    THREADS = 40,
    ROUNDS = 4,
    LAUNCHES = 4
}; // Such a team ends in the middle of a warp.

// Each launch has a schedule of its own.
#define CASE(name)                                                                                 \
    static void name##_once();                                                                     \
    TEST(name) {                                                                                   \
        for (int launch = 0; launch < LAUNCHES; launch++) name##_once();                           \
    }                                                                                              \
    static void name##_once()

CASE(simple_lock) {
    int count = 0;
#pragma omp target teams num_teams(TEAMS) map(count)
#pragma omp parallel num_threads(2)
#pragma omp critical
    count++;
    CHECK_EQ(count, TEAMS * 2);
}

CASE(nestable_lock) {
    int count = 0;
    omp_nest_lock_t lock;
#pragma omp target data map(alloc : lock)
    {
#pragma omp target map(lock)
        omp_init_nest_lock(&lock);
#pragma omp target teams num_teams(TEAMS) map(count, lock)
#pragma omp parallel num_threads(2)
        {
            omp_set_nest_lock(&lock);
            count++;
            omp_unset_nest_lock(&lock);
        }
    }
    CHECK_EQ(count, TEAMS * 2);
}

#pragma omp begin declare target
static void signal(int *flag) {
#pragma omp atomic write
    *flag = 1;
}

static void await(const int *flag) {
    for (int seen = 0; !seen;) {
#pragma omp atomic read
        seen = *flag;
    }
}

static int __attribute__((noinline)) first_given(int value) {
    static int kept = value;
    return kept;
}

// A thread's local lives in the runtime's shared memory if its address may reach another thread.
static int *volatile escape;
static int __attribute__((noinline)) through_shared_frame(int value) {
    int frame[8];
    escape = frame;
    ((volatile int *)frame)[0] = value;
    return ((volatile int *)frame)[0];
}

static void nothing() {}
static void (*volatile do_nothing)() = nothing;
#pragma omp end declare target

CASE(flush) {
    int data = 0;
    int flag = 0;
    int seen = 0;
#pragma omp target teams num_teams(2) map(data, flag, seen)
#pragma omp parallel num_threads(1)
    if (omp_get_team_num() == 0) {
        data = 7;
#pragma omp flush
        signal(&flag);
    } else {
        await(&flag);
#pragma omp flush
        seen = data;
    }
    CHECK_EQ(seen, 7);
}

TEST(static_variable) {
    int seen[TEAMS * THREADS];
#pragma omp target teams distribute parallel for num_teams(TEAMS) num_threads(THREADS)
    for (int i = 0; i < TEAMS * THREADS; i++) {
        for (volatile int delay = 0; delay < i * 20; delay = delay + 1) escape = nullptr;
        seen[i] = first_given(7);
    }
    for (int value : seen) CHECK_EQ(value, 7);
}

CASE(barrier_of_a_partial_warp) {
    int cells[THREADS] = {};
    int wrong[THREADS] = {};
    int size = THREADS;
#pragma omp target teams num_teams(1) thread_limit(64)
    {
        do_nothing(); // The kernel stays generic, with more threads than the region.
#pragma omp parallel num_threads(size)
        for (int round = 1, own = omp_get_thread_num(); round <= ROUNDS; round++) {
            cells[own] = round;
#pragma omp barrier
            wrong[own] |= cells[THREADS - 1 - own] != round;
#pragma omp barrier
        }
    }
    for (int is_wrong : wrong) CHECK(!is_wrong);
}

CASE(ordered_region) {
    int count = 0;
#pragma omp target parallel for ordered schedule(static, 1) num_threads(4) map(count)
    for (int i = 0; i < 16; i++) {
#pragma omp ordered
        count++;
    }
    CHECK_EQ(count, 16);
}

CASE(doacross_loop) {
    int sums[16] = {};
#pragma omp target parallel for ordered(1) schedule(static, 1) num_threads(4)
    for (int i = 1; i < 16; i++) {
#pragma omp ordered depend(sink : i - 1)
        sums[i] = sums[i - 1] + 1;
#pragma omp ordered depend(source)
    }
    CHECK_EQ(sums[15], 15);
}

CASE(event_of_a_task) {
    int data = 0;
    int flag = 0;
    int seen = 0;
    omp_event_handle_t shared = {};
#pragma omp target parallel num_threads(2) map(data, flag, seen, shared)
    if (omp_get_thread_num() == 0) {
        omp_event_handle_t event = {};
#pragma omp task detach(event)
        {
            shared = event;
#pragma omp flush
            signal(&flag);
        }
#pragma omp taskwait
        seen = data;
    } else {
        await(&flag);
#pragma omp flush
        data = 7;
        omp_fulfill_event(shared);
    }
    CHECK_EQ(seen, 7);
}

CASE(reduction_across_teams) {
    long sum = 0;
#pragma omp target teams distribute num_teams(TEAMS) thread_limit(1) reduction(+ : sum)
    for (int i = 1; i <= TEAMS; i++) sum += i;
    CHECK_EQ(sum, TEAMS * (TEAMS + 1) / 2);
}

CASE(shared_frames_that_threads_take_in_turn) {
    int wrong[THREADS] = {};
#pragma omp target parallel num_threads(THREADS)
    for (int round = 0, own = omp_get_thread_num(); round < ROUNDS; round++)
        wrong[own] |= through_shared_frame(own) != own;
    for (int is_wrong : wrong) CHECK(!is_wrong);
}

// Thread 0 makes the team's table of thread states or of seats. The others then find it there.
#define CHECK_AFTER_TABLE_IS_MADE(making, condition)                                               \
    int flag = 0;                                                                                  \
    int right[THREADS] = {};                                                                       \
    _Pragma("omp target parallel num_threads(THREADS) map(flag)") {                                \
        int own = omp_get_thread_num();                                                            \
        _Pragma("omp barrier") if (own == 0) {                                                     \
            making;                                                                                \
            signal(&flag);                                                                         \
        }                                                                                          \
        await(&flag);                                                                              \
        right[own] = (condition);                                                                  \
    }                                                                                              \
    for (int is_right : right) CHECK(is_right)

CASE(controls_of_another_thread) {
    CHECK_AFTER_TABLE_IS_MADE(omp_set_default_device(5), omp_get_default_device() == (own ? 0 : 5));
}

CASE(nested_level_of_another_thread) {
    CHECK_AFTER_TABLE_IS_MADE(omp_set_default_device(5), omp_get_level() == 1);
}

CASE(first_control_that_a_thread_sets) {
    CHECK_AFTER_TABLE_IS_MADE(omp_set_default_device(5),
                              (omp_set_default_device(5), omp_get_default_device() == 5));
}

CASE(task_of_another_thread) {
    CHECK_AFTER_TABLE_IS_MADE(_Pragma("omp task") escape = nullptr,
                              !omp_in_final() && !omp_in_explicit_task());
}

CASE(table_that_all_threads_want_at_once) {
    int levels[THREADS] = {};
#pragma omp target parallel num_threads(THREADS)
    {
        int own = omp_get_thread_num();
        omp_set_default_device(own);
        levels[own] = omp_get_level();
    }
    for (int level : levels) CHECK_EQ(level, 1);
}
