// The wording that the terminal, the trace and the page share.
#pragma once

#include "cli/profile/report.h"

// Returned by value, so that a caller can pass `.text` straight to printf.
struct figure {
    char text[32];
};

struct figure as_time(uint64_t nanoseconds); // "12.3 ms"
struct figure as_bytes(uint64_t bytes);      // "4.00 MB"
struct figure as_count(uint64_t count);      // "12,345"
struct figure as_percent(double share);      // "35%"

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

// How many CPUs a rival kept busy, on average.
double cpus_used(const struct contention *contention, enum rival rival);

// A row's label, short enough for a sentence, and if wanted its library.
const char *describe_place(const struct report *report, const struct row *row, bool with_library);

// All that is known of a row's place: its whole symbol, its line and its address.
const char *describe_whole_name(const struct row *row);

// Why the report has no rows.
const char *describe_emptiness(const struct run *run);

// The table has a place and a construct, and then these columns of figures.
enum { FIGURE_COLUMNS = 3 + LOSSES };
extern const char *const figure_headings[FIGURE_COLUMNS];
double row_value(const struct row *row, unsigned column);
struct figure row_figure(const struct row *row, unsigned column);

// Lines of the form "Label: text", for below the table. The caller owns them.
char *describe_totals(const struct report *report);

// "./solver 8". The caller owns it.
char *describe_command(const struct run *run);

// "1.20 s, 4 threads", and how the program ended unless that was well. The caller owns it.
char *describe_run(const struct report *report);

// What a span shows: "task", "barrier wait" and so on.
const char *span_name(const struct row *row, enum activity activity);
