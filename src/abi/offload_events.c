// Lets the offload library reach the tools.
#include "abi/export.h"
#include "core/thread.h"
#include "hooks/device.h"

// Starts them if need be, and says whether any listens.
PRIVATE_ENTRY(bool, heddle_tools_listen, void) {
    thread_current();
    return hooks_on;
}

PRIVATE_ENTRY(void, heddle_tools_announce, const struct device_event *event, enum event_phase phase,
              const void *caller) {
    hooks_emit(EVENT_DEVICE, caller, event, phase);
}
