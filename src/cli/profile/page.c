// The report as one page that needs no other file. table.js sorts and filters the table, and
// timeline.js draws the timeline.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/escape.h"
#include "cli/profile/words.h"

// The assembler looks for the file where the compiler looks for headers.
#define EMBED_TEXT(name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED_TEXT(page_style, "cli/profile/page.css");
EMBED_TEXT(table_script, "cli/profile/table.js");
EMBED_TEXT(timeline_script, "cli/profile/timeline.js");

enum { LONGEST_LABEL = 52, LONGEST_TITLE = 200 };

static void write_element(FILE *out, const char *tag, const char *text) {
    fprintf(out, "<%s>", tag);
    write_markup_text(out, text);
    fprintf(out, "</%s>", tag);
}

static void write_findings(FILE *out, const struct report *report) {
    fputs("<h2>Findings</h2>\n", out);
    if (!report->finding_count) fputs("<p>No findings.</p>\n", out);
    fputs("<ol id=\"findings\">\n", out);
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        fputs("<li>", out);
        if (finding->has_place)
            write_element(out, "code", describe_place(report, finding->rows[0], true));
        fputc(' ', out);
        write_markup_text(out, finding->problem);
        fputs("<br><b>Remedy:</b> ", out);
        write_markup_text(out, finding->remedy);
        fputs("</li>\n", out);
    }
    fputs("</ol>\n", out);
}

// A row with a line also names its function, and each names its file. A click shows the rest.
static void write_place(FILE *out, const struct report *report, const struct row *row) {
    struct source *source = row->source;
    fputs("<td><details><summary title=\"", out);
    write_markup_text(out, row_label(report, row));
    fputs("\">", out);
    write_element(out, "code", name_shorten(row_label(report, row), LONGEST_LABEL));
    const char *function = source->line ? source_name(source)->function : "";
    if (!row->region)
        write_element(out, "small",
                      format_text("%s%s%s", name_shorten(function, LONGEST_LABEL),
                                  *function ? " in " : "", source_module(source)));
    fputs("</summary>", out);
    write_element(out, "p", describe_whole_name(row));
    fputs("</details></td>", out);
}

static void write_row(FILE *out, const struct report *report, const struct row *row) {
    fprintf(out, "<tr%s>", row->region ? " class=\"inner\"" : "");
    write_place(out, report, row);
    write_element(out, "td", row_name(row));
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++) {
        double value = row_value(row, column);
        fprintf(out, "<td data-value=\"%.12g\"", value);
        if (column >= FIGURE_COLUMNS - LOSSES)
            fprintf(out, " style=\"--share:%s\"", as_percent(value).text);
        fprintf(out, ">%s</td>", row_figure(row, column).text);
    }
    fputs("</tr>\n", out);
}

static void write_heading(FILE *out, const char *text) {
    fprintf(out, "<th><button>%s</button></th>", text);
}

// A region and the constructs inside it are one body, so that they stay together.
static void write_table(FILE *out, const struct report *report) {
    fputs("<h2>Constructs</h2>\n<p id=\"controls\"><input id=\"filter\" type=\"search\" "
          "placeholder=\"Filter\" aria-label=\"Filter\"> <span id=\"count\"></span></p>\n"
          "<div id=\"constructs\"><table>\n<thead><tr>",
          out);
    write_heading(out, "location");
    write_heading(out, "construct");
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++)
        write_heading(out, figure_headings[column]);
    fputs("</tr></thead>\n", out);
    for (size_t i = 0; i < report->row_count; i++) {
        const struct row *row = report->rows[i];
        if (!row->region) fputs(i ? "</tbody>\n<tbody>\n" : "<tbody>\n", out);
        if (!row->is_whole_region) write_row(out, report, row);
    }
    fputs("</tbody>\n</table></div>\n", out);
}

static void write_totals(FILE *out, const struct report *report) {
    char *totals = describe_totals(report);
    fputs("<ul id=\"totals\">\n", out);
    for (char *rest = totals, *line; (line = strtok_r(rest, "\n", &rest));)
        write_element(out, "li", line);
    fputs("\n</ul>\n", out);
    free(totals);
}

// A span is four numbers: its start after that of the span before, its length, row and activity.
static void write_thread(FILE *out, const struct run *run, const struct thread_log *thread) {
    fputs("{\"name\":", out);
    write_json_string(out, thread->name);
    fprintf(out, ",\"id\":%d,\"cut\":%" PRId64 ",\"spans\":[", thread->thread,
            thread->cut_at ? thread->cut_at - run->start : 0);
    int64_t previous = run->start;
    const char *separator = "";
    for (const struct span *span = thread->spans; span < thread->spans + thread->span_count;
         span++) {
        const struct row *row = thread->sites[span->site].row;
        if (!row) continue;
        fprintf(out, "%s%" PRId64 ",%" PRId64 ",%zu,%" PRIu32, separator, span->start - previous,
                span->end - span->start, row->number, span->activity);
        previous = span->start;
        separator = ",";
    }
    fputs("]}", out);
}

static void write_timeline(FILE *out, const struct report *report) {
    fprintf(out,
            "<section><h2>Timeline</h2>\n<p id=\"legend\"></p>\n<div id=\"timeline\"></div>\n"
            "<p id=\"detail\">Point at a span to read it. Drag over a stretch to zoom in, and "
            "double-click to see all.</p></section>\n"
            "<script id=\"data\" type=\"application/json\">{\"time\":%" PRIu64 ",\"rows\":[",
            report->time);
    for (size_t i = 0; i < report->row_count; i++) {
        fprintf(out, "%s{\"construct\":\"%s\",\"location\":", i ? "," : "",
                row_name(report->rows[i]));
        write_json_string(out, describe_place(report, report->rows[i], false));
        fputc('}', out);
    }
    fputs("],\"threads\":[", out);
    for (size_t i = 0; i < report->run->thread_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_thread(out, report->run, &report->run->threads[i]);
    }
    fprintf(out, "]}</script>\n<script>\n%s%s</script>\n", table_script, timeline_script);
}

void write_page(FILE *out, const struct report *report) {
    char *command = name_shorten(describe_command(report->run), LONGEST_TITLE),
         *run = describe_run(report);
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n",
          out);
    write_element(out, "title", command);
    fprintf(out, "\n<style>\n%s</style>\n<h1>Profile of ", page_style);
    write_element(out, "code", command);
    fputs("</h1>\n", out);
    write_element(out, "p", run);
    if (report->row_count) {
        write_findings(out, report);
        write_totals(out, report);
        write_table(out, report);
        write_timeline(out, report);
    } else {
        write_element(out, "p", describe_emptiness(report->run));
        write_totals(out, report);
    }
    fputs("</html>\n", out);
    free(command);
    free(run);
}
