// LLVM's Archer and ThreadSanitizer, on the ordinary runtime. All that they know of its
// synchronization comes through OMPT, and a report ends the program.
#include "support.h"

enum { THREADS = 4, ROUNDS = 20, COUNT = 64 };

static int sum_of(const int values[], int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum;
}

static int racy, next_turn;

// Relaxed atomics make both writes happen, one after the other, and order nothing.
static void await_turn(int turn) {
    while (__atomic_load_n(&next_turn, __ATOMIC_RELAXED) != turn) pause_microseconds(50);
}

static void write_in_turn(int turn) {
    await_turn(turn);
    racy = turn;
    __atomic_store_n(&next_turn, turn + 1, __ATOMIC_RELAXED);
}

SCENARIO(race_in_region) {
#pragma omp parallel num_threads(2)
    write_in_turn(omp_get_thread_num());
    CHECK(racy);
}

SCENARIO(race_with_a_task) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
#pragma omp task
        write_in_turn(1);
        write_in_turn(0);
        await_turn(2);
    }
}

SCENARIO(race_between_teams) {
#pragma omp teams num_teams(2)
    write_in_turn(omp_get_team_num());
}

static void check_reported(struct outcome outcome) {
    CHECK_CONTAINS(outcome.output, "ThreadSanitizer: data race");
    CHECK(outcome.status != 0);
}

TEST(a_race_is_reported) {
    check_reported(RUN_SCENARIO(race_in_region));
    check_reported(RUN_SCENARIO(race_with_a_task));
#ifdef __clang__ // GCC's teams run in turn.
    check_reported(RUN_SCENARIO(race_between_teams));
#endif
}

SCENARIO(correct_region) { exercise_team(THREADS); }

TEST(without_the_tool_a_correct_program_is_reported) {
    check_reported(RUN_SCENARIO(correct_region, "OMP_TOOL=disabled"));
}

// Each case repeats, so that threads, teams and tasks are reused.
#define SILENT(name)                                                                               \
    static void name##_once(void);                                                                 \
    TEST(name) {                                                                                   \
        omp_set_num_threads(THREADS);                                                              \
        for (int round = 0; round < ROUNDS; round++) name##_once();                                \
    }                                                                                              \
    static void name##_once(void)

SILENT(barriers) {
    int values[THREADS] = {0}, sums[THREADS];
#pragma omp parallel
    for (int step = 0; step < 3; step++) {
        values[omp_get_thread_num()]++;
#pragma omp barrier
        sums[omp_get_thread_num()] = sum_of(values, THREADS);
#pragma omp barrier
    }
    CHECK_EQ(sum_of(sums, THREADS), 3 * THREADS * THREADS);
}

SILENT(worksharing) {
    int values[COUNT], last = 0;
#pragma omp parallel
    {
        int copied;
#pragma omp for
        for (int i = 0; i < COUNT; i++) values[i] = 1;
#pragma omp for schedule(dynamic) lastprivate(last)
        for (int i = 0; i < COUNT; i++) last = ++values[COUNT - 1 - i];
#pragma omp sections
        {
            values[0] += last;
#pragma omp section
            values[1] += last;
        }
#pragma omp single copyprivate(copied)
        copied = sum_of(values, COUNT);
        CHECK_EQ(copied, 2 * COUNT + 4);
    }
}

SILENT(reductions) {
    int sum = 0, most = 0, array[3] = {0};
#pragma omp parallel num_threads(8) reduction(max : most)
    {
#pragma omp for reduction(+ : sum, array)
        for (int i = 0; i < COUNT; i++) sum++, array[i % 3]++;
        most = sum;
    }
    CHECK(most == COUNT && sum_of(array, 3) == COUNT);
}

SILENT(locks) {
    int counts[3] = {0};
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel
    {
#pragma omp critical
        counts[0]++;
        if (!omp_test_lock(&lock)) omp_set_lock(&lock);
        counts[1]++;
        omp_unset_lock(&lock);
        omp_set_nest_lock(&nest);
        omp_set_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
        counts[2]++;
        omp_unset_nest_lock(&nest);
    }
    omp_destroy_lock(&lock);
    omp_destroy_nest_lock(&nest);
    CHECK_EQ(sum_of(counts, 3), 3 * THREADS);
}

SILENT(ordered_and_doacross) {
    int next = 0, chain[COUNT] = {0};
#pragma omp parallel
    {
#pragma omp for ordered schedule(static, 1) nowait
        for (int i = 0; i < COUNT; i++) {
#pragma omp ordered
            CHECK_EQ(next++, i);
        }
#pragma omp for ordered(1) schedule(static, 1)
        for (int i = 1; i < COUNT; i++) {
#pragma omp ordered depend(sink : i - 1)
            chain[i] = chain[i - 1] + 1;
#pragma omp ordered depend(source)
        }
    }
    CHECK_EQ(chain[COUNT - 1], COUNT - 1);
}

static int leaves(int depth) {
    int left = 1, right = 0;
    if (depth == 0) {
        pause_microseconds(10);
        return 1;
    }
#pragma omp task shared(left)
    left = leaves(depth - 1);
#pragma omp task shared(right) if (depth % 2)
    right = leaves(depth - 1);
#pragma omp taskwait
    return left + right;
}

SILENT(recursive_tasks) {
#pragma omp parallel
#pragma omp single
    CHECK_EQ(leaves(5), 32);
}

SILENT(tasks_that_nobody_waits_for) {
    int values[COUNT];
#pragma omp parallel
#pragma omp single nowait
    for (int i = 0; i < COUNT; i++) {
#pragma omp task
        values[i] = 1;
        if (i % 4 == 0) pause_microseconds(20);
    }
    CHECK_EQ(sum_of(values, COUNT), COUNT);
}

TEST(the_memory_of_tasks_is_reused) {
    enum { TASKS = 2000 };
    static int values[TASKS];
#pragma omp parallel num_threads(THREADS)
#pragma omp single nowait
    for (int i = 0; i < TASKS; i++) {
#pragma omp task
        values[i] = 1;
        if (i % 16 == 0) pause_microseconds(20);
    }
    CHECK_EQ(sum_of(values, TASKS), TASKS);
}

SILENT(dependences) {
    int value = 0, copies[THREADS], total = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp task depend(out : value)
        value = 1;
        for (int i = 0; i < THREADS; i++) {
#pragma omp task depend(in : value) depend(mutexinoutset : total)
            total += copies[i] = value;
        }
#pragma omp task depend(inout : value) if (0)
        value += sum_of(copies, THREADS);
#pragma omp taskwait depend(in : total)
        CHECK_EQ(value, total + 1);
    }
}

SILENT(taskgroups_and_taskloops) {
    int values[COUNT], sum = 0;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskgroup
#pragma omp task
#pragma omp taskloop nogroup grainsize(8)
        for (int i = 0; i < COUNT; i++) values[i] = 1, pause_microseconds(1);
#pragma omp taskloop reduction(+ : sum) grainsize(8)
        for (int i = 0; i < COUNT; i++) sum += values[i], pause_microseconds(1);
        CHECK_EQ(sum, COUNT);
    }
}

SILENT(detached_tasks) {
    int in_body = 0, before_event = 0;
#pragma omp parallel
#pragma omp single
    {
        omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : in_body)
        in_body = 1;
#pragma omp task
        {
            before_event = 1;
            omp_fulfill_event(event);
        }
#pragma omp task depend(in : in_body)
        CHECK(in_body && before_event);
        pause_microseconds(100);
    }
}

SILENT(nested_regions) {
    int values[4] = {0};
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    values[2 * omp_get_ancestor_thread_num(1) + omp_get_thread_num()]++;
    CHECK_EQ(sum_of(values, 4), 4);
}

SILENT(teams) {
    int values[COUNT], sum = 0;
    for (int i = 0; i < COUNT; i++) values[i] = 1;
#pragma omp teams distribute parallel for num_teams(3) num_threads(2) reduction(+ : sum)
    for (int i = 0; i < COUNT; i++) sum += values[i]++;
    CHECK_EQ(sum_of(values, COUNT), 2 * sum);
}
