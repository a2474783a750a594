// Hands events to the tools in the core, and prints HEDDLE_OFFLOAD_TRACE.
#include "offload/events.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/atomic.h"
#include "base/message.h"

bool heddle_tools_listen(void);
void heddle_tools_announce(const struct device_event *event, enum event_phase phase,
                           const void *caller);

bool events_wanted;
static bool tracing, has_tools;

void events_start(bool trace) { events_wanted = tracing = trace; }

static void note_tools(void) { events_wanted = has_tools = true; }

// A tool may call OpenMP routines as it starts, so that happens outside the once.
void events_connect_tools(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (heddle_tools_listen()) pthread_once(&once, note_tools);
}

uint64_t events_new_id(void) {
    static _Atomic uint64_t last_id;
    return add_relaxed(&last_id, 1) + 1;
}

__attribute__((format(printf, 2, 3))) static void trace_line(const struct event *event,
                                                             const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    inform("device %d: %s%s", event->device, text,
           event->origin ? describe_place(event->origin).text : "");
}

static void trace_copy(const struct event *event) {
    if (event->from_device == EVENT_HOST)
        trace_line(event, "copy in %s",
                   describe_storage(event->name, event->from, event->size).text);
    else if (event->to_device == EVENT_HOST)
        trace_line(event, "copy out %s",
                   describe_storage(event->name, event->to, event->size).text);
    else
        trace_line(event, "copy %zu bytes from device %d to device %d", event->size,
                   event->from_device, event->to_device);
}

static void trace(const struct event *event) {
    switch (event->kind) {
    case EVENT_DEVICE_START: trace_line(event, "start %s", event->name); break;
    case EVENT_IMAGE_LOAD:
        trace_line(event, "load %s (%zu bytes)", event->name, event->size);
        break;
    case EVENT_IMAGE_UNLOAD: trace_line(event, "unload %s", event->name); break;
    case EVENT_COPY: trace_copy(event); break;
    case EVENT_FILL: trace_line(event, "fill %zu bytes at %p", event->size, event->to); break;
    case EVENT_KERNEL_SUBMIT:
        trace_line(event, "launch %s (%s, %u teams of %u threads)",
                   describe_kernel(event->name).text, event->mode, event->teams, event->threads);
        break;
    case EVENT_KERNEL_DONE:
        trace_line(event, "finish %s (%.3f ms)", describe_kernel(event->name).text,
                   (double)event->nanoseconds / 1e6);
        break;
    default: break;
    }
}

static void tell_tools(const struct event *event, enum event_phase phase) {
    struct origin origin = event->origin ? *event->origin : (struct origin){0};
    struct device_event told = {.kind = event->kind,
                                .device = event->device,
                                .construct = origin.construct,
                                .nowait = origin.nowait,
                                .construct_id = origin.id,
                                .name = event->name,
                                .to = event->to,
                                .from = event->from,
                                .to_device = event->to_device,
                                .from_device = event->from_device,
                                .size = event->size,
                                .requested_teams = event->requested_teams,
                                .nanoseconds = event->nanoseconds};
    heddle_tools_announce(&told, phase, origin.caller);
}

void event_announce(const struct event *event, enum event_phase phase) {
    // A line comes before its work, so that the last one names what failed.
    if (tracing && phase != PHASE_END) trace(event);
    if (has_tools) tell_tools(event, phase);
}
