// The one pool of workers: who may take a worker, and how many threads there are.
#include <signal.h>

#include "process.h"

static int threads_alive(void) { return (int)process_figure("Threads"); }

static void open_nested_regions_in_turn(int outer, int inner) {
    int visits = 0;
#pragma omp parallel num_threads(outer)
#pragma omp critical
#pragma omp parallel num_threads(inner)
#pragma omp atomic
    visits++;
    CHECK_EQ(visits, outer * inner);
}

PROCESS_TEST(nested_regions_that_take_turns_share_their_workers, "OMP_MAX_ACTIVE_LEVELS=2",
             "HEDDLE_FOLD=off") {
    for (int round = 0; round < 10; round++) open_nested_regions_in_turn(6, 5);
    CHECK_EQ(threads_alive(), 6 + 4);
}

PROCESS_TEST(nested_teams_take_the_workers_that_a_smaller_team_leaves_out,
             "OMP_MAX_ACTIVE_LEVELS=2", "OMP_THREAD_LIMIT=12", "HEDDLE_FOLD=off") {
    for (int round = 0; round < 30; round++) {
        CHECK_EQ(members_of_team(12), 12);
#pragma omp parallel num_threads(2 + round % 5)
        for (int i = 0; i < 5; i++) {
#pragma omp parallel num_threads(2 + (round + i) % 7)
#pragma omp task
            CHECK(omp_get_num_threads() <= 8);
        }
    }
    CHECK_EQ(threads_alive(), 12);
}

static void *use_a_team_of_four(void *unused) {
    CHECK_EQ(members_of_team(4), 4);
    return unused;
}

PROCESS_TEST(a_thread_that_ends_leaves_its_workers_to_the_next, "HEDDLE_FOLD=off") {
    CHECK_EQ(members_of_team(2), 2);
    for (int round = 0; round < 20; round++) join_thread(start_thread(use_a_team_of_four, NULL));
    await_thread_count(2 + 3);
}

static void *check_workers_take_after_this_thread(void *unused) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    confine_to_one_cpu();
#pragma omp parallel num_threads(4) private(set)
    {
        pthread_sigmask(SIG_BLOCK, NULL, &set);
        CHECK(sigismember(&set, SIGUSR2));
        CHECK_EQ(allowed_cpus(), 1);
    }
    return unused;
}

PROCESS_TEST(a_reused_worker_has_the_cpus_and_signal_mask_of_its_new_primary_thread) {
    CHECK_EQ(members_of_team(1), 1);
    join_thread(start_thread(use_a_team_of_four, NULL));
    join_thread(start_thread(check_workers_take_after_this_thread, NULL));
}

static pthread_mutex_t registry = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t key;

static void unregister(void *unused) {
    (void)unused;
    pthread_mutex_lock(&registry);
    pthread_mutex_unlock(&registry);
}

static void *register_workers(void *unused) {
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num()) pthread_setspecific(key, &key);
    return unused;
}

PROCESS_TEST(a_thread_is_joined_under_a_lock_that_its_workers_destructors_take) {
    pthread_key_create(&key, unregister);
    pthread_mutex_lock(&registry);
    join_thread(start_thread(register_workers, NULL));
    pthread_mutex_unlock(&registry);
    await_thread_count(1);
}

static int stamp;
#pragma omp threadprivate(stamp)

PROCESS_TEST(nested_teams_keep_their_threadprivate_data_when_asked, "OMP_MAX_ACTIVE_LEVELS=2",
             "KMP_HOT_TEAMS_MAX_LEVEL=2") {
    for (int round = 0; round < 5; round++) {
#pragma omp parallel num_threads(3)
#pragma omp critical
#pragma omp parallel num_threads(3)
        {
            int own = 1 + 3 * omp_get_ancestor_thread_num(1) + omp_get_thread_num();
            CHECK_EQ(stamp, round ? own : 0);
            stamp = own;
        }
    }
}

// Members that have sat regions out must be in step again for every kind of construct.
static void use_all_constructs(int size) {
    long sum = 0, singles = 0, next = 0;
#pragma omp parallel num_threads(size) reduction(+ : sum)
    for (int round = 0; round < 1 + size % 3; round++) {
#pragma omp single nowait
#pragma omp task
#pragma omp atomic
        singles++;
#pragma omp for schedule(nonmonotonic : dynamic) nowait
        for (int i = 0; i < 400; i++) sum += i;
#pragma omp for schedule(guided) ordered
        for (int i = 0; i < 40; i++) {
#pragma omp ordered
            CHECK_EQ(next++ % 40, i);
        }
    }
    CHECK_EQ(singles, 1 + size % 3);
    CHECK_EQ(sum, singles * 400 * 399 / 2);
}

static void change_sizes(void) {
    for (unsigned round = 0, size = 1; round < 150; round++) {
        size = size * 1103515245 + 12345;
        use_all_constructs(1 + (int)(size >> 16) % 40);
    }
}

PROCESS_TEST(a_team_changes_its_size_between_any_constructs) { change_sizes(); }

#define FOUR_CACHES "HWLOC_SYNTHETIC=package:2 numa:1 l3:2 core:4 pu:1"

PROCESS_TEST(a_bound_team_changes_its_size, FOUR_CACHES, "OMP_PROC_BIND=spread") { change_sizes(); }

// Neighbouring CPUs of the described machine are in different caches, so the real threads move
// between caches whenever the kernel moves them.
PROCESS_TEST(a_team_is_regrouped_while_its_threads_move, "HWLOC_SYNTHETIC=l3:12 core:1 pu:1") {
    change_sizes();
    int turn = 0;
#pragma omp parallel num_threads(12)
    for (int round = 0; round < 2000; round++) {
        if (round % 100 == omp_get_thread_num()) pause_microseconds(100);
        if (round % 12 == omp_get_thread_num()) CHECK_EQ(turn++, round);
#pragma omp barrier
    }
}

// In the build with chaos, the members wake each other however few the CPUs are.
PROCESS_TEST(a_large_team_wakes_whatever_size_it_fell_asleep_with, FOUR_CACHES, "HEDDLE_FOLD=off",
             "OMP_MAX_ACTIVE_LEVELS=2") {
    CHECK_EQ(omp_get_max_threads(), 16);
    for (int round = 0; round < 24; round++) {
        use_all_constructs(16 - round * 3 % 8);
        await_other_threads_asleep();
        if (round % 4 == 3) open_nested_regions_in_turn(2, 12);
    }
}
