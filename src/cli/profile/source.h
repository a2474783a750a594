// Says where in its source an address of a program is.
#pragma once

#include "base/compiler.h"
#include "cli/profile/names.h"

// Equal addresses get the same one. It lives as long as the command, and so does its text.
struct source {
    const char *module; // Its path; empty if that is not known.
    uint64_t address;
    bool is_entry;
    // These may be set before any of the calls below.
    bool is_in_library;
    bool is_worksharing;   // The call begins such a construct, or is a barrier.
    struct source *caller; // The call in the same module that an entry was reached from.
    // Set by source_resolve.
    const char *identity; // Equal for the addresses of one line.
    const char *line;     // "file.c:12", or NULL.
    // Kept by source_name.
    struct name name;
    uint64_t offset; // In the function.
};

// `address` is as the file `module` was linked. It begins a function, or else follows a call.
struct source *source_at(const char *module, uint64_t address, bool is_entry);

void source_resolve(struct source *source);

// The function around it, whose texts are empty if it has no name. This searches a whole symbol
// table, the first time.
const struct name *source_name(struct source *source);

// The outermost function that was inlined where the call is, or NULL. It needs debugging
// information.
const char *source_inlined_function(const struct source *source);

const char *source_module(const struct source *source);  // The file's name, without its folder.
const char *source_address(const struct source *source); // "libx.so+0x11a0"
const char *source_label(struct source *source);         // The line, the function or the address.

// A copy that is valid UTF-8, and in which no byte can move a terminal's cursor.
// It lives as long as the command.
char *printable(const char *text);
