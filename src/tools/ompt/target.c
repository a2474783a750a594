// Devices, and the constructs, data operations and kernels on them. A tool that registers both
// forms of a callback gets the EMI form.
#include "core/device/device.h"
#include "tools/ompt/events.h"
#include "tools/ompt/inquiry.h"

static ompt_scope_endpoint_t endpoint_of(enum event_phase phase) {
    return phase == PHASE_BEGIN ? ompt_scope_begin
           : phase == PHASE_END ? ompt_scope_end
                                : ompt_scope_beginend;
}

static ompt_data_t *target_task_data(struct task_record *task) {
    return task->flags & ompt_task_target ? &task->data : &record_of_thread()->target.task_data;
}

static ompt_data_t *encountering_data(struct task_record *task) {
    return task->flags & ompt_task_target ? &task->creator : &task->data;
}

static void on_construct(struct task_record *task, const struct device_event *event,
                         ompt_scope_endpoint_t endpoint, const void *caller) {
    static const uint8_t kinds[] = {[CONSTRUCT_TARGET] = ompt_target,
                                    [CONSTRUCT_ENTER_DATA] = ompt_target_enter_data,
                                    [CONSTRUCT_EXIT_DATA] = ompt_target_exit_data,
                                    [CONSTRUCT_UPDATE] = ompt_target_update};
    ompt_target_t kind =
        kinds[event->construct] + (event->nowait ? ompt_target_nowait - ompt_target : 0);
    struct target_record *target = &record_of_thread()->target;
    if (endpoint == ompt_scope_begin) {
        *target = (struct target_record){.device = event->device, .id = inquiry_unique_id()};
        record_enter_offload(task, caller);
        record_set_state(task,
                         event->construct == CONSTRUCT_TARGET   ? ompt_state_wait_target
                         : event->construct == CONSTRUCT_UPDATE ? ompt_state_wait_target_update
                                                                : ompt_state_wait_target_map,
                         target);
    }
    if (CALLBACK(target_emi)) {
        DISPATCH(target_emi, kind, endpoint, event->device, encountering_data(task),
                 target_task_data(task), &target->data, caller);
    } else {
        DISPATCH(target, kind, endpoint, event->device, encountering_data(task), target->id,
                 caller);
    }
    if (endpoint == ompt_scope_end) {
        *target = (struct target_record){0};
        record_resume_work(task);
        record_leave_runtime(task);
    }
}

struct data_operation {
    ompt_target_data_op_t type;
    const void *source, *destination;
    int source_device, destination_device;
};

static struct data_operation describe(const struct device_event *event) {
    int host = device_count();
    struct data_operation operation = {0, event->from, event->to, host, event->device};
    switch (event->kind) {
    case EVENT_ALLOCATE: operation.type = ompt_target_data_alloc; break;
    case EVENT_ASSOCIATE: operation.type = ompt_target_data_associate; break;
    case EVENT_DISASSOCIATE: operation.type = ompt_target_data_disassociate; break;
    case EVENT_RELEASE:
        return (struct data_operation){ompt_target_data_delete, event->to, NULL, event->device, -1};
    default:
        operation.type = event->from_device == EVENT_HOST ? ompt_target_data_transfer_to_device
                                                          : ompt_target_data_transfer_from_device;
        if (event->from_device != EVENT_HOST) operation.source_device = event->from_device;
        operation.destination_device = event->to_device == EVENT_HOST ? host : event->to_device;
    }
    return operation;
}

static void on_data_operation(struct task_record *task, const struct device_event *event,
                              ompt_scope_endpoint_t endpoint, const void *caller) {
    struct target_record *target = &record_of_thread()->target;
    struct data_operation operation = describe(event);
    void *source = (void *)operation.source, *destination = (void *)operation.destination;
    // The plain form comes once: before the operation, unless only its end knows the address.
    ompt_scope_endpoint_t skipped =
        event->kind == EVENT_ALLOCATE ? ompt_scope_begin : ompt_scope_end;
    if (CALLBACK(target_data_op_emi)) {
        DISPATCH(target_data_op_emi, endpoint, target_task_data(task), &target->data,
                 &target->operation_id, operation.type, source, operation.source_device,
                 destination, operation.destination_device, event->size, caller);
    } else if (endpoint != skipped) {
        DISPATCH(target_data_op, target->id, target->operation_id, operation.type, source,
                 operation.source_device, destination, operation.destination_device, event->size,
                 caller);
    }
}

static void on_submit(const struct device_event *event, ompt_scope_endpoint_t endpoint) {
    struct target_record *target = &record_of_thread()->target;
    if (CALLBACK(target_submit_emi)) {
        DISPATCH(target_submit_emi, endpoint, &target->data, &target->operation_id,
                 event->requested_teams);
    } else if (endpoint == ompt_scope_begin) {
        DISPATCH(target_submit, target->id, target->operation_id, event->requested_teams);
    }
}

static void on_operation(struct task_record *task, const struct device_event *event,
                         ompt_scope_endpoint_t endpoint, const void *caller) {
    struct target_record *target = &record_of_thread()->target;
    if (endpoint != ompt_scope_end) {
        if (!target->id) *target = (struct target_record){0};
        target->operation_id = inquiry_unique_id();
        record_enter_offload(task, caller);
    }
    if (event->kind == EVENT_KERNEL_SUBMIT) {
        on_submit(event, endpoint);
    } else {
        on_data_operation(task, event, endpoint, caller);
    }
    if (endpoint != ompt_scope_begin) {
        target->operation_id = ompt_id_none;
        record_leave_runtime(task);
    }
}

bool tool_follows_devices(void) {
    return CALLBACK(target) || CALLBACK(target_emi) || CALLBACK(target_data_op) ||
           CALLBACK(target_data_op_emi) || CALLBACK(target_submit) || CALLBACK(target_submit_emi);
}

static void on_work(const struct device_event *event, enum event_phase phase, const void *caller) {
    // A thread of the program becomes an OpenMP thread here. The completion thread must not.
    if (!event->nowait) thread_current();
    struct task_record *task = current_record();
    if (!task) return;
    if (event->kind == EVENT_CONSTRUCT) {
        on_construct(task, event, endpoint_of(phase), caller);
    } else {
        on_operation(task, event, endpoint_of(phase), caller);
    }
}

void on_device(const struct device_event *event, enum event_phase phase, const void *caller) {
    uint64_t module = (uintptr_t)event->from;
    switch (event->kind) {
    case EVENT_DEVICE_START:
        // Devices keep no traces, so there is no handle and nothing to look up.
        DISPATCH(device_initialize, event->device, event->name, NULL, NULL, NULL);
        break;
    case EVENT_DEVICE_STOP: DISPATCH(device_finalize, event->device); break;
    case EVENT_IMAGE_LOAD:
        DISPATCH(device_load, event->device, event->name, -1, (void *)ompt_addr_none, event->size,
                 (void *)event->from, (void *)ompt_addr_none, module);
        break;
    case EVENT_IMAGE_UNLOAD: DISPATCH(device_unload, event->device, module); break;
    case EVENT_FILL:
    case EVENT_KERNEL_DONE: break;
    default: on_work(event, phase, caller);
    }
}
