// The callbacks for explicit tasks.
#include "recorder.h"

#define RUN(number, body) "switch(" #number ") " body "complete(" #number ") "
#define TASKWAIT(body) "taskwait{ wait{ " body "} } "

// Runs `body` on the primary thread of a team whose other thread takes no task.
static void beside_busy_thread(void (*body)(void)) {
    signal_count done = {0};
    trace_reset();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        body();
        count_up(&done);
    } else {
        await_count(&done, 1);
    }
}

#define TASK_TEST(name, expected)                                                                  \
    static void name##_body(void);                                                                 \
    TEST(name) {                                                                                   \
        beside_busy_thread(name##_body);                                                           \
        CHECK_TRACE(0, PRIMARY(2, expected));                                                      \
    }                                                                                              \
    static void name##_body(void)

static char x = 'x', y = 'y';

static void wait_for_tasks(void) {
#pragma omp taskwait
    trace_mark("after");
}

TASK_TEST(a_deferred_task_runs_inside_the_wait, "create(1) " TASKWAIT(RUN(1, "a ")) "after ") {
#pragma omp task
    trace_mark("a");
    wait_for_tasks();
}

TASK_TEST(the_children_of_a_final_task_are_undeferred,
          "create(1,undeferred,final) " RUN(1,
                                            "create(2,undeferred,final) " RUN(2, "a ") "b ") "c ") {
#pragma omp task if (0) final(1)
    {
#pragma omp task
        trace_mark("a");
        trace_mark("b");
    }
    trace_mark("c");
}

#ifdef __clang__ // libgomp runs no task at a taskyield.
TASK_TEST(taskyield_says_why_the_task_is_suspended, "create(1,untied) yield(1) a complete(1) b ") {
#pragma omp task untied
    trace_mark("a");
#pragma omp taskyield
    trace_mark("b");
}
#endif

TASK_TEST(a_taskgroup_encloses_its_wait, "taskgroup{ create(1) wait{ " RUN(1, "a ") "} } b ") {
#pragma omp taskgroup
#pragma omp task
    trace_mark("a");
    trace_mark("b");
}

TASK_TEST(a_taskloop_dispatches_a_chunk_to_each_task,
          "taskgroup{ taskloop(3){ create(1) create(2) } wait{ " RUN(2, "[2+1] i ")
              RUN(1, "[0+2] i i ") "} } after ") {
#pragma omp taskloop num_tasks(2)
    for (int i = 0; i < 3; i++) trace_mark("i");
    trace_mark("after");
}

TASK_TEST(taskwait_with_dependences_is_a_task,
          "create(1,depends) inout:x create(2,taskwait,undeferred,depends) in:x 1->2 " RUN(
              1, "a ") "waited(2) b ") {
#pragma omp task depend(out : x)
    trace_mark("a");
#pragma omp taskwait depend(in : x)
    trace_mark("b");
}

static void make_graph(void) {
#pragma omp task depend(out : x)
    trace_mark("a");
#pragma omp task depend(in : x)
    trace_mark("b");
#pragma omp task depend(in : x)
    trace_mark("c");
#pragma omp task depend(inout : x)
    trace_mark("d");
#pragma omp task depend(mutexinoutset : y)
    trace_mark("e");
    wait_for_tasks();
}

TEST(each_edge_of_a_graph_is_reported) {
    beside_busy_thread(make_graph);
    CHECK_CONTAINS(trace_of(0), "create(1,depends) inout:x create(2,depends) in:x 1->2 "
                                "create(3,depends) in:x 1->3 create(4,depends) inout:x 2->4 3->4 "
                                "create(5,depends) mutex:y taskwait{");
}

TASK_TEST(an_event_may_come_before_the_end_of_the_body,
          "create(1) early(1) " TASKWAIT(RUN(1, "a ")) "after ") {
    omp_event_handle_t event = 0;
#pragma omp task detach(event)
    trace_mark("a");
    omp_fulfill_event(event);
    wait_for_tasks();
}

#ifdef __clang__
TASK_TEST(an_event_may_come_after_the_end_of_the_body,
          "create(1) yield(1) a detach(1) late(1) " TASKWAIT("") "after ") {
    omp_event_handle_t event = 0;
#pragma omp task detach(event)
    trace_mark("a");
#pragma omp taskyield
    omp_fulfill_event(event);
    wait_for_tasks();
}
#endif

TASK_TEST(a_cancelled_taskgroup_discards_its_tasks,
          "taskgroup{ create(1) create(2) wait{ switch(2) activate(taskgroup) cancel(2) "
          "switch(1) discard(taskgroup) cancel(1) } } after ") {
#pragma omp taskgroup
    {
#pragma omp task
        trace_mark("never");
#pragma omp task
        {
#pragma omp cancel taskgroup
        }
    }
    trace_mark("after");
}

TEST(a_task_outside_any_region_is_undeferred) {
    trace_reset();
#pragma omp task
    trace_mark("a");
    CHECK_TRACE(0, "create(1,undeferred) " RUN(1, "a "));
}

TEST(a_stolen_task_runs_inside_the_last_barrier) {
    signal_count ran = {0};
    trace_reset();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
#pragma omp task shared(ran)
        count_up(&ran);
        await_count(&ran, 1);
    }
    CHECK_TRACE(1, "implicit(1/2){ join{ wait{ " RUN(1, "") "} } } ");
}

// The recorder fails if a thread runs a task after its implicit task has ended.
TEAM_TEST(tasks_of_a_cancelled_region_run_inside_implicit_tasks) {
    signal_count made = {0};
#pragma omp parallel
    {
        if (omp_get_thread_num()) {
#pragma omp cancel parallel
        }
        pause_microseconds(2000);
        for (int i = 0; i < 50; i++) {
#pragma omp task
            pause_microseconds(10);
            count_up(&made);
        }
    }
    CHECK_EQ(count_of(&made), 50);
}

static void *fulfill(void *event) {
    omp_fulfill_event(*(omp_event_handle_t *)event);
    return NULL;
}

TEAM_TEST(a_foreign_thread_may_fulfil_an_event_as_the_body_ends) {
    signal_count bodies = {0};
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 30; i++) {
        omp_event_handle_t event = 0;
#pragma omp task detach(event) shared(bodies)
        count_up(&bodies);
        join_thread(start_thread(fulfill, &event));
    }
    CHECK_EQ(count_of(&bodies), 30);
}
