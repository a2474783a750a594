// Hands events to their listeners. The one in this file prints HEDDLE_OFFLOAD_TRACE.
#include "offload/events.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/atomic.h"
#include "base/message.h"

bool events_wanted;
static bool tracing;

void events_start(bool trace) { events_wanted = tracing = trace; }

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

void event_announce(const struct event *event, enum event_phase phase) {
    // A line comes before its work, so that the last one names what failed.
    if (tracing && phase != PHASE_END) trace(event);
}
