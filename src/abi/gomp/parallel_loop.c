// GCC's combined `parallel for`: each thread's body begins by asking for its next chunk.
#include "abi/export.h"
#include "abi/gomp/loop.h"
#include "abi/gomp/parallel.h"

// The loop travels on the launch line, with its schedule's kind and chunk in one word.
enum { ARGUMENT_FROM = 1, ARGUMENT_TO, ARGUMENT_STEP, ARGUMENT_SCHEDULE };
enum { KIND_MASK = 7, CHUNK_SHIFT = 3 };

static void begin_loop(struct thread *self, const struct work *work) {
    uint64_t packed = work->arguments[ARGUMENT_SCHEDULE].number;
    struct schedule schedule = {
        .kind = packed & KIND_MASK, .monotonic = true, .chunk = packed >> CHUNK_SHIFT};
    struct gomp_space space = gomp_signed_space((long)work->arguments[ARGUMENT_FROM].number,
                                                (long)work->arguments[ARGUMENT_TO].number,
                                                (long)work->arguments[ARGUMENT_STEP].number);
    gomp_loop_begin(self->member, &space, schedule, work->function);
}

static void invoke(struct thread *self, const struct work *work) {
    begin_loop(self, work);
    gomp_call_body(work);
    loop_end(self->member, NULL); // A static loop's body does not.
}

struct combined {
    gomp_body *body;
    void *data;
    unsigned num_threads, flags;
    long from, to, step, chunk;
    unsigned long code;
};

// Unless `whole`, the program itself calls the body and GOMP_parallel_end.
static void run(const struct combined *construct, bool whole, const void *caller) {
    struct thread *self = thread_current();
    struct schedule schedule =
        gomp_schedule(self, construct->code, gomp_signed_chunk(construct->chunk));
    uint64_t packed =
        min_u64(schedule.chunk, UINT64_MAX >> CHUNK_SHIFT) << CHUNK_SHIFT | schedule.kind;
    struct work work = {invoke,
                        (void (*)(void))construct->body,
                        {{construct->data},
                         {.number = construct->from},
                         {.number = construct->to},
                         {.number = construct->step},
                         {.number = packed}}};
    struct team *team = gomp_form_team(self, construct->num_threads, construct->flags, caller);
    if (whole) {
        region_run(self, team, &work, caller);
    } else {
        region_launch(self, team, &work);
        begin_loop(self, &work);
    }
}

#define COMBINED_PARAMETERS                                                                        \
    gomp_body *body, void *data, unsigned num_threads, long from, long to, long step
#define RUN(flags, chunk, code, whole)                                                             \
    run(&(struct combined){body, data, num_threads, flags, from, to, step, chunk, code}, whole,    \
        CALLER)

#define CHUNKED(name, code, version)                                                               \
    GNU_ENTRY(version, void, GOMP_parallel_loop_##name, COMBINED_PARAMETERS, long chunk,           \
              unsigned flags) {                                                                    \
        RUN(flags, chunk, code, true);                                                             \
    }
#define RUNTIME(name, code, version)                                                               \
    GNU_ENTRY(version, void, GOMP_parallel_loop_##name, COMBINED_PARAMETERS, unsigned flags) {     \
        RUN(flags, 0, code, true);                                                                 \
    }
#define OLD_CHUNKED(name, code)                                                                    \
    GNU_ENTRY("GOMP_1.0", void, GOMP_parallel_loop_##name##_start, COMBINED_PARAMETERS,            \
              long chunk) {                                                                        \
        RUN(GOMP_PROGRAM_CALLS_BODY, chunk, code, false);                                          \
    }

CHUNKED(static, SCHEDULE_STATIC, "GOMP_4.0")
CHUNKED(dynamic, SCHEDULE_DYNAMIC, "GOMP_4.0")
CHUNKED(guided, SCHEDULE_GUIDED, "GOMP_4.0")
CHUNKED(nonmonotonic_dynamic, SCHEDULE_DYNAMIC, "GOMP_4.5")
CHUNKED(nonmonotonic_guided, SCHEDULE_GUIDED, "GOMP_4.5")
RUNTIME(runtime, GOMP_RUNTIME, "GOMP_4.0")
RUNTIME(nonmonotonic_runtime, GOMP_RUNTIME, "GOMP_5.0")
RUNTIME(maybe_nonmonotonic_runtime, GOMP_RUNTIME, "GOMP_5.0")
OLD_CHUNKED(static, SCHEDULE_STATIC)
OLD_CHUNKED(dynamic, SCHEDULE_DYNAMIC)
OLD_CHUNKED(guided, SCHEDULE_GUIDED)

GNU_ENTRY("GOMP_1.0", void, GOMP_parallel_loop_runtime_start, COMBINED_PARAMETERS) {
    RUN(GOMP_PROGRAM_CALLS_BODY, 0, GOMP_RUNTIME, false);
}
