// The few string routines that the audit module needs.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "cli/loader/module.h"

// What follows `prefix` in `text`, or NULL if `text` does not start with it.
static inline const char *after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++) return NULL;
    return text;
}

static inline bool same_text(const char *one, const char *other) {
    const char *rest = after(one, other);
    return rest && !*rest;
}

// The first `stop` in `text`, or its end.
static inline const char *find_or_end(const char *text, char stop) {
    while (*text && *text != stop) text++;
    return text;
}

static inline const char *file_name_of(const char *path) {
    const char *name = path;
    while (*path)
        if (*path++ == '/') name = path;
    return name;
}

// Copies `text` to `end` and returns the new end.
static inline char *append(char *end, const char *text) {
    while ((*end = *text++)) end++;
    return end;
}

// The entry of `environment` that starts with `assignment` ("NAME="), or its closing NULL.
static inline char **find_variable(char **environment, const char *assignment) {
    while (*environment && !after(*environment, assignment)) environment++;
    return environment;
}

// Reads a number as the loader reads a tunable: in decimal, hexadecimal (0x) or octal (0).
static inline size_t read_tunable_value(const char *text) {
    size_t value = 0, base = *text == '0' ? 8 : 10;
    if (after(text, "0x") || after(text, "0X")) base = 16, text += 2;
    for (; *text && *text != ':'; text++)
        value = value * base + (*text <= '9' ? *text - '0' : (*text | ' ') - 'a' + 10);
    return value;
}

// The spare static TLS that this value of GLIBC_TUNABLES asks for. The last setting counts.
static inline size_t static_tls_in(const char *tunables) {
    size_t bytes = STATIC_TLS_DEFAULT;
    for (const char *value; *tunables; tunables++)
        if ((value = after(tunables, STATIC_TLS_TUNABLE))) bytes = read_tunable_value(value);
    return bytes;
}
