// GCC's parallel and teams constructs.
#include "abi/gomp/parallel.h"

#include "abi/export.h"
#include "core/league.h"

static void invoke(UNUSED struct thread *self, const struct work *work) { gomp_call_body(work); }

static struct work plain_work(gomp_body *body, void *data) {
    return (struct work){invoke, (void (*)(void))body, {{data}}};
}

GNU_ENTRY("GOMP_4.0", void, GOMP_parallel, gomp_body *body, void *data, unsigned num_threads,
          unsigned flags) {
    struct thread *self = thread_current();
    struct work work = plain_work(body, data);
    region_run(self, gomp_form_team(self, num_threads, flags, CALLER), &work, CALLER);
}

// Before GCC 4.9 the program itself called the body in the primary thread, between these two.
GNU_ENTRY("GOMP_1.0", void, GOMP_parallel_start, gomp_body *body, void *data,
          unsigned num_threads) {
    struct thread *self = thread_current();
    struct work work = plain_work(body, data);
    region_launch(self, gomp_form_team(self, num_threads, GOMP_PROGRAM_CALLS_BODY, CALLER), &work);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_parallel_end, void) { region_end(thread_current(), CALLER); }

GNU_ENTRY("GOMP_5.0", void, GOMP_teams_reg, gomp_body *body, void *data, unsigned num_teams,
          unsigned thread_limit, UNUSED unsigned flags) {
    struct work work = plain_work(body, data);
    struct league_clauses clauses = {num_teams, thread_limit, .in_turn = true};
    league_run(thread_current(), clauses, &work, CALLER);
}
