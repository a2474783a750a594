// A setting's value as a user typed it: what surrounds it, and how messages quote it.
#pragma once

#include "base/compiler.h"

// Room for a value or a phrase that has to be put together.
struct phrase {
    char text[256];
};

static inline char text_lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }
static inline char text_upper(char c) { return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c; }

// The bytes of the white-space character at `text`, or 0. A no-break space is one too.
size_t text_space_length(const char *text);

// Removes, in place, the white space and the pair of quotes that an env file leaves around a value.
void text_trim(char *text);

// The start of `text`, fit for one line of a terminal: all but printable ASCII is escaped.
struct excerpt {
    char text[80];
};
struct excerpt text_excerpt(const char *text);

// The one warning for a bad value. `wrong` points into `value` at the character at fault, or is
// NULL. `expected` completes "expected ...".
void warn_bad_setting(const char *name, const char *value, const char *wrong, const char *expected);
