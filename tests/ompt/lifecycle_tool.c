// A tool in a library of its own. It prints the steps of its life, and does what TOOL_ACT says.
#include <omp-tools.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ompt_finalize_tool_t finalize_tool;
static _Thread_local const char *role;

static bool is_to(const char *act) {
    const char *given = getenv("TOOL_ACT");
    return given && strcmp(given, act) == 0;
}

static void on_thread_begin(ompt_thread_t type, ompt_data_t *data) {
    data->ptr = &role;
    role = type == ompt_thread_initial ? "initial" : "worker";
    printf("+%s ", role);
}

static void on_thread_end(ompt_data_t *data) {
    printf("-%s ", data->ptr == &role ? role : "on another thread");
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned index, int flags) {
    if (flags != ompt_task_initial || !task) return;
    printf(endpoint == ompt_scope_begin && parallel ? "+task(%u/%u) " : "-task(%u/%u) ", index,
           size);
}

static int initialize(ompt_function_lookup_t lookup, int host, ompt_data_t *data) {
    ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
    set(ompt_callback_thread_begin, (ompt_callback_t)on_thread_begin);
    set(ompt_callback_thread_end, (ompt_callback_t)on_thread_end);
    set(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    finalize_tool = (ompt_finalize_tool_t)lookup("ompt_finalize_tool");
    printf("initialize(%d) ", host);
    data->ptr = "finalize ";
    return !is_to("fail");
}

static void finalize(ompt_data_t *data) { fputs(data->ptr, stdout); }

void finalize_now(void) { finalize_tool(); }

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    static ompt_start_tool_result_t result = {initialize, finalize, ompt_data_none};
    static int calls;
    printf("start(%u,%.6s) ", version, runtime);
    return is_to("decline once") && calls++ == 0 ? NULL : &result;
}
