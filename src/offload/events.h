// Everything that a tool may want to know about devices passes through here.
// An event that takes time is announced by event_begin and event_end, with one record.
// hooks/device.h has the kinds, and what the fields mean.
#pragma once

#include "offload/origin.h"

struct event {
    enum event_kind kind;
    int device;
    const struct origin *origin; // NULL for devices and images.
    const char *name;
    const void *to, *from;
    int to_device, from_device;
    size_t size;
    unsigned requested_teams, teams, threads; // Of a kernel.
    const char *mode;                         // Of a kernel: "generic", "SPMD" and so on.
    uint64_t nanoseconds;                     // Of EVENT_KERNEL_DONE.
};

// Set by these two, before any device is used.
extern bool events_wanted;

void events_start(bool trace);
void events_connect_tools(void);

uint64_t events_new_id(void);

void event_announce(const struct event *event, enum event_phase phase);

static inline void event_begin(const struct event *event) {
    if (unlikely(events_wanted)) event_announce(event, PHASE_BEGIN);
}

static inline void event_end(const struct event *event) {
    if (unlikely(events_wanted)) event_announce(event, PHASE_END);
}

static inline void event_instant(const struct event *event) {
    if (unlikely(events_wanted)) event_announce(event, PHASE_INSTANT);
}
