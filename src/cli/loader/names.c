#include "cli/loader/names.h"

#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"

static const struct {
    const char *stem;
    enum library_kind kind;
} known[] = {
    {"libgomp", LIBRARY_RUNTIME},     {"libomp", LIBRARY_RUNTIME},  {"libiomp5", LIBRARY_RUNTIME},
    {"libnvomp", LIBRARY_RIVAL},      {"libcraymp", LIBRARY_RIVAL}, {"libfjomp", LIBRARY_RIVAL},
    {"libiompstubs5", LIBRARY_RIVAL},
};

// What follows `prefix` in `text`, or NULL if `text` does not start with it.
static const char *after(const char *text, const char *prefix) {
    while (*prefix)
        if (*text++ != *prefix++) return NULL;
    return text;
}

static bool is_decimal(char character) { return character >= '0' && character <= '9'; }

static bool is_hash(char character) {
    return is_decimal(character) || (character >= 'a' && character <= 'f') || character == '-';
}

// Whether `name` is STEM[-HASH...].so[.NUMBER...]. Wheels add the hash to what they bundle.
static bool has_stem(const char *name, const char *stem) {
    const char *rest = after(name, stem);
    if (!rest) return false;
    if (*rest == '-')
        while (is_hash(*rest)) rest++;
    rest = after(rest, ".so");
    if (!rest) return false;
    while (*rest == '.' || is_decimal(*rest)) rest++;
    return !*rest;
}

enum library_kind library_kind(const char *path) {
    const char *name = path;
    while (*path)
        if (*path++ == '/') name = path;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (has_stem(name, known[i].stem)) return known[i].kind;
    return LIBRARY_ORDINARY;
}
