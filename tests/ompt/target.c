// The callbacks for devices, in both forms, on the virtual GPU.
#include <omp-tools.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { HOST = 2, TARGET_MARK = 77, OPERATION_MARK = 88 };

static ompt_function_lookup_t look_up;
#define INQUIRE(name) ((ompt_##name##_t)look_up("ompt_" #name))

static const char *const constructs[] = {"", "target", "enter", "exit", "update"};
static const char *const operations[] = {"",       "alloc",     "to",          "from",
                                         "delete", "associate", "disassociate"};
static int data[4];

// Each case runs in a process of its own, whose output is its trace.
static void on_device_initialize(int device, const char *type, ompt_device_t *handle,
                                 ompt_function_lookup_t lookup, const char *documentation) {
    CHECK(type && *type && !handle && !lookup && !documentation);
    printf("initialize(%d) ", device);
}

static void on_device_finalize(int device) { printf("finalize(%d) ", device); }

static void on_device_load(int device, const char *file, int64_t offset, void *address, size_t size,
                           void *host, void *on_device, uint64_t module) {
    CHECK(file && offset && address && size && host && on_device && module);
    printf("load(%d) ", device);
}

static void on_device_unload(int device, uint64_t module) {
    CHECK(module);
    printf("unload(%d) ", device);
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                      ompt_data_t *task, ompt_id_t id, const void *caller) {
    uint64_t inquired_device;
    ompt_id_t inquired_id;
    CHECK(task && caller && INQUIRE(get_target_info)(&inquired_device, &inquired_id, NULL));
    CHECK(inquired_device == (uint64_t)device && inquired_id == id);
    CHECK_EQ(INQUIRE(get_state)(NULL) & ~3, ompt_state_wait_target);
    printf(endpoint == ompt_scope_begin ? "%s%s(%d){ " : "} ", constructs[kind % 8],
           kind >= ompt_target_nowait ? "-nowait" : "", device);
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device,
                          ompt_data_t *task, ompt_data_t *target_task, ompt_data_t *target,
                          const void *caller) {
    ompt_id_t id;
    CHECK(INQUIRE(get_target_info)(NULL, &id, NULL));
    CHECK_EQ(target_task->value, kind >= ompt_target_nowait ? ompt_task_target : 0);
    CHECK_EQ(target->value, endpoint == ompt_scope_begin ? 0 : TARGET_MARK);
    target->value = TARGET_MARK;
    on_target(kind, endpoint, device, task, id, caller);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags) {
    CHECK(parent && frame);
    task->value = flags;
}

static void on_target_data_op(ompt_id_t target, ompt_id_t operation, ompt_target_data_op_t type,
                              void *source, int from, void *destination, int to, size_t size,
                              const void *caller) {
    ompt_id_t inquired = ompt_id_none;
    INQUIRE(get_target_info)(NULL, &inquired, NULL);
    CHECK(target == inquired && operation && caller);
    CHECK(from != HOST || source == data || (!source && type == ompt_target_data_alloc));
    CHECK(type == ompt_target_data_delete ||
          (destination && (destination == data) == (to == HOST)));
    printf("%s(%d>%d,%zu) ", operations[type], from, to, size);
}

// The tool may choose an operation's id at its beginning.
static void mark_operation(ompt_scope_endpoint_t endpoint, ompt_id_t *operation) {
    if (endpoint == ompt_scope_begin) printf("<");
    if (endpoint != ompt_scope_end) *operation = OPERATION_MARK;
    CHECK_EQ(*operation, OPERATION_MARK);
}

static void on_target_data_op_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task,
                                  ompt_data_t *target, ompt_id_t *operation,
                                  ompt_target_data_op_t type, void *source, int from,
                                  void *destination, int to, size_t size, const void *caller) {
    ompt_id_t id = ompt_id_none;
    CHECK_EQ(target->value, INQUIRE(get_target_info)(NULL, &id, NULL) ? TARGET_MARK : 0);
    CHECK(target_task);
    mark_operation(endpoint, operation);
    if (endpoint != ompt_scope_begin)
        on_target_data_op(id, *operation, type, source, from, destination, to, size, caller);
}

static void on_target_submit(ompt_id_t target, ompt_id_t operation, unsigned teams) {
    CHECK(target && operation);
    printf("submit(%u) ", teams);
}

static void on_target_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target,
                                 ompt_id_t *operation, unsigned teams) {
    mark_operation(endpoint, operation);
    if (endpoint == ompt_scope_end) on_target_submit(target->value, *operation, teams);
}

#define REGISTER(name)                                                                             \
    CHECK_EQ(INQUIRE(set_callback)(ompt_callback_##name, (ompt_callback_t)on_##name),              \
             ompt_set_always)

static int initialize(ompt_function_lookup_t lookup, int host, ompt_data_t *tool) {
    look_up = lookup;
    CHECK(tool && host == HOST && INQUIRE(get_num_devices)() == HOST);
    REGISTER(device_initialize);
    REGISTER(device_finalize);
    REGISTER(device_load);
    REGISTER(device_unload);
    REGISTER(task_create);
    REGISTER(target);
    REGISTER(target_data_op);
    REGISTER(target_submit);
    if (!getenv("USE_EMI")) return true;
    REGISTER(target_emi);
    REGISTER(target_data_op_emi);
    REGISTER(target_submit_emi);
    return true;
}

static void finalize(ompt_data_t *tool) { printf(tool ? "end" : ""); }

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    static ompt_start_tool_result_t result = {initialize, finalize, ompt_data_none};
    return version && runtime ? &result : NULL;
}

// In `expected`, '<' stands for the beginning of an operation, which only the EMI forms have.
static void check_both_forms(const char *scenario, const char *expected) {
    CHECK_TEXT(check_spawn(scenario, (const char *const[]){"USE_EMI=1", NULL}).output, expected);
    char plain[512] = "";
    for (char *end = plain; *expected; expected++)
        if (*expected != '<') *end++ = *expected;
    CHECK_TEXT(check_spawn(scenario, (const char *const[]){NULL}).output, plain);
}

SCENARIO(kernel) {
#pragma omp target teams num_teams(3) map(data) device(1)
    data[omp_get_team_num()] = 1;
    CHECK(data[2]);
}

TEST(a_target_region_encloses_its_operations) {
    check_both_forms("kernel", "initialize(1) load(1) target(1){ <alloc(2>1,16) <to(2>1,16) "
                               "<submit(3) <from(1>2,16) <delete(1>-1,16) } finalize(1) end");
}

SCENARIO(deferred) {
#pragma omp target enter data map(to : data) nowait depend(out : data)
#pragma omp target nowait depend(inout : data)
    data[0] = 1;
#pragma omp target update from(data) nowait depend(inout : data)
#pragma omp taskwait
#pragma omp target exit data map(delete : data)
    CHECK(data[0]);
}

TEST(nowait_constructs_nest_in_their_target_tasks) {
    check_both_forms("deferred",
                     "initialize(0) load(0) enter-nowait(0){ <alloc(2>0,16) <to(2>0,16) } "
                     "target-nowait(0){ <submit(1) } update-nowait(0){ <from(0>2,16) } "
                     "exit(0){ <delete(0>-1,16) } finalize(0) end");
}

SCENARIO(routines) {
    void *block = omp_target_alloc(sizeof data, 0);
    omp_target_memcpy(block, data, 8, 0, 0, 0, HOST);
    omp_target_memcpy_async(data, block, 4, 0, 0, HOST, 0, 0, NULL);
#pragma omp taskwait
    omp_target_associate_ptr(data, block, sizeof data, 0, 0);
    omp_target_disassociate_ptr(data, 0);
    omp_target_free(block, 0);
    omp_pause_resource(omp_pause_hard, 0);
}

TEST(memory_routines_are_operations_outside_any_construct) {
    check_both_forms("routines",
                     "initialize(0) load(0) <alloc(2>0,16) <to(2>0,8) <from(0>2,4) "
                     "associate(2>0,16) disassociate(2>0,16) <delete(0>-1,16) unload(0) "
                     "finalize(0) end");
}
