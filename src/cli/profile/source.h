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
    // Set by source_resolve: equal for the addresses of one line.
    const char *identity;
    // Kept by the functions of these names.
    const char *label, *function;
    uint64_t offset; // In the function.
};

// `address` is as the file `module` was linked. It begins a function, or else follows a call.
struct source *source_at(const char *module, uint64_t address, bool is_entry);

void source_resolve(struct source *source);

// These follow source_resolve. They may search a whole symbol table, so ask only for what is shown.
const char *source_label(struct source *source);    // "file.c:12", "main+0x1a" or "libx.so+0x11a0".
const char *source_function(struct source *source); // May be empty.

// A copy in which no byte can move a terminal's cursor. It lives as long as the command.
char *printable(const char *text);
