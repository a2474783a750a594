// What the offload library tells tools, as the object of EVENT_DEVICE.
//
// An event that takes time comes twice, and while a tool listens each copy is waited for between
// the two. Kernels are not: EVENT_KERNEL_DONE brings their time on the device. A listener may be
// called with a device's lock held, on a thread that has not used OpenMP, and for the later steps
// of a `nowait` construct on the device's completion thread.
#pragma once

#include "base/compiler.h"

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

enum event_phase { PHASE_BEGIN, PHASE_END, PHASE_INSTANT };

enum construct {
    CONSTRUCT_NONE, // A routine, or work of the library's own.
    CONSTRUCT_TARGET,
    CONSTRUCT_ENTER_DATA, // Also the start of `target data`.
    CONSTRUCT_EXIT_DATA,  // Also its end.
    CONSTRUCT_UPDATE,
};

enum { EVENT_HOST = -1 };

struct device_event {
    enum event_kind kind;
    int device;
    enum construct construct;
    bool nowait;
    uint64_t construct_id; // Unique to one execution of a construct; otherwise 0.
    // A device's model, an image's file, a kernel's symbol, or an item's ";name;file;line;;".
    // May be NULL.
    const char *name;
    // What is made or written is `to`. The source of a copy, the host storage of a mapping, an
    // image's bytes and a kernel's host address are `from`. A device is a number or EVENT_HOST.
    const void *to, *from;
    int to_device, from_device; // Of a copy.
    size_t size;
    unsigned requested_teams; // Of a kernel; 0 when not given.
    uint64_t nanoseconds;     // Of EVENT_KERNEL_DONE.
};
