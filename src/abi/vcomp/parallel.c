// Microsoft's parallel construct, and the loops that its compiler parallelizes under /Qpar.
// An outlined function takes one word for each variable, and may be given more than it takes.
#include <stdarg.h>

#include "abi/vcomp/controls.h"
#include "abi/vcomp/entry.h"
#include "base/call.h"
#include "core/loop/loop.h"
#include "core/region.h"

// call_with_words takes two words, and then an even number of at least eight.
static size_t words_for(size_t count) { return max_u64(align_up(count, 2), 10); }

static void gather(void *words[], size_t room, size_t count, va_list arguments) {
    for (size_t i = 0; i < room; i++) words[i] = i < count ? va_arg(arguments, void *) : NULL;
}

static void invoke_directly(UNUSED struct thread *self, const struct work *work) {
    _Static_assert(WORK_ARGUMENTS == 5, "all of them are passed");
    ((void (*)(void *, void *, void *, void *, void *))work->function)(
        work->arguments[0].pointer, work->arguments[1].pointer, work->arguments[2].pointer,
        work->arguments[3].pointer, work->arguments[4].pointer);
}

static void invoke_with_list(UNUSED struct thread *self, const struct work *work) {
    void **words = work->arguments[0].pointer;
    call_with_words(words[0], words[1], words + 2, work->arguments[1].number - 2, work->function);
}

static _Thread_local int next_team_size; // From the num_threads clause of the next region, or 0.

VCOMP_ENTRY(void, _vcomp_set_num_threads, int count) { next_team_size = count; }

static void run(bool condition, int num_threads, struct work *work, const void *caller) {
    struct thread *self = vcomp_thread();
    struct parallel_clauses clauses = {.num_threads = num_threads > 0 ? num_threads : 0};
    if (!condition || (vcomp_lone_regions && self->task->icvs->max_active_levels <= 1))
        clauses.num_threads = 1;
    struct team *team = region_form(self, &clauses, caller);
    bool is_lone = condition && team->size == 1;
    vcomp_lone_regions += is_lone;
    region_run(self, team, work, caller);
    vcomp_lone_regions -= is_lone;
}

VCOMP_ENTRY(void, _vcomp_fork, int condition, unsigned count, void (*body)(void), ...) {
    bool fits = count <= WORK_ARGUMENTS;
    void *words[words_for(count)];
    struct work work = {invoke_with_list, body, {{words}, {.number = COUNT_OF(words)}}};
    va_list arguments;
    va_start(arguments, body);
    if (fits) work.invoke = invoke_directly;
    for (unsigned i = 0; fits && i < count; i++)
        work.arguments[i].pointer = va_arg(arguments, void *);
    if (!fits) gather(words, COUNT_OF(words), count, arguments);
    va_end(arguments);
    int num_threads = next_team_size;
    next_team_size = 0;
    run(condition, num_threads, &work, CALLER);
}

// A loop whose outlined function takes the bounds of a chunk, and then the words.
struct found_loop {
    int64_t first, step;
    int past; // What a chunk's bound adds to its last iteration: 0 if the bound is inclusive.
    uint64_t trip_count;
    enum schedule_kind kind;
    void **words;
    size_t word_count;
};

static void invoke_on_chunks(struct thread *self, const struct work *work) {
    const struct found_loop *loop = work->arguments[0].pointer;
    loop_begin(self->member, loop->trip_count, (struct schedule){.kind = loop->kind}, WORK_LOOP,
               work->function);
    for (struct chunk chunk; chunk = loop_next_slowly(self->member), chunk.begin < chunk.end;)
        call_with_words((void *)(loop->first + chunk.begin * loop->step),
                        (void *)(loop->first + (chunk.end - 1) * loop->step + loop->past),
                        loop->words, loop->word_count, work->function);
    loop_end(self->member, NULL);
}

// `count` includes the two bounds, which are not among the further arguments.
VCOMP_ENTRY(void, C2VectParallel, int32_t first, int32_t bound, int32_t step, int inclusive,
            int num_threads, unsigned schedule, void (*body)(void), unsigned count, ...) {
    enum { DYNAMIC_BITS = 3 };
    void *words[words_for(count)];
    va_list arguments;
    va_start(arguments, count);
    gather(words, COUNT_OF(words), max_u64(count, 2) - 2, arguments);
    va_end(arguments);
    int direction = step < 0 ? -1 : 1;
    int64_t reach = ((int64_t)bound - first) * direction - !inclusive;
    if (!step || reach < (int64_t)step * direction) {
        // One iteration at most, which the function's own test decides.
        call_with_words((void *)(intptr_t)first, (void *)(intptr_t)bound, words, COUNT_OF(words),
                        body);
        return;
    }
    struct found_loop loop = {first,
                              step,
                              inclusive ? 0 : direction,
                              reach / ((int64_t)step * direction) + 1,
                              schedule & DYNAMIC_BITS ? SCHEDULE_GUIDED : SCHEDULE_STATIC,
                              words,
                              COUNT_OF(words)};
    run(true, num_threads, &(struct work){invoke_on_chunks, body, {{&loop}}}, CALLER);
}
