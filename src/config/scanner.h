// Reads the text of a setting piece by piece. Every function first skips white space, ignores case
// whatever the locale, and takes nothing when it fails, so `at` is then the wrong character.
#pragma once

#include "base/compiler.h"

struct scanner {
    const char *at;
};

// One row of a table that ends with a NULL name. The first name of a value is the one displayed.
struct keyword {
    const char *name;
    int value;
};

// The spellings of true (1) and false (0).
extern const struct keyword truths[];

// The next character, which is not taken; '\0' at the end.
char scan_peek(struct scanner *scanner);
bool scan_at_end(struct scanner *scanner);
bool scan_char(struct scanner *scanner, char wanted);

// Takes `prefix` whatever follows it, as "eff" in "eff1".
bool scan_prefix(struct scanner *scanner, const char *prefix);

// Takes `word` unless a letter, digit or underscore follows it.
bool scan_word(struct scanner *scanner, const char *word);
bool scan_keyword(struct scanner *scanner, const struct keyword keywords[], int *value);

// A decimal number with an optional '+'. One that is too large for 64 bits reads as UINT64_MAX.
bool scan_number(struct scanner *scanner, uint64_t *value);

// A decimal number with an optional sign, which must lie from `min` to `max`.
bool scan_integer(struct scanner *scanner, int min, int max, int *value);

// A number of bytes with an optional unit (B, K, M, G or T; KB and KiB mean K); else in `unit`s.
// One that is too large reads as UINT64_MAX.
bool scan_size(struct scanner *scanner, uint64_t unit, uint64_t *bytes);

// The first name of `value`, or "" when it has none.
const char *keyword_name(const struct keyword keywords[], int value);
