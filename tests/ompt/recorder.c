#include "recorder.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRACE_SIZE = 4096, MAX_DEPTH = 256 };

ompt_function_lookup_t recorder_lookup;
ompt_set_result_t recorder_answers[ompt_callback_error + 1];

enum { TRACED_THREADS = 8 };
static char traces[TRACED_THREADS][TRACE_SIZE];
static bool only_prints;
static int explicit_tasks;
static ompt_get_task_info_t get_task_info;
static ompt_get_parallel_info_t get_parallel_info;

static _Thread_local char *trace; // NULL in a thread of a nested team.
static _Thread_local struct scope {
    const char *name;
    uint64_t task;
} scopes[MAX_DEPTH];
static _Thread_local int depth;

#define REQUIRE(condition) CHECK(only_prints || (condition))

// A long trace is cut.
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    if (!trace) return;
    size_t length = strlen(trace);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trace + length, TRACE_SIZE - length, format, arguments);
    va_end(arguments);
}

void trace_mark(const char *word) { say("%s ", word); }
const char *trace_of(int thread) { return traces[thread]; }

void trace_reset(void) {
    omp_get_max_threads();
    omp_control_tool(0, 0, NULL);
    memset(traces, 0, sizeof traces);
    explicit_tasks = 0;
}

void check_trace(const char *file, int line, int thread, const char *expected) {
    if (only_prints) {
        printf("  %d: %s\n", thread, traces[thread]);
    } else {
        check_text(file, line, traces[thread], expected, true);
    }
}

int occurrences(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

void check_frames(void) {
    char *younger = __builtin_frame_address(0);
    int flags, number;
    ompt_frame_t *frame;
    for (int level = 0; get_task_info(level, &flags, NULL, &frame, NULL, &number); level++) {
        char *enter = frame->enter_frame.ptr, *exit = frame->exit_frame.ptr;
        // The function that sent an event may have returned, so the first is no bound.
        if (enter && level) REQUIRE(enter >= younger);
        if (exit) REQUIRE(exit > younger && exit >= enter);
        if (exit) younger = exit;
        if (flags & ompt_task_initial || (flags & ompt_task_implicit && number)) return;
    }
}

// Checks the arguments that many callbacks have. Each may be NULL.
static void check_context(ompt_data_t *parallel, ompt_data_t *task, const void *caller) {
    ompt_data_t *current_task, *current_parallel, *innermost;
    REQUIRE(get_task_info(0, NULL, &current_task, NULL, &current_parallel, NULL) == 2);
    REQUIRE(get_parallel_info(0, &innermost, NULL) == 2 && innermost == current_parallel);
    REQUIRE(!task || task == current_task);
    REQUIRE(!parallel || parallel == current_parallel);
    Dl_info found, own;
    REQUIRE(!caller ||
            (dladdr(caller, &found) && dladdr(traces, &own) && found.dli_fbase == own.dli_fbase));
    check_frames();
}

static void scope(ompt_scope_endpoint_t endpoint, const char *name, const char *detail,
                  const ompt_data_t *task) {
    if (endpoint == ompt_scope_begin) {
        say(detail ? "%s(%s){ " : "%s{ ", name, detail);
        CHECK(depth < MAX_DEPTH);
        scopes[depth++] = (struct scope){name, task->value};
        return;
    }
    say("} ");
    REQUIRE(depth > 0);
    if (depth > 0) depth--;
    REQUIRE(strcmp(scopes[depth].name, name) == 0 && scopes[depth].task == task->value);
}

// Explicit tasks are numbered from 1; other tasks and regions get large numbers.
static void give_number(ompt_data_t *data) { data->value = INQUIRE(get_unique_id)() << 16; }
static int task_number(const ompt_data_t *task) { return (uint16_t)task->value; }

static void on_thread_begin(ompt_thread_t type, ompt_data_t *data) {
    REQUIRE(data->value == 0 && data == INQUIRE(get_thread_data)());
    give_number(data);
    static bool is_taken;
    if (type == ompt_thread_initial && !is_taken) trace = traces[0], is_taken = true;
}

static void on_thread_end(ompt_data_t *data) { REQUIRE(data->value && depth == 0); }

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *caller) {
    check_context(NULL, task, caller);
    REQUIRE(caller && frame->enter_frame.ptr && parallel->value == 0);
    give_number(parallel);
    char detail[16];
    snprintf(detail, sizeof detail, "%u", requested);
    scope(ompt_scope_begin, flags & ompt_parallel_league ? "league" : "parallel", detail, task);
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags,
                            const void *caller) {
    check_context(NULL, task, caller);
    REQUIRE(parallel->value);
    scope(ompt_scope_end, flags & ompt_parallel_league ? "league" : "parallel", NULL, task);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned index, int flags) {
    check_context(parallel, task, NULL);
    REQUIRE((endpoint == ompt_scope_begin) == (parallel != NULL));
    if (endpoint == ompt_scope_begin) {
        REQUIRE(task->value == 0);
        give_number(task);
        if (depth == 0 && get_parallel_info(1, NULL, NULL))
            trace =
                index < TRACED_THREADS && !get_parallel_info(2, NULL, NULL) ? traces[index] : NULL;
    }
    char detail[32];
    snprintf(detail, sizeof detail, "%u/%u", index, size);
    scope(endpoint, flags & ompt_task_initial ? "initial" : "implicit", detail, task);
}

static void on_work(ompt_work_t type, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *caller) {
    static const char *const names[] = {"",       "loop",       "sections", "single", "other",
                                        "",       "distribute", "taskloop", "scope",  "",
                                        "static", "dynamic",    "guided",   "auto"};
    check_context(parallel, task, caller);
    REQUIRE(caller);
    char detail[32];
    snprintf(detail, sizeof detail, "%" PRIu64, count);
    scope(endpoint, names[type], detail, task);
}

static void on_dispatch(ompt_data_t *parallel, ompt_data_t *task, ompt_dispatch_t kind,
                        ompt_data_t instance) {
    const ompt_dispatch_chunk_t *chunk = instance.ptr;
    check_context(parallel, task, kind == ompt_dispatch_section ? instance.ptr : NULL);
    if (kind == ompt_dispatch_section) {
        say("section ");
    } else {
        say("[%" PRIu64 "+%" PRIu64 "] ", chunk->start, chunk->iterations);
    }
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      const void *caller) {
    check_context(parallel, task, caller);
    scope(endpoint, "masked", NULL, task);
}

static void on_sync_region(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                           ompt_data_t *parallel, ompt_data_t *task, const void *caller) {
    static const char *const names[] = {
        "",          "barrier",   "implicit",  "explicit", "implementation", "taskwait",
        "taskgroup", "reduction", "workshare", "join",     "teams"};
    check_context(parallel, task, caller);
    bool ends_region =
        kind >= ompt_sync_region_barrier_implicit_parallel && endpoint == ompt_scope_end;
    REQUIRE(ends_region == !parallel);
    scope(endpoint, names[kind], NULL, task);
}

static void on_sync_region_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                                ompt_data_t *parallel, ompt_data_t *task, const void *caller) {
    check_context(parallel, task, caller);
    int state = INQUIRE(get_state)(NULL);
    REQUIRE(state > ompt_state_wait_barrier && state <= ompt_state_wait_taskgroup);
    REQUIRE((state == ompt_state_wait_taskwait) == (kind == ompt_sync_region_taskwait));
    scope(endpoint, "wait", NULL, task);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *caller) {
    check_context(NULL, parent, caller);
    REQUIRE(caller && frame->enter_frame.ptr && task->value == 0);
    give_number(task);
    task->value += (uint16_t)__atomic_add_fetch(&explicit_tasks, 1, __ATOMIC_RELAXED);
    say("create(%d%s%s%s%s%s%s) ", task_number(task), flags & ompt_task_target ? ",target" : "",
        flags & ompt_task_taskwait ? ",taskwait" : "",
        flags & ompt_task_undeferred ? ",undeferred" : "",
        flags & ompt_task_untied ? ",untied" : "", flags & ompt_task_final ? ",final" : "",
        has_dependences ? ",depends" : "");
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
    static const char *const names[] = {"",      "complete", "yield",  "cancel", "detach",
                                        "early", "late",     "switch", "waited"};
    bool begins = status == ompt_task_switch || status == ompt_task_yield;
    say("%s(%d) ", names[status], task_number(begins ? next : prior));
    REQUIRE(!next == (status == ompt_task_early_fulfill || status == ompt_task_late_fulfill ||
                      status == ompt_taskwait_complete));
    if (!next || only_prints) return;
    ompt_data_t *below;
    check_context(NULL, begins ? next : prior, NULL);
    CHECK(get_task_info(1, NULL, &below, NULL, NULL, NULL) && below == (begins ? prior : next));
    char *own = trace;
    trace = NULL;
    scope(begins ? ompt_scope_begin : ompt_scope_end, "task", NULL, begins ? next : prior);
    trace = own;
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *items, int count) {
    static const char *const names[] = {"", "in", "out", "inout", "mutex", "source", "sink", "set"};
    REQUIRE(task->value);
    for (const ompt_dependence_t *item = items; item < items + count; item++) {
        ompt_dependence_type_t type = item->dependence_type;
        if (type == ompt_dependence_type_source || type == ompt_dependence_type_sink) {
            say("%s:%" PRIu64 " ", names[type], item->variable.value);
        } else if (type > ompt_dependence_type_inoutset) {
            say("all ");
        } else {
            say("%s:%c ", names[type], *(char *)item->variable.ptr); // Variables hold their names.
        }
    }
}

static void on_task_dependence(ompt_data_t *source, ompt_data_t *sink) {
    say("%d->%d ", task_number(source), task_number(sink));
}

static void mutex_event(const char *verb, ompt_mutex_t kind, unsigned hint, ompt_wait_id_t id,
                        const void *caller) {
    static const char *const names[] = {"",         "lock",     "test",   "nest",
                                        "testnest", "critical", "atomic", "ordered"};
    check_context(NULL, NULL, caller);
    REQUIRE(id && caller);
    say(hint ? "%s(%s,%u) " : "%s(%s) ", verb, names[kind], hint);
}

#define MUTEX_CALLBACK(name, verb)                                                                 \
    static void on_##name(ompt_mutex_t kind, ompt_wait_id_t id, const void *caller) {              \
        mutex_event(verb, kind, 0, id, caller);                                                    \
    }
#define ACQUIRE_CALLBACK(name, verb)                                                               \
    static void on_##name(ompt_mutex_t kind, unsigned hint, unsigned impl, ompt_wait_id_t id,      \
                          const void *caller) {                                                    \
        REQUIRE(impl != ompt_mutex_impl_none);                                                     \
        mutex_event(verb, kind, hint, id, caller);                                                 \
    }
ACQUIRE_CALLBACK(lock_init, "init")
ACQUIRE_CALLBACK(mutex_acquire, "ask")
MUTEX_CALLBACK(mutex_acquired, "got")
MUTEX_CALLBACK(mutex_released, "release")
MUTEX_CALLBACK(lock_destroy, "destroy")

static void on_nest_lock(ompt_scope_endpoint_t endpoint, ompt_wait_id_t id, const void *caller) {
    mutex_event(endpoint == ompt_scope_begin ? "deeper" : "shallower", ompt_mutex_nest_lock, 0, id,
                caller);
}

static void on_flush(ompt_data_t *thread, const void *caller) {
    check_context(NULL, NULL, caller);
    REQUIRE(thread == INQUIRE(get_thread_data)());
    say("flush ");
}

static void on_cancel(ompt_data_t *task, int flags, const void *caller) {
    static const char *const kinds[] = {"parallel", "sections", "loop", "taskgroup"};
    static const char *const verbs[] = {"activate", "detect", "discard"};
    check_context(NULL, task, caller);
    say("%s(%s) ", verbs[__builtin_ctz(flags >> 4)], kinds[__builtin_ctz(flags)]);
}

static void on_error(ompt_severity_t severity, const char *message, size_t length,
                     const void *caller) {
    check_context(NULL, NULL, caller);
    say("%s(%.*s) ", severity == ompt_warning ? "warning" : "fatal", (int)length, message);
}

static int on_control_tool(uint64_t command, uint64_t modifier, void *argument,
                           const void *caller) {
    check_context(NULL, NULL, caller);
    say("control(%" PRIu64 ",%" PRIu64 ") ", command, modifier);
    return argument ? *(int *)argument : 0;
}

#define REGISTER_AS(name, function)                                                                \
    recorder_answers[ompt_callback_##name] =                                                       \
        INQUIRE(set_callback)(ompt_callback_##name, (ompt_callback_t)function)
#define REGISTER(name) REGISTER_AS(name, on_##name)

static int initialize(ompt_function_lookup_t lookup, int host, ompt_data_t *data) {
    recorder_lookup = lookup;
    only_prints = getenv("RECORDER_PRINTS");
    get_task_info = INQUIRE(get_task_info);
    get_parallel_info = INQUIRE(get_parallel_info);
    REQUIRE(host == omp_get_initial_device() && data->value == 7);
    REGISTER(thread_begin), REGISTER(thread_end), REGISTER(implicit_task);
    REGISTER(parallel_begin), REGISTER(parallel_end);
    REGISTER(work), REGISTER(dispatch), REGISTER(masked);
    REGISTER(sync_region), REGISTER(sync_region_wait), REGISTER_AS(reduction, on_sync_region);
    REGISTER(task_create), REGISTER(task_schedule), REGISTER(dependences),
        REGISTER(task_dependence);
    REGISTER(lock_init), REGISTER(lock_destroy), REGISTER(nest_lock);
    REGISTER(mutex_acquire), REGISTER(mutex_acquired), REGISTER(mutex_released);
    REGISTER(flush), REGISTER(cancel), REGISTER(error), REGISTER(control_tool);
    return true;
}

static void finalize(ompt_data_t *data) { REQUIRE(data->value == 7); }

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    static ompt_start_tool_result_t result = {initialize, finalize, {7}};
    return version && runtime ? &result : NULL;
}
