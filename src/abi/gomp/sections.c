// GCC's sections: a dynamic loop whose iterations are numbered from 1, with 0 for the end.
#include "abi/export.h"
#include "abi/gomp/loop.h"
#include "abi/gomp/parallel.h"

static void begin(struct member *member, unsigned count, const void *caller) {
    struct schedule in_turn = {.kind = SCHEDULE_DYNAMIC, .monotonic = true};
    loop_begin(member, count, in_turn, WORK_SECTIONS, caller);
}

static unsigned next(struct member *member) { return loop_next_slowly(member).end; }

GNU_ENTRY("GOMP_1.0", unsigned, GOMP_sections_start, unsigned count) {
    struct member *member = thread_current()->member;
    begin(member, count, CALLER);
    return next(member);
}

GNU_ENTRY("GOMP_5.0", unsigned, GOMP_sections2_start, unsigned count, uintptr_t *reductions,
          void **memory) {
    struct thread *self = thread_current();
    gomp_workshare_extras(self, reductions, memory, CALLER);
    begin(self->member, count, CALLER);
    return next(self->member);
}

GNU_ENTRY("GOMP_1.0", unsigned, GOMP_sections_next, void) { return next(thread_current()->member); }

GNU_ENTRY("GOMP_1.0", void, GOMP_sections_end, void) { gomp_workshare_end(true, CALLER); }
GNU_ENTRY("GOMP_1.0", void, GOMP_sections_end_nowait, void) { gomp_workshare_end(false, CALLER); }
GNU_ENTRY("GOMP_4.0", bool, GOMP_sections_end_cancel, void) {
    return gomp_workshare_end(true, CALLER);
}

static void invoke(struct thread *self, const struct work *work) {
    begin(self->member, work->arguments[1].number, work->function);
    gomp_call_body(work);
}

static struct work sections_work(gomp_body *body, void *data, unsigned count) {
    return (struct work){invoke, (void (*)(void))body, {{data}, {.number = count}}};
}

GNU_ENTRY("GOMP_4.0", void, GOMP_parallel_sections, gomp_body *body, void *data,
          unsigned num_threads, unsigned count, unsigned flags) {
    struct thread *self = thread_current();
    struct work work = sections_work(body, data, count);
    region_run(self, gomp_form_team(self, num_threads, flags, CALLER), &work, CALLER);
}

GNU_ENTRY("GOMP_1.0", void, GOMP_parallel_sections_start, gomp_body *body, void *data,
          unsigned num_threads, unsigned count) {
    struct thread *self = thread_current();
    struct work work = sections_work(body, data, count);
    region_launch(self, gomp_form_team(self, num_threads, GOMP_PROGRAM_CALLS_BODY, CALLER), &work);
    begin(self->member, count, CALLER);
}
