// The report for a terminal: a short table, the totals and the findings.
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/profile/words.h"

enum { TABLE_ROWS = 20, TABLE_WIDTH = 120, LINE_WIDTH = 100, INDENT = 2, SHORTEST_LABEL = 12 };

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
        for (size_t k = 0; k < FINDING_ROWS && report->findings[i].rows[k]; k++)
            shown[report->findings[i].rows[k]->number] = true;
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        if (shown[i] && row->region) shown[row->region->number] = true;
        if (row->is_whole_region) shown[i] = false;
    }
    return shown;
}

struct table {
    const struct report *report;
    bool *shown;
    int place, construct, figures[FIGURE_COLUMNS]; // Widths; a figure's is with the gap before it.
};

static void widen(int *width, size_t needed) { *width = (int)max_u64(*width, needed); }

static int indent_of(const struct row *row) { return row->region ? INDENT : 0; }

// The headings of the shares are wider than their figures, so one space parts them well enough.
static void measure(struct table *table) {
    const struct report *report = table->report;
    table->place = strlen("location");
    table->construct = strlen("construct");
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        if (!table->shown[i]) continue;
        widen(&table->place, text_width(row_label(report, row)) + indent_of(row));
        widen(&table->construct, strlen(row_name(row)));
        for (unsigned column = 0; column < FIGURE_COLUMNS; column++) {
            widen(&table->figures[column], strlen(figure_headings[column]) + 1);
            widen(&table->figures[column], strlen(row_figure(row, column).text) + 2);
        }
    }
    int room = TABLE_WIDTH - 2 - table->construct;
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++) room -= table->figures[column];
    if (table->place > room) table->place = room > SHORTEST_LABEL ? room : SHORTEST_LABEL;
}

static void write_row(FILE *out, const struct table *table, const struct row *row) {
    int width = table->place - indent_of(row);
    char *label = name_shorten(row_label(table->report, row), width);
    fprintf(out, "%*s%s%*s  %-*s", indent_of(row), "", label, width - (int)text_width(label), "",
            table->construct, row_name(row));
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++)
        fprintf(out, "%*s", table->figures[column], row_figure(row, column).text);
    fputc('\n', out);
    free(label);
}

static void write_whole_name(FILE *out, const struct table *table, const struct row *row) {
    fprintf(out, "%*s%s: %s\n", indent_of(row), "", row_label(table->report, row),
            describe_whole_name(row));
}

static const struct source *home_of(const struct row *row) { return (row->region ?: row)->source; }

// The rows of one file stand together. Where a library is among the files, each has a heading.
static void write_rows(FILE *out, const struct table *table,
                       void write(FILE *, const struct table *, const struct row *)) {
    const struct report *report = table->report;
    bool *is_written = allocate_zeroed(report->row_count, sizeof *is_written, "the table");
    bool has_headings = false;
    for (size_t i = 0; i < report->row_count; i++)
        has_headings |= table->shown[i] && home_of(report->rows[i])->is_in_library;
    for (size_t first = 0; first < report->row_count; first++) {
        if (!table->shown[first] || is_written[first]) continue;
        const struct source *home = home_of(report->rows[first]);
        if (has_headings)
            fprintf(out, "[%s]\n",
                    *home->module ? name_shorten(source_module(home), LINE_WIDTH) : "no file");
        for (size_t i = first; i < report->row_count; i++) {
            if (!table->shown[i] || strcmp(home_of(report->rows[i])->module, home->module) != 0)
                continue;
            write(out, table, report->rows[i]);
            is_written[i] = true;
        }
    }
    free(is_written);
}

static void write_table(FILE *out, const struct report *report, bool has_full_names) {
    struct table table = {.report = report, .shown = choose_rows(report)};
    measure(&table);
    fprintf(out, "\n%-*s  %-*s", table.place, "location", table.construct, "construct");
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++)
        fprintf(out, "%*s", table.figures[column], figure_headings[column]);
    fputc('\n', out);
    write_rows(out, &table, write_row);
    size_t left_out = 0;
    for (size_t i = 0; i < report->row_count; i++)
        left_out += !table.shown[i] && !report->rows[i]->is_whole_region;
    if (left_out) fprintf(out, "(%zu more, each shorter; --html lists them all)\n", left_out);
    if (has_full_names) {
        fputs("\nWhole names:\n", out);
        write_rows(out, &table, write_whole_name);
    }
    fputc('\n', out);
    free(table.shown);
}

// Writes `start` and then `text`, and breaks lines between the words of that.
static void write_wrapped(FILE *out, const char *start, const char *text) {
    fputs(start, out);
    for (size_t column = text_width(start); *text;) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) column = fprintf(out, "\n  ") - 1;
        column += fprintf(out, "%s%.*s", column ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

void write_report(FILE *out, const struct report *report, bool has_full_names) {
    enum { LONGEST_PROGRAM = 50 };
    char *run = describe_run(report), *totals = describe_totals(report);
    const char *program = name_shorten(printable(report->run->argv[0]), LONGEST_PROGRAM);
    write_wrapped(out, format_text("heddle: profile of %s:", program), run);
    if (report->row_count) {
        write_table(out, report, has_full_names);
    } else {
        write_wrapped(out, "", describe_emptiness(report->run));
    }
    for (char *rest = totals, *line; (line = strtok_r(rest, "\n", &rest));)
        write_wrapped(out, "", line);
    if (report->row_count) fputs(report->finding_count ? "\nFindings:\n" : "\nNo findings.\n", out);
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        const char *start = format_text("%zu.", i + 1);
        if (finding->has_place)
            start = format_text("%s %s:", start, describe_place(report, finding->rows[0], true));
        write_wrapped(out, start, finding->problem);
        write_wrapped(out, "   Remedy:", finding->remedy);
    }
    free(run);
    free(totals);
}
