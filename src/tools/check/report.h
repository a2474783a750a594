// How the checker speaks to the user.
#pragma once

#include "base/compiler.h"

enum construct {
    CONSTRUCT_REGION, // In a team's log, its end.
    CONSTRUCT_BARRIER,
    CONSTRUCT_LOOP,
    CONSTRUCT_SECTIONS,
    CONSTRUCT_SINGLE,
    CONSTRUCT_SCOPE,
    CONSTRUCT_MASKED,
    CONSTRUCT_CRITICAL,
    CONSTRUCT_ORDERED,
};

enum site_kind {
    SITE_CALL,  // `code` follows a call.
    SITE_ENTRY, // `code` is the outlined function of a construct.
    SITE_TAIL,  // The same, and the function has ended in a jump to the runtime.
};

// Which thread did something, and where.
struct site {
    const void *code;
    unsigned number; // In its innermost team.
    uint16_t level;
    uint8_t kind;      // An enum site_kind.
    uint8_t construct; // The directive to look for in the source; CONSTRUCT_REGION for none.
};

enum outcome { GO_ON, END_PROGRAM };

// Prints a message, unless it was printed for the same first place before. The format knows %s and
// %u (a uint64_t), and for a `const struct site *` %T (its thread) and %P (its place).
void misuse(enum outcome outcome, const char *format, ...) __attribute__((cold));

// Whether they are different places. A compiler may copy a construct, so two addresses prove
// nothing; with `certainly`, only two directives that were found in the source count.
bool sites_differ(const struct site *one, const struct site *other, bool certainly);

void report_forked(void);
