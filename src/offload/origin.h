// Where in the program a piece of device work comes from, and how messages say so.
#pragma once

#include "hooks/device.h"
#include "offload/abi.h"

struct origin {
    enum construct construct;
    bool nowait;
    const struct source_location *location; // May be NULL.
    const void *caller;                     // A return address in the program; may be NULL.
    uint64_t id; // Unique to one execution of a construct, while events are wanted.
};

// Returned by value, so that a caller can pass `.text` straight to a message.
struct phrase {
    char text[320];
};

// " at file.c:12", or nothing for a program built without -g.
struct phrase describe_place(const struct origin *origin);

// "a[0:n] (400 bytes at 0x1000)", or without a name "400 bytes at 0x1000".
struct phrase describe_storage(const char *name, const void *host, size_t size);

// "main, line 12" for clang's name of a target region; other names are kept.
struct phrase describe_kernel(const char *name);
