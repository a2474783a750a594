// The life of a tool, and the routine by which the program talks to it.
#include "tools/ompt/ompt.h"

#include "abi/omp/routine.h"
#include "os/lifetime.h"
#include "os/signals.h"
#include "tools/ompt/events.h"
#include "tools/ompt/inquiry.h"
#include "tools/ompt/sanitizer.h"
#include "tools/ompt/search.h"

// From its initialization until one thread takes it, to finalize it.
static _Atomic(ompt_start_tool_result_t *) active_tool;

void ompt_attach(void) {
    ompt_start_tool_result_t *tool = search_for_tool();
    if (!tool || !tool->initialize) return;
    callbacks_open();
    if (!tool->initialize(inquiry_lookup, inquiry_prepare(), &tool->tool_data)) {
        callbacks_close();
        return;
    }
    store_release(&active_tool, tool);
    // Registered now, it runs before the tool's static objects are destroyed.
    os_at_exit(ompt_finish);
    sanitizer_find();
    os_never_block_signals(); // A tool may sample idle workers with any signal.
    hooks_listen(ompt_listen);
}

// Tools keep data in thread-local storage, so each worker must report its own end: it really ends.
// Inside a region that cannot be, and the tool is only finalized. The records are kept up to date
// afterwards, since the program may go on.
void ompt_finish(void) {
    ompt_start_tool_result_t *tool = exchange_acq_rel(&active_tool, NULL);
    if (!tool) return;
    struct task_record *task = current_record();
    if (task && thread_pause(thread_peek(), true)) {
        end_open_single(task);
        DISPATCH(implicit_task, ompt_scope_end, NULL, &task->data, 0, 1, task->flags);
        DISPATCH(thread_end, &record_of_thread()->data);
    }
    callbacks_close();
    if (tool->finalize) tool->finalize(&tool->tool_data);
}

static int control(int command, int modifier, void *argument, const void *caller) {
    thread_current();
    if (!load_acquire(&active_tool)) return omp_control_tool_notool;
    ompt_callback_control_tool_t callback = CALLBACK(control_tool);
    if (!callback) return omp_control_tool_nocallback;
    struct task_record *task = current_record();
    if (task) record_enter_runtime(task, caller);
    int result = callback(command, modifier, argument, caller);
    if (task) record_leave_runtime(task);
    return result;
}

LLVM_ROUTINE(int, omp_control_tool, int command, int modifier, void *argument) {
    return control(command, modifier, argument, CALLER);
}

// Fortran's form has no third argument.
LLVM_ENTRY(int, omp_control_tool_, const int32_t *command, const int32_t *modifier) {
    return control(*command, *modifier, NULL, CALLER);
}
