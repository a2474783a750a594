// Teams are not folded on Windows. The core still names the rest of os/context.h and os/guard.h,
// though it calls none of it then.
#include "base/message.h"

bool os_contexts_available(void) { return false; }

static void never_called(void) { fatal("teams are folded only on Linux"); }
#define NEVER_CALLED(name) void name(void) __attribute__((alias("never_called")))

NEVER_CALLED(os_thread_pointer);
NEVER_CALLED(os_context_switch);
NEVER_CALLED(os_context_make);
NEVER_CALLED(os_context_signals);
NEVER_CALLED(os_context_block_signals);
NEVER_CALLED(os_context_restore_signals);
NEVER_CALLED(os_guard_libraries);
NEVER_CALLED(os_guard_is_stale);
NEVER_CALLED(os_guard_state_is_plain);
NEVER_CALLED(os_guard_survey);
NEVER_CALLED(os_thread_digest);
NEVER_CALLED(os_signal_stack);
NEVER_CALLED(os_run_time_of);
NEVER_CALLED(os_traps_install);
NEVER_CALLED(os_traps_uninstall);
NEVER_CALLED(os_traps_are_installed);
NEVER_CALLED(os_trap_attach);
NEVER_CALLED(os_trap_spring);
