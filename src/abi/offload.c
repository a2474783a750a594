// What the offload library calls in the core, besides heddle_task_hold in kmp/task.c.
#include "abi/export.h"
#include "config/settings.h"
#include "core/device/device.h"
#include "core/thread.h"
#include "hooks/device.h"

PRIVATE_ENTRY(void, heddle_offload_attach, const struct offload_provider *provider) {
    device_attach(provider);
}

// The environment is read in one place.
PRIVATE_ENTRY(void, heddle_device_settings, int device, struct settings *values) {
    *values = settings_of_device(device);
    // A device without values of its own takes the host's, as with LLVM's library.
    if (values->num_teams == 0) values->num_teams = settings.num_teams;
    if (values->teams_thread_limit == 0) values->teams_thread_limit = settings.teams_thread_limit;
}

// Starts the tools if need be, and says whether any listens.
PRIVATE_ENTRY(bool, heddle_tools_listen, void) {
    thread_current();
    return hooks_on;
}

PRIVATE_ENTRY(void, heddle_tools_announce, const struct device_event *event, enum event_phase phase,
              const void *caller) {
    hooks_emit(EVENT_DEVICE, caller, event, phase);
}
