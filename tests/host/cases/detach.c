// Tasks whose completion waits for an event.
#include <stdlib.h>

#include "support.h"

struct request {
    omp_event_handle_t event;
    int result;
};

static void *complete_later(void *argument) {
    struct request *request = argument;
    pause_microseconds(3000);
    request->result = 1;
    omp_fulfill_event(request->event);
    return NULL;
}

// Makes a task that a thread unknown to the runtime completes. The caller joins that thread.
static pthread_t submit(struct request *request) {
    omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : request[0])
    sched_yield();
    *request = (struct request){event, 0};
    return start_thread(complete_later, request);
}

static void check_every_wait_for_events(void) {
    struct request request;
    pthread_t helper = submit(&request);
#pragma omp taskwait
    CHECK(request.result);
    join_thread(helper);

#pragma omp taskgroup
    helper = submit(&request);
    CHECK(request.result);
    join_thread(helper);

    helper = submit(&request);
#pragma omp barrier
    CHECK(request.result);
    join_thread(helper);

    helper = submit(&request);
#pragma omp task depend(in : request) shared(request)
    CHECK_EQ(request.result++, 1);
#pragma omp taskwait depend(out : request)
    CHECK_EQ(request.result, 2);
    join_thread(helper);
}

TEAM_TEST(every_kind_of_wait_covers_an_event_from_a_foreign_thread) {
#pragma omp parallel
    check_every_wait_for_events();
}

TEST(events_are_awaited_outside_any_region) { check_every_wait_for_events(); }

TEAM_TEST(the_end_of_a_region_waits_for_an_event_and_runs_its_successor) {
    struct request request;
    pthread_t helper;
#pragma omp parallel
#pragma omp masked filter(check_threads - 1)
    {
        helper = submit(&request);
#pragma omp task depend(inout : request)
        request.result *= 2;
    }
    CHECK_EQ(request.result, 2);
    join_thread(helper);
}

TEAM_TEST(an_event_fulfilled_before_the_body_ends_does_not_complete_the_task) {
#pragma omp parallel
    {
        int value = 0;
        omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : value) shared(value)
        {
            omp_fulfill_event(event);
            pause_microseconds(1000);
            value = 1;
        }
#pragma omp task depend(in : value) shared(value)
        CHECK_EQ(value, 1);
#pragma omp taskwait
    }
}

TEAM_TEST(thousands_of_events_may_be_pending) {
    enum { EVENTS = 3000 };
    omp_event_handle_t *events = calloc(EVENTS, sizeof *events);
    signal_count ran = {0};
#pragma omp parallel
#pragma omp single
    {
        for (int i = 0; i < EVENTS; i++) {
            omp_event_handle_t event = 0;
#pragma omp task detach(event)
            count_up(&ran);
            events[i] = event;
        }
        for (int i = EVENTS - 1; i >= 0; i--) omp_fulfill_event(events[i]);
    }
    CHECK_EQ(count_of(&ran), EVENTS);
    free(events);
}

// The producer must not be held back here: only it can release the chain.
TEAM_TEST(a_long_chain_builds_up_behind_a_detached_task) {
    enum { CHAIN = 30000 };
    int next = -1;
#pragma omp parallel
#pragma omp single
    {
        omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : next)
        next = 0;
        for (int i = 0; i < CHAIN; i++) {
#pragma omp task depend(inout : next)
            CHECK_EQ(next++, i);
        }
        omp_fulfill_event(event);
    }
    CHECK_EQ(next, CHAIN);
}

TEAM_TEST(a_nested_region_does_not_wait_for_the_events_of_the_outer_one) {
#pragma omp parallel
    {
        omp_event_handle_t event = 0;
#pragma omp task detach(event)
        sched_yield();
        CHECK_EQ(members_of_team(1), 1);
        omp_fulfill_event(event);
    }
}

TEAM_TEST(a_reduction_under_nowait_does_not_wait_for_an_event) {
    int sum = 0;
#pragma omp parallel
    {
        omp_event_handle_t event = 0;
#pragma omp task detach(event)
        sched_yield();
#pragma omp for reduction(+ : sum) nowait
        for (int i = 1; i <= 40; i++) sum += i;
        omp_fulfill_event(event);
    }
    CHECK_EQ(sum, 820);
}

#ifdef __clang__ // GCC's undeferred task waits for its event.
TEAM_TEST(later_siblings_wait_for_the_event_of_an_undeferred_task) {
    int value = 0, seen = 0;
#pragma omp parallel
#pragma omp single
    {
        omp_event_handle_t event = 0;
#pragma omp task depend(out : value)
        value = 1;
#pragma omp task if (0) detach(event) depend(inout : value)
        value++;
#pragma omp task depend(in : value)
        seen = value;
        pause_microseconds(2000);
        value++;
        omp_fulfill_event(event);
    }
    CHECK_EQ(seen, 3);
}
#endif
