#include "tools/ompt/callbacks.h"

#include "config/settings.h"
#include "tools/ompt/foresight.h"

_Atomic ompt_callback_t callbacks[CALLBACK_LIMIT];

static _Atomic bool is_open;

void callbacks_open(void) { store_relaxed(&is_open, true); }

void callbacks_close(void) {
    store_relaxed(&is_open, false);
    for (unsigned i = 0; i < CALLBACK_LIMIT; i++) store_relaxed(&callbacks[i], NULL);
}

// GCC compiles static loops, masked, flush and most reductions with no call to the runtime.
static ompt_set_result_t how_often(ompt_callbacks_t event) {
    bool sees_all = foreseen_code_is_kmp_only();
    switch (event) {
    case ompt_callback_work:
    case ompt_callback_masked: return sees_all ? ompt_set_always : ompt_set_sometimes_paired;
    case ompt_callback_reduction:
        return sees_all && !settings.deterministic_reduction ? ompt_set_always
                                                             : ompt_set_sometimes_paired;
    case ompt_callback_flush: return sees_all ? ompt_set_always : ompt_set_sometimes;
    case ompt_callback_dispatch: // No compiler asks for the later chunks of a static loop.
    case ompt_callback_task_dependence: return ompt_set_sometimes;
    case ompt_callback_target_map:
    case ompt_callback_target_map_emi: return ompt_set_never;
    default: return ompt_set_always;
    }
}

static bool exists(ompt_callbacks_t event) {
    return event >= ompt_callback_thread_begin && event <= ompt_callback_error;
}

ompt_set_result_t callbacks_set(ompt_callbacks_t event, ompt_callback_t callback) {
    if (!exists(event) || !load_relaxed(&is_open)) return ompt_set_error;
    store_release(&callbacks[event], callback);
    return how_often(event);
}

int callbacks_get(ompt_callbacks_t event, ompt_callback_t *callback) {
    ompt_callback_t found = exists(event) ? load_acquire(&callbacks[event]) : NULL;
    if (found && callback) *callback = found;
    return found != NULL;
}
