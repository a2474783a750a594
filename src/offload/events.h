// Everything that a tool may want to know about devices passes through here.
//
// An event that takes time is announced by event_begin and event_end, with one record. While events
// are wanted, each copy is waited for, so that the two calls enclose it. Kernels are not waited
// for: EVENT_KERNEL_DONE brings their time on the device. Listeners may be called with a device's
// lock held, and for the later steps of a `nowait` construct on the device's completion thread.
#pragma once

#include "offload/origin.h"

enum event_kind {
    EVENT_DEVICE_START,
    EVENT_DEVICE_STOP,
    EVENT_IMAGE_LOAD,
    EVENT_IMAGE_UNLOAD,
    EVENT_CONSTRUCT, // Takes time; begins and ends on the encountering thread.
    EVENT_ALLOCATE,  // Takes time.
    EVENT_RELEASE,   // Takes time.
    EVENT_COPY,      // Takes time.
    EVENT_FILL,      // Takes time.
    EVENT_ASSOCIATE,
    EVENT_DISASSOCIATE,
    EVENT_KERNEL_SUBMIT, // Takes time.
    EVENT_KERNEL_DONE,
};

enum { EVENT_HOST = -1 };

struct event {
    enum event_kind kind;
    int device;
    const struct origin *origin; // NULL for devices and images.
    // A device's model, an image's file, a kernel's symbol, or an item's name as describe_storage
    // takes it. May be NULL.
    const char *name;
    // What is made or written is `to`. The source of a copy, the host storage of a mapping, an
    // image's bytes and a kernel's host address are `from`. A device is a number or EVENT_HOST.
    const void *to, *from;
    int to_device, from_device;
    size_t size;
    unsigned requested_teams, teams, threads; // Of a kernel.
    const char *mode;                         // Of a kernel: "generic", "SPMD" and so on.
    uint64_t nanoseconds;                     // Of EVENT_KERNEL_DONE.
};

// Set by events_start, before any device is used.
extern bool events_wanted;

void events_start(bool trace);
uint64_t events_new_id(void);

enum event_phase { PHASE_BEGIN, PHASE_END, PHASE_INSTANT };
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
