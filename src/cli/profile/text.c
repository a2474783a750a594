// The report for a terminal: a short table, the totals and the findings.
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/profile/words.h"

enum { TABLE_ROWS = 20, LINE_WIDTH = 96, INDENT = 2, LONGEST_LABEL = 56 };

static int compare_descending(const void *one, const void *other) {
    uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a < b) - (a > b);
}

// Chooses the longest rows and those with findings, each with its region. The caller owns it.
static bool *choose_rows(const struct report *report) {
    uint64_t *times = allocate_zeroed(report->row_count + TABLE_ROWS, sizeof *times, "the table");
    for (size_t i = 0; i < report->row_count; i++)
        if (!report->rows[i]->is_whole_region) times[i] = report->rows[i]->totals.time;
    qsort(times, report->row_count, sizeof *times, compare_descending);
    bool *shown = allocate_zeroed(report->row_count, sizeof *shown, "the table");
    for (size_t i = 0; i < report->row_count; i++)
        shown[i] = report->rows[i]->totals.time >= times[TABLE_ROWS - 1];
    free(times);
    for (size_t i = 0; i < report->finding_count; i++)
        shown[report->findings[i].row->number] = true;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        if (shown[i] && row->region) shown[row->region->number] = true;
        if (row->is_whole_region) shown[i] = false;
    }
    return shown;
}

// The end of a long name says the most. Findings and the page have all of it.
static const char *short_label(const struct row *row) {
    const char *label = source_label(row->source);
    size_t length = strlen(label);
    if (length <= LONGEST_LABEL) return label;
    label += length - LONGEST_LABEL + strlen("...");
    while ((*label & 0xc0) == 0x80) label++; // Not inside a character.
    return format_text("...%s", label);
}

struct widths {
    int place, construct, figures[FIGURE_COLUMNS];
};

static void widen(int *width, size_t needed) { *width = (int)max_u64(*width, needed); }

static struct widths measure(const struct report *report, const bool *shown) {
    struct widths widths = {.place = sizeof "location" - 1, .construct = sizeof "construct" - 1};
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        if (!shown[i]) continue;
        widen(&widths.place, strlen(short_label(row)) + (row->region ? INDENT : 0));
        widen(&widths.construct, strlen(row_name(row)));
        for (unsigned column = 0; column < FIGURE_COLUMNS; column++) {
            widen(&widths.figures[column], strlen(figure_headings[column]));
            widen(&widths.figures[column], strlen(row_figure(row, column).text));
        }
    }
    return widths;
}

static void write_table(FILE *out, const struct report *report) {
    bool *shown = choose_rows(report);
    struct widths widths = measure(report, shown);
    fprintf(out, "\n%-*s  %-*s", widths.place, "location", widths.construct, "construct");
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++)
        fprintf(out, "  %*s", widths.figures[column], figure_headings[column]);
    size_t left_out = 0;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        left_out += !shown[i] && !row->is_whole_region;
        if (!shown[i]) continue;
        int indent = row->region ? INDENT : 0;
        fprintf(out, "\n%*s%-*s  %-*s", indent, "", widths.place - indent, short_label(row),
                widths.construct, row_name(row));
        for (unsigned column = 0; column < FIGURE_COLUMNS; column++)
            fprintf(out, "  %*s", widths.figures[column], row_figure(row, column).text);
    }
    if (left_out) fprintf(out, "\n(%zu more, each shorter; --html lists them all)", left_out);
    fputs("\n\n", out);
    free(shown);
}

// Goes on from `column`, and breaks lines between words.
static void write_wrapped(FILE *out, int column, const char *text) {
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) column = fprintf(out, "\n  ") - 1;
        column += fprintf(out, " %.*s", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

void write_report(FILE *out, const struct report *report) {
    char *run = describe_run(report), *totals = describe_totals(report);
    fprintf(out, "heddle: profile of %s: %s\n", printable(report->run->argv[0]), run);
    if (report->row_count) {
        write_table(out, report);
    } else {
        fputs("No OpenMP construct ran on Heddle.\n", out);
    }
    fputs(totals, out);
    if (report->row_count) fputs(report->finding_count ? "\nFindings:\n" : "\nNo findings.\n", out);
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        write_wrapped(out, fprintf(out, "%zu. %s:", i + 1, source_label(finding->row->source)),
                      finding->problem);
        write_wrapped(out, fprintf(out, "   Remedy:"), finding->remedy);
    }
    free(run);
    free(totals);
}
