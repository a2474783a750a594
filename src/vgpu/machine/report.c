// The reports that end a launch.
#include <stdarg.h>

#include "base/message.h"
#include "vgpu/machine/machine.h"
#include "vgpu/names.h"

enum { MAX_FRAMES_SHOWN = 12, MAX_GROUPS_SHOWN = 8 };

static FILE *open_report(struct launch *launch, enum fault kind, const char *format,
                         va_list arguments) {
    launch->result.fault = kind;
    FILE *report = open_memstream(&launch->result.report, &launch->report_size);
    if (!report) fatal("out of memory for a report of the virtual GPU");
    vfprintf(report, format, arguments);
    fprintf(report, "\n  in kernel %s", READABLE(launch->request.kernel->name));
    return report;
}

static _Noreturn void close_report(struct launch *launch, FILE *report) {
    fclose(report);
    longjmp(launch->failure, 1);
}

// A number in one dimension, and coordinates in more.
static void print_index(FILE *report, const char *what, uint64_t number, const uint32_t shape[3]) {
    if (shape[1] == 1 && shape[2] == 1)
        fprintf(report, "%s %lu", what, number);
    else
        fprintf(report, "%s (%u, %u, %u)", what, coordinate(number, shape, 0),
                coordinate(number, shape, 1), coordinate(number, shape, 2));
}

static void print_thread(FILE *report, const struct thread *thread) {
    const struct launch_request *request = &thread->launch->request;
    print_index(report, "team", thread->team->number, request->grid);
    print_index(report, ", thread", thread->number, request->team_shape);
}

static void print_frame(FILE *report, const char *lead, const struct function *function,
                        const struct instruction *in) {
    const struct position *position = &function->positions.at[in - function->code.at];
    const char *file = position->line ? module_file(function->module, position->file) : NULL;
    fprintf(report, "\n    %s ", lead);
    if (file)
        fprintf(report, "%s:%u in %s", file, position->line, READABLE(function->name));
    else
        fprintf(report, "line %u of the PTX in %s", position->ptx_line, READABLE(function->name));
}

static void print_calls(FILE *report, const struct thread *thread, const struct instruction *in) {
    for (size_t shown = 0; shown < thread->frames.count; shown++) {
        const struct frame *frame = &thread->frames.at[thread->frames.count - 1 - shown];
        if (shown == MAX_FRAMES_SHOWN) {
            fprintf(report, "\n    and %zu more calls", thread->frames.count - shown);
            return;
        }
        print_frame(report, shown ? "called from" : "at", frame->function, in);
        in = frame->call;
    }
}

void fault(struct thread *thread, const struct instruction *in, enum fault kind, const char *format,
           ...) {
    va_list arguments;
    va_start(arguments, format);
    FILE *report = open_report(thread->launch, kind, format, arguments);
    va_end(arguments);
    fputs(", ", report);
    print_thread(report, thread);
    print_calls(report, thread, in);
    close_report(thread->launch, report);
}

static const struct instruction *current_instruction(const struct thread *thread) {
    bool has_stepped_past = thread->state == THREAD_AT_BARRIER ||
                            thread->state == THREAD_AT_WARP_SYNC || thread->state == THREAD_POLLING;
    return thread->next - has_stepped_past;
}

static void print_barrier_wait(FILE *report, const struct thread *thread) {
    unsigned id = thread->wait.barrier;
    const struct warp *warp = warp_of(thread);
    const struct team *team = thread->team;
    uint32_t expected = thread->wait.count ? thread->wait.count : team->live_warps * WARP_SIZE;
    fprintf(report, "waiting at barrier %u for ", id);
    if (warp->arriving[id])
        fprintf(report, "lanes %#010x of the warp", warp->live & ~warp->arriving[id]);
    else
        fprintf(report, "%u threads, of which %u have arrived", expected,
                team->barriers[id].arrived);
}

static void print_group(FILE *report, const struct thread *first, unsigned count) {
    fputs("\n  ", report);
    print_thread(report, first);
    if (count > 1) fprintf(report, " and %u more", count - 1);
    fputs(": ", report);
    if (first->state == THREAD_AT_BARRIER)
        print_barrier_wait(report, first);
    else if (first->state == THREAD_AT_WARP_SYNC)
        fprintf(report, "waiting for the lanes %#010x of the warp", first->wait.mask);
    else if (first->state == THREAD_POLLING)
        fprintf(report, "spinning on the value %#lx at %#lx", first->poll.value,
                first->poll.address);
    else
        fputs("running", report);
    print_calls(report, first, current_instruction(first));
}

static bool are_alike(const struct thread *a, const struct thread *b) {
    return a->state == b->state && (a->state == THREAD_READY || a->next == b->next);
}

// Threads that do the same are shown once. Those that are shown are marked as having exited.
static void print_team(FILE *report, struct team *team, uint32_t size, unsigned *groups) {
    for (struct thread *first = team->threads; first < team->threads + size; first++) {
        if (first->state == THREAD_EXITED || ++*groups > MAX_GROUPS_SHOWN) continue;
        unsigned count = 1;
        for (struct thread *other = first + 1; other < team->threads + size; other++) {
            if (!are_alike(first, other)) continue;
            other->state = THREAD_EXITED;
            count++;
        }
        print_group(report, first, count);
    }
}

void fault_in_launch(struct launch *launch, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    FILE *report = open_report(launch, FAULT_HANG, format, arguments);
    va_end(arguments);
    unsigned groups = 0;
    FOR_EACH (team, launch->teams) print_team(report, *team, launch->team_size, &groups);
    if (groups > MAX_GROUPS_SHOWN)
        fprintf(report, "\n  and %u more threads", groups - MAX_GROUPS_SHOWN);
    close_report(launch, report);
}
