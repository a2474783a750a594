#include "hooks/hooks.h"

enum { MAX_LISTENERS = 3 }; // OMPT, ITT and the checker.

_Atomic bool hooks_audible, hooks_tool_waits;
bool hooks_exact;
static event_listener *listeners[MAX_LISTENERS];
static unsigned listener_count;
static _Atomic(event_listener *) observer;

void hooks_listen(event_listener *listener) {
    listeners[listener_count++] = listener;
    hooks_exact = true;
    store_relaxed(&hooks_audible, true);
}

void hooks_observe(event_listener *listener) {
    store_release(&observer, listener);
    store_relaxed(&hooks_audible, listener || hooks_exact);
}

NOINLINE void hooks_emit(enum event event, const void *caller, const void *object,
                         uintptr_t detail) {
    event_listener *observe = load_acquire(&observer);
    if (observe) observe(event, caller, object, detail);
    for (unsigned i = 0; i < listener_count; i++) listeners[i](event, caller, object, detail);
}

// Tools take the frame that calls a body by its canonical frame address, which is the stack pointer
// of the function above it. Tools that were written against libomp also expect the body to find
// that address in the frame pointer. Both hold when the function above has a frame pointer and
// nothing else on the stack, so these two functions do no more than they must.

static NOINLINE void call_body(void (*body)(void *), void *argument, _Atomic(void *) *frame) {
    store_release(frame, __builtin_dwarf_cfa());
    body(argument);
    fence_compiler(); // No tail call: the frame must last.
}

static NOINLINE void call_with_frame_pointer(void (*body)(void *), void *argument,
                                             _Atomic(void *) *frame) {
    __asm__ volatile("" : : "r"(__builtin_frame_address(0)));
    call_body(body, argument, frame);
    fence_compiler();
}

void hooks_call_body(void (*body)(void *), void *argument) {
    struct body_call call = {0};
    if (hooks_exact) hooks_emit(EVENT_BODY_CALL, NULL, &call, 0);
    if (!call.frame) {
        body(argument);
        return;
    }
    void *outer_frame = load_relaxed(call.frame);
    call_with_frame_pointer(body, argument, call.frame);
    store_release(call.frame, outer_frame);
}
