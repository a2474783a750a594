// fork, from any thread at any time.
#include <link.h>
#include <unistd.h>

#include "process.h"

static void use_full_team(void) {
    CHECK_EQ(members_of_team(4), 4);
    exercise_team(3);
}

// A child forked inside a region never leaves it, so its own regions are nested ones.
static void use_any_team(void) {
    long sum = 0;
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : sum)
    for (int i = 1; i <= 40; i++) {
        long part = 0;
#pragma omp task shared(part)
        part = i;
#pragma omp taskwait
        sum += part;
    }
    CHECK_EQ(sum, 820);
}

static void fork_again(void) {
    use_full_team();
    CHECK_IN_CHILD(use_full_team);
    use_full_team();
}

PROCESS_TEST(parent_child_and_grandchild_all_get_full_teams) {
    CHECK_IN_CHILD(fork_again);
    use_full_team();
    CHECK_IN_CHILD(fork_again);
    await_other_threads_asleep();
    CHECK_IN_CHILD(fork_again);
    use_full_team();
}

static void use_nested_teams_and_a_league(void) {
    int members = 0;
#pragma omp parallel num_threads(2)
    use_full_team();
#pragma omp teams num_teams(2) thread_limit(2) reduction(+ : members)
    members += members_of_team(2);
    CHECK_EQ(members, 4);
}

PROCESS_TEST(a_child_drops_the_cached_teams_of_every_level, "OMP_MAX_ACTIVE_LEVELS=2") {
    use_nested_teams_and_a_league();
    CHECK_IN_CHILD(use_nested_teams_and_a_league);
}

static void fork_in_each_construct(void) {
#pragma omp parallel num_threads(3)
    {
        CHECK_IN_CHILD(use_any_team);
#pragma omp for schedule(dynamic) ordered
        for (int i = 0; i < 3; i++) {
#pragma omp ordered
            CHECK_IN_CHILD(use_any_team);
        }
#pragma omp critical
        CHECK_IN_CHILD(use_any_team);
#pragma omp task
        CHECK_IN_CHILD(use_any_team);
    }
    use_full_team();
}

PROCESS_TEST(any_member_forks_inside_any_construct) { fork_in_each_construct(); }

PROCESS_TEST(a_member_forks_after_its_own_nested_teams, "OMP_MAX_ACTIVE_LEVELS=2") {
#pragma omp parallel num_threads(3)
    use_any_team();
    fork_in_each_construct();
}

static signal_count stop_churning;

static void *open_one_team(void *unused) {
    use_any_team();
    return unused;
}

// glibc's pthread_once starts afresh in a child, but ThreadSanitizer's waits for ever. So there no
// fork may meet the runtime's start.
static void start_early_under_thread_sanitizer(void) {
#ifdef __clang__
#if __has_feature(thread_sanitizer)
    join_thread(start_thread(open_one_team, NULL));
#endif
#endif
}

// Threads that start and end keep the runtime's process-wide state changing.
static void *churn(void *unused) {
    while (!count_of(&stop_churning)) join_thread(start_thread(open_one_team, NULL));
    return unused;
}

static void *fork_repeatedly(void *unused) {
    for (int i = 0; i < 30; i++) CHECK_IN_CHILD(use_full_team);
    return unused;
}

PROCESS_TEST(a_thread_that_never_used_openmp_forks_while_others_do) {
    start_early_under_thread_sanitizer();
    pthread_t first = start_thread(churn, NULL), second = start_thread(churn, NULL);
    join_thread(start_thread(fork_repeatedly, NULL));
    count_up(&stop_churning);
    join_thread(first);
    join_thread(second);
}

static signal_count walker_steps;

static int stay_in_walk(struct dl_phdr_info *module, size_t size, void *data) {
    (void)module, (void)size, (void)data;
    count_up(&walker_steps);
    await_count(&walker_steps, 2);
    return 1;
}

static void *walk_libraries(void *unused) {
    dl_iterate_phdr(stay_in_walk, NULL);
    return unused;
}

// As an unwinder or a profiler may.
PROCESS_TEST(a_child_gets_its_first_team_though_a_thread_held_the_list_of_libraries) {
    pthread_t walker = start_thread(walk_libraries, NULL);
    await_count(&walker_steps, 1);
    CHECK_IN_CHILD(use_full_team);
    count_up(&walker_steps);
    join_thread(walker);
}

PROCESS_TEST(a_first_bound_team_forms_while_a_thread_holds_the_list_of_libraries,
             "OMP_PROC_BIND=true") {
    pthread_t walker = start_thread(walk_libraries, NULL);
    await_count(&walker_steps, 1);
    CHECK_IN_CHILD(use_full_team);
    use_full_team();
    count_up(&walker_steps);
    join_thread(walker);
}

// GCC combines two reduction variables under the runtime's one lock for atomic updates.
static void reduce_two_variables(void) {
    long first = 0, second = 0;
#pragma omp parallel for num_threads(2) reduction(+ : first, second)
    for (int i = 0; i < 4; i++) first++, second++;
    CHECK_EQ(first + second, 8);
}

static void *keep_reducing(void *unused) {
    while (!count_of(&stop_churning)) reduce_two_variables();
    return unused;
}

PROCESS_TEST(a_child_reduces_whatever_other_threads_were_doing_at_the_fork) {
    start_early_under_thread_sanitizer();
    pthread_t reducer = start_thread(keep_reducing, NULL);
    for (int i = 0; i < 100; i++) CHECK_IN_CHILD(reduce_two_variables);
    count_up(&stop_churning);
    join_thread(reducer);
}

static omp_lock_t free_lock, held_lock;
static omp_nest_lock_t nestable_lock;

static void check_inherited_state(void) {
    CHECK_EQ(omp_get_max_threads(), 5);
    CHECK_EQ(omp_test_nest_lock(&nestable_lock), 2);
#pragma omp parallel
#pragma omp masked filter(4)
    {
        CHECK(omp_test_lock(&free_lock));
        CHECK(!omp_test_lock(&held_lock));
    }
}

PROCESS_TEST(a_child_keeps_control_variables_and_locks) {
    omp_set_num_threads(5);
    omp_init_lock(&free_lock);
    omp_init_lock(&held_lock);
    omp_init_nest_lock(&nestable_lock);
    omp_set_lock(&held_lock);
    omp_set_nest_lock(&nestable_lock);
    use_full_team();
    CHECK_IN_CHILD(check_inherited_state);
}

static int cpus_at_start;

static void check_unbound_then_bound(void) {
    CHECK_EQ(allowed_cpus(), cpus_at_start);
#pragma omp parallel num_threads(2)
    CHECK_EQ(allowed_cpus(), 1);
}

static void check_unbound(void) { CHECK_EQ(allowed_cpus(), cpus_at_start); }

PROCESS_TEST(binding_is_not_passed_to_a_forked_child, "OMP_PLACES=threads") {
    cpus_at_start = allowed_cpus();
    if (cpus_at_start < 2) SKIP("needs two CPUs");
#pragma omp parallel num_threads(2)
    {
        CHECK_EQ(allowed_cpus(), 1);
        CHECK_IN_CHILD(check_unbound);
    }
    CHECK_IN_CHILD(check_unbound_then_bound);
}
