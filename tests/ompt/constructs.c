// The order and nesting of the callbacks for regions, worksharing and mutual exclusion.
#include "recorder.h"

TEST(a_region_ends_after_all_its_implicit_tasks) {
    trace_reset();
#pragma omp parallel num_threads(3)
    trace_mark("body");
    CHECK_TRACE(0, PRIMARY(3, "body "));
    CHECK_TRACE(1, IMPLICIT("1/3", "body "));
    CHECK_TRACE(2, IMPLICIT("2/3", "body "));
}

TEST(an_inactive_region_is_still_a_region) {
    trace_reset();
#pragma omp parallel if (0)
    trace_mark("body");
    CHECK_TRACE(0, PRIMARY(1, "body "));
}

TEST(regions_nest) {
    omp_set_max_active_levels(2);
    trace_reset();
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
    trace_mark("body");
    omp_set_max_active_levels(1);
    CHECK_TRACE(0, PRIMARY(2, PRIMARY(3, "body ")));
    CHECK_TRACE(1, IMPLICIT("1/2", PRIMARY(3, "body ")));
}

TEST(a_league_has_an_initial_task_for_each_team) {
    trace_reset();
#pragma omp teams num_teams(2)
#pragma omp distribute
    for (int i = 0; i < 4; i++) trace_mark("i");
#ifdef __clang__
#define SHARE(start) "distribute(4){ [" #start "+2] i i } "
    CHECK_TRACE(0, "league(2){ initial(0/2){ " SHARE(0) BARRIER("teams") "} } ");
    CHECK_TRACE(1, "initial(1/2){ " SHARE(2) BARRIER("teams") "} ");
#else
    CHECK_TRACE(0, "league(2){ initial(0/2){ i i } initial(1/2){ i i " BARRIER("teams") "} } ");
#endif
}

TEST(teams_that_take_turns_each_have_an_initial_task) {
    enum { TEAMS = 1000 };
    int seen[TEAMS] = {0};
    trace_reset();
#pragma omp teams num_teams(TEAMS)
#pragma omp parallel num_threads(1)
    {
        int size, flags;
        INQUIRE(get_parallel_info)(1, NULL, &size);
        INQUIRE(get_task_info)(1, &flags, NULL, NULL, NULL, NULL);
        seen[omp_get_team_num()] = size == omp_get_num_teams() && flags == ompt_task_initial;
    }
    for (int i = 0; i < TEAMS; i++) CHECK(seen[i]);
}

TEST(a_target_region_on_the_host_has_an_initial_task) {
    trace_reset();
#pragma omp target if (0)
    trace_mark("body");
    CHECK_TRACE(0, BY_COMPILER("create(1,target,undeferred) switch(1) initial(1/1){ body } "
                               "complete(1) ",
                               "body "));
}

TEST(barriers_and_flushes) {
    trace_reset();
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
#pragma omp flush
    }
    CHECK_TRACE(1, IMPLICIT("1/2", EXPLICIT_BARRIER BY_COMPILER("", "flush ")));
}

TEST(a_static_loop_is_seen_unless_gcc_splits_it) {
    trace_reset();
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(static)
        for (int i = 10; i < 16; i += 2) trace_mark("i");
        trace_mark("after");
    }
    CHECK_TRACE(0,
                PRIMARY(2, BY_COMPILER("i i ", "static(3){ [0+2] i i } ") STATIC_BARRIER "after "));
    CHECK_TRACE(
        1, IMPLICIT("1/2", BY_COMPILER("i ", "static(3){ [2+1] i } ") STATIC_BARRIER "after "));
}

static int in_both(const char *part) {
    return occurrences(trace_of(0), part) + occurrences(trace_of(1), part);
}

TEST(each_chunk_of_a_dynamic_loop_is_dispatched_once) {
    trace_reset();
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic, 2)
        for (int i = 0; i < 5; i++) trace_mark("i");
#pragma omp for schedule(guided) nowait
        for (int i = 0; i < 1; i++) trace_mark("j");
    }
    CHECK_EQ(in_both("{ dynamic(5){ "), 2);
    CHECK(in_both("[0+2] i i ") == 1 && in_both("[2+2] i i ") == 1 && in_both("[4+1] i ") == 1);
    CHECK_EQ(in_both("} " BARRIER("workshare") "guided(1){ "), 2);
    CHECK_EQ(in_both("[0+1] j } join{"), 1);
}

TEST(a_combined_loop_lies_inside_the_implicit_task) {
    trace_reset();
#pragma omp parallel for schedule(dynamic) num_threads(1)
    for (int i = 0; i < 2; i++) trace_mark("i");
    CHECK_TRACE(0, PRIMARY(1, "dynamic(2){ [0+2] i i } "));
}

TEST(each_section_is_dispatched) {
    trace_reset();
#pragma omp parallel sections num_threads(2)
    {
        trace_mark("a");
#pragma omp section
        trace_mark("b");
    }
    CHECK_EQ(in_both("sections(2){ "), 2);
    CHECK(in_both("section a ") == 1 && in_both("section b ") == 1);
}

TEST(single_has_one_executor) {
    signal_count taken = {0};
    trace_reset();
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num()) await_count(&taken, 1);
#pragma omp single
        {
            trace_mark("body");
            count_up(&taken);
        }
        trace_mark("after");
    }
    CHECK_TRACE(0, PRIMARY(2, "single(1){ body } " STATIC_BARRIER "after "));
    CHECK_TRACE(1, IMPLICIT("1/2", "other(1){ } " STATIC_BARRIER "after "));
}

TEST(single_nowait_ends_before_the_construct_around_it) {
    trace_reset();
#pragma omp parallel num_threads(1)
    {
#pragma omp taskgroup
#pragma omp single nowait
        trace_mark("a");
#pragma omp single nowait
        trace_mark("b");
    }
    CHECK_TRACE(0, PRIMARY(1, "taskgroup{ single(1){ a } wait{ } } single(1){ b } "));
}

TEST(copyprivate_follows_the_single_construct) {
    trace_reset();
#pragma omp parallel num_threads(1)
    {
        int value;
#pragma omp single copyprivate(value)
        value = 1;
        trace_mark(value ? "after" : "");
    }
    CHECK_TRACE(0, PRIMARY(1, "single(1){ } " BARRIER("implementation") STATIC_BARRIER "after "));
}

TEST(masked_is_seen_unless_gcc_tests_the_number) {
    trace_reset();
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
    trace_mark("body");
    CHECK_TRACE(0, PRIMARY(2, ""));
    CHECK_TRACE(1, IMPLICIT("1/2", BY_COMPILER("body ", "masked{ body } ")));
}

#define EXCLUSIVE(kind, body) "ask(" kind ") got(" kind ") " body "release(" kind ") "

TEST(a_reduction_is_combined_by_each_thread) {
    int sum = 0, product = 1;
    trace_reset();
#pragma omp parallel num_threads(2) reduction(+ : sum) reduction(* : product)
    sum = product = 3;
    CHECK(sum == 6 && product == 9);
    CHECK_TRACE(1, IMPLICIT("1/2", BY_COMPILER(EXCLUSIVE("atomic", ""), "reduction{ } ")));
}

TEST(critical_sections_pass_their_hint) {
    trace_reset();
#pragma omp critical
    trace_mark("a");
#pragma omp critical(named) hint(omp_sync_hint_contended)
    trace_mark("b");
    CHECK_TRACE(0, EXCLUSIVE("critical", "a ") BY_COMPILER(
                       "ask(critical) ", "ask(critical,2) ") "got(critical) b release(critical) ");
}

TEST(a_failed_test_acquires_nothing) {
    omp_lock_t lock;
    trace_reset();
    omp_init_lock(&lock);
    omp_set_lock(&lock);
    CHECK(!omp_test_lock(&lock));
    omp_unset_lock(&lock);
    CHECK(omp_test_lock(&lock));
    omp_unset_lock(&lock);
    omp_destroy_lock(&lock);
    CHECK_TRACE(0,
                "init(lock) " EXCLUSIVE("lock", "ask(test) ") "ask(test) got(test) release(lock) "
                                                              "destroy(lock) ");
}

TEST(a_nested_lock_is_acquired_and_released_once) {
    omp_nest_lock_t lock;
    trace_reset();
    omp_init_nest_lock_with_hint(&lock, omp_sync_hint_uncontended);
    omp_set_nest_lock(&lock);
    omp_test_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
    omp_unset_nest_lock(&lock);
    omp_destroy_nest_lock(&lock);
    CHECK_TRACE(0, "init(nest,1) " EXCLUSIVE(
                       "nest", "ask(testnest) deeper(nest) shallower(nest) ") "destroy(nest) ");
}

TEST(an_ordered_region_is_a_mutex) {
    trace_reset();
#pragma omp parallel num_threads(2)
#pragma omp for ordered schedule(static, 1) nowait
    for (int i = 0; i < 2; i++) {
#pragma omp ordered
        trace_mark("i");
    }
    CHECK_TRACE(1, IMPLICIT("1/2", "static(2){ [1+1] " EXCLUSIVE("ordered", "i ") "} "));
}

TEST(doacross_waits_and_posts_are_dependences) {
    trace_reset();
#pragma omp parallel num_threads(2)
#pragma omp for ordered(1) schedule(static, 1) nowait
    for (int i = 0; i < 2; i++) {
#pragma omp ordered depend(sink : i - 1)
        trace_mark("i");
#pragma omp ordered depend(source)
    }
    CHECK_TRACE(0, PRIMARY(2, "static(2){ [0+1] i source:0 } "));
    CHECK_TRACE(1, IMPLICIT("1/2", "static(2){ [1+1] sink:0 i source:1 } "));
}

TEST(a_cancelled_region_ends_as_any_other) {
    trace_reset();
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) {
#pragma omp cancel parallel
        }
        for (int i = 0; i < 1000000; i++) {
#pragma omp cancellation point parallel
            pause_microseconds(50);
        }
    }
    CHECK_CONTAINS(trace_of(0), "{ activate(parallel) ");
    CHECK_CONTAINS(trace_of(1), "{ detect(parallel) ");
    CHECK_EQ(in_both(BARRIER("join") "} "), 2);
}

TEST(a_cancelled_loop_ends_once) {
    trace_reset();
#pragma omp parallel num_threads(1)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 2; i++) {
#pragma omp cancel for
        }
        trace_mark("after");
    }
    CHECK_TRACE(0, PRIMARY(1, "dynamic(2){ [0+2] activate(loop) } " BARRIER("workshare") "after "));
}

TEST(the_error_directive_reaches_the_tool) {
    trace_reset();
#pragma omp error at(execution) severity(warning) message("expected")
    CHECK_TRACE(0, "warning(expected) ");
}

TEAM_TEST(scopes_nest_in_a_mixture_of_constructs) {
    for (int i = 0; i < 5; i++) exercise_team(check_threads);
}
