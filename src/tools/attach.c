// Starts the tools that the environment asks for.
#include "base/cancellation.h"
#include "hooks/hooks.h"
#include "tools/check/check.h"
#include "tools/itt/itt.h"
#include "tools/ompt/ompt.h"
#include "tools/profile/profile.h"

void hooks_attach_tools(void) {
    HOLD_CANCELLATION();
    store_relaxed(&hooks_tool_waits, false);
    profile_attach();
    check_attach();
    itt_attach();
    ompt_attach();
}

void hooks_stop_tool(void) {
    HOLD_CANCELLATION();
    ompt_finish();
}
