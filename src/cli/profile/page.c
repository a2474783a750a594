// The report as one page that needs no other file. page.js draws the timeline.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/escape.h"
#include "cli/profile/words.h"

// The assembler looks for the file where the compiler looks for headers.
#define EMBED_TEXT(name, path)                                                                     \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");        \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED_TEXT(page_style, "cli/profile/page.css");
EMBED_TEXT(page_script, "cli/profile/page.js");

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
        write_element(out, "code", source_label(finding->row->source));
        fputc(' ', out);
        write_markup_text(out, finding->problem);
        fputs("<br><b>Remedy:</b> ", out);
        write_markup_text(out, finding->remedy);
        fputs("</li>\n", out);
    }
    fputs("</ol>\n", out);
}

static void write_row(FILE *out, const struct row *row) {
    fprintf(out, "<tr%s><td>", row->region ? " class=\"inner\"" : "");
    write_element(out, "code", source_label(row->source));
    fputs("</td>", out);
    write_element(out, "td", source_function(row->source));
    write_element(out, "td", row_name(row));
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++) {
        unsigned loss = column - (FIGURE_COLUMNS - LOSSES);
        double share = loss < LOSSES ? share_of(row->lost[loss], row->capacity) : 0;
        fprintf(out, "<td style=\"--share:%s\">%s</td>", as_percent(share).text,
                row_figure(row, column).text);
    }
    fputs("</tr>\n", out);
}

static void write_table(FILE *out, const struct report *report) {
    fputs("<h2>Constructs</h2>\n<div class=\"wide\"><table>\n"
          "<tr><th>location</th><th>function</th><th>construct</th>",
          out);
    for (unsigned column = 0; column < FIGURE_COLUMNS; column++)
        write_element(out, "th", figure_headings[column]);
    fputs("</tr>\n", out);
    for (size_t i = 0; i < report->row_count; i++)
        if (!report->rows[i]->is_whole_region) write_row(out, report->rows[i]);
    fputs("</table></div>\n", out);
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
            "<h2>Timeline</h2>\n<p id=\"legend\"></p>\n<div id=\"timeline\"></div>\n"
            "<p id=\"detail\">Point at a span to read it. Drag over a stretch to zoom in, and "
            "double-click to see all.</p>\n"
            "<script id=\"data\" type=\"application/json\">{\"time\":%" PRIu64 ",\"rows\":[",
            report->time);
    for (size_t i = 0; i < report->row_count; i++) {
        fprintf(out, "%s{\"construct\":\"%s\",\"location\":", i ? "," : "",
                row_name(report->rows[i]));
        write_json_string(out, source_label(report->rows[i]->source));
        fputc('}', out);
    }
    fputs("],\"threads\":[", out);
    for (size_t i = 0; i < report->run->thread_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_thread(out, report->run, &report->run->threads[i]);
    }
    fprintf(out, "]}</script>\n<script>\n%s</script>\n", page_script);
}

void write_page(FILE *out, const struct report *report) {
    char *command = describe_command(report->run), *run = describe_run(report);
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
        write_table(out, report);
        write_totals(out, report);
        write_timeline(out, report);
    } else {
        write_element(out, "p", "No OpenMP construct ran on Heddle.");
    }
    fputs("</html>\n", out);
    free(command);
    free(run);
}
