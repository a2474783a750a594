#include "hooks/hooks.h"

enum { MAX_LISTENERS = 3 }; // OMPT, the profiler and the checker.

bool hooks_on;
_Thread_local void *hooks_sender_frame;
static event_listener *listeners[MAX_LISTENERS];
static unsigned listener_count;

void hooks_listen(event_listener *listener) {
    listeners[listener_count++] = listener;
    hooks_on = true;
}

NOINLINE void hooks_emit(enum event event, const void *caller, const void *object,
                         uintptr_t detail) {
    hooks_sender_frame = __builtin_dwarf_cfa();
    for (unsigned i = 0; i < listener_count; i++) listeners[i](event, caller, object, detail);
}
