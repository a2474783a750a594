// Says where in its source an address of a program is.
#pragma once

#include "base/compiler.h"

// Equal addresses get the same one. It lives as long as the command.
struct source {
    const char *module;
    uint64_t address;
    bool is_entry;
    // These may be set before source_resolve.
    uint64_t caller;     // Where an entry was reached from.
    bool is_worksharing; // The call begins such a construct, or is a barrier.
    // Set by source_resolve.
    const char *label;    // "file.c:12", or "function+0x1a", or "libx.so+0x11a0".
    const char *identity; // The same with the file's folder, which tells equal labels apart.
    const char *function; // May be empty.
};

// `address` is as the file `module` was linked. It begins a function, or else follows a call.
struct source *source_at(const char *module, uint64_t address, bool is_entry);

void source_resolve(struct source *source);

// A copy in which no byte can move a terminal's cursor. It lives as long as the command.
char *printable(const char *text);
