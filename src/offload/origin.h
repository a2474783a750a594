// Where in the program a piece of device work comes from, and how messages say so.
#pragma once

#include "offload/abi.h"

enum construct {
    CONSTRUCT_NONE, // A routine, or work of the library's own.
    CONSTRUCT_TARGET,
    CONSTRUCT_ENTER_DATA, // Also the start of `target data`.
    CONSTRUCT_EXIT_DATA,  // Also its end.
    CONSTRUCT_UPDATE,
};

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
