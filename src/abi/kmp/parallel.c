// LLVM's parallel and teams constructs. Clauses come ahead of them, in calls of their own.
#include "abi/kmp/microtask.h"
#include "abi/kmp/types.h"
#include "base/message.h"
#include "core/league.h"
#include "core/region.h"

static struct pending_clauses *pending(void) {
    struct pending_clauses *clauses = &thread_current()->pending;
    clauses->any = true;
    return clauses;
}

static unsigned positive(int32_t value) { return value > 0 ? value : 0; }

static void push_threads(const int32_t *list, uint32_t length, int severity, const char *message) {
    struct pending_clauses *clauses = pending();
    clauses->parallel.num_threads = positive(list[0]);
    clauses->parallel.nested_threads = (const unsigned *)list + 1;
    clauses->parallel.nested_thread_levels = length - 1;
    clauses->strict_severity = severity;
    clauses->strict_message = message;
}

static int strict(int severity) { return severity == SEVERITY_WARNING ? severity : SEVERITY_FATAL; }

LLVM_ENTRY(void, __kmpc_push_num_threads, KMP_CALL, int32_t count) {
    pending()->parallel.num_threads = positive(count);
}

LLVM_ENTRY(void, __kmpc_push_num_threads_strict, KMP_CALL, int32_t count, int severity,
           const char *message) {
    push_threads(&count, 1, strict(severity), message);
}

LLVM_ENTRY(void, __kmpc_push_num_threads_list, KMP_CALL, uint32_t length, const int32_t *list) {
    push_threads(list, length, 0, NULL);
}

LLVM_ENTRY(void, __kmpc_push_num_threads_list_strict, KMP_CALL, uint32_t length,
           const int32_t *list, int severity, const char *message) {
    push_threads(list, length, strict(severity), message);
}

LLVM_ENTRY(void, __kmpc_pop_num_threads, KMP_CALL) { pending()->parallel.num_threads = 0; }

// clang 14 and later also have a value for `primary`, which follows `spread`.
LLVM_ENTRY(void, __kmpc_push_proc_bind, KMP_CALL, int32_t policy) {
    pending()->parallel.bind = policy == BIND_SPREAD + 1                      ? BIND_PRIMARY
                               : policy > BIND_FALSE && policy <= BIND_SPREAD ? policy
                                                                              : BIND_FALSE;
}

static COLD void refuse_size(const struct pending_clauses *clauses, unsigned size) {
    const char *text = clauses->strict_message ? clauses->strict_message : "num_threads is strict";
    if (clauses->strict_severity == SEVERITY_FATAL)
        fatal("a team has %u of %u threads: %s", size, clauses->parallel.num_threads, text);
    warn_user("a team has %u of %u threads: %s", size, clauses->parallel.num_threads, text);
}

static struct team *form_team(struct thread *self, bool active, bool program_calls_body,
                              const void *caller) {
    struct pending_clauses clauses = {0};
    if (self->pending.any) {
        clauses = self->pending;
        self->pending = (struct pending_clauses){0};
    }
    if (!active) {
        clauses.parallel.num_threads = 1;
        clauses.parallel.program_calls_body = program_calls_body;
    }
    struct team *team = region_form(self, &clauses.parallel, caller);
    if (unlikely(clauses.strict_severity) && team->size < clauses.parallel.num_threads)
        refuse_size(&clauses, team->size);
    return team;
}

LLVM_ENTRY(void, __kmpc_fork_call, UNUSED const struct kmp_location *location, int32_t count,
           void (*microtask)(void), ...) {
    struct thread *self = thread_current();
    void *spill[kmp_spill_words(count)];
    va_list captures;
    va_start(captures, microtask);
    struct work work = kmp_work(microtask, NULL);
    kmp_capture(&work, count, captures, spill);
    va_end(captures);
    region_run(self, form_team(self, true, false, CALLER_WITH_SOURCE), &work, CALLER);
}

// flang's form, with the captures in one structure.
LLVM_ENTRY(void, __kmpc_fork_call_if, UNUSED const struct kmp_location *location,
           UNUSED int32_t count, void (*microtask)(void), int32_t condition, void *captures) {
    struct thread *self = thread_current();
    struct work work = kmp_work(microtask, captures);
    region_run(self, form_team(self, condition, false, CALLER_WITH_SOURCE), &work, CALLER);
}

LLVM_ENTRY(void, __kmpc_serialized_parallel, KMP_CALL) {
    struct thread *self = thread_current();
    region_launch(self, form_team(self, false, true, CALLER), NULL);
}

LLVM_ENTRY(void, __kmpc_end_serialized_parallel, KMP_CALL) { region_end(thread_current(), CALLER); }

static void push_teams(int32_t num_teams, int32_t thread_limit) {
    struct pending_clauses *clauses = pending();
    clauses->num_teams = positive(num_teams);
    clauses->thread_limit = positive(thread_limit);
}

LLVM_ENTRY(void, __kmpc_push_num_teams, KMP_CALL, int32_t num_teams, int32_t thread_limit) {
    push_teams(num_teams, thread_limit);
}

// A team for each CPU, as far as the bounds allow.
LLVM_ENTRY(void, __kmpc_push_num_teams_51, KMP_CALL, int32_t fewest, int32_t most,
           int32_t thread_limit) {
    if (fewest > 0 && fewest < most)
        most = (int32_t)min_u64(max_u64(default_team_size(), fewest), most);
    push_teams(most, thread_limit);
}

// The thread_limit clause of a target construct that runs on the host, in its target task.
LLVM_ENTRY(void, __kmpc_set_thread_limit, KMP_CALL, int32_t limit) {
    if (limit > 0) icvs_modify(thread_current())->thread_limit = limit;
}

LLVM_ENTRY(void, __kmpc_fork_teams, UNUSED const struct kmp_location *location, int32_t count,
           void (*microtask)(void), ...) {
    struct thread *self = thread_current();
    struct pending_clauses clauses = self->pending;
    self->pending = (struct pending_clauses){0};
    void *spill[kmp_spill_words(count)];
    va_list captures;
    va_start(captures, microtask);
    struct work work = kmp_work(microtask, NULL);
    kmp_capture(&work, count, captures, spill);
    va_end(captures);
    struct league_clauses league = {clauses.num_teams, clauses.thread_limit, .in_turn = false};
    league_run(self, league, &work, CALLER);
}
