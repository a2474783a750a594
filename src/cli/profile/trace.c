// The timeline in Chrome's trace format, which Perfetto opens. Its unit is the microsecond.
#include <inttypes.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/escape.h"
#include "cli/profile/words.h"

static void begin_event(FILE *out, const struct thread_log *thread, char phase, const char *name) {
    fprintf(out, "{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"name\":", phase, thread->process,
            thread->thread);
    write_json_string(out, name);
}

static void write_time(FILE *out, const char *key, int64_t nanoseconds) {
    fprintf(out, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_name(FILE *out, const struct thread_log *thread, const char *of,
                       const char *name) {
    begin_event(out, thread, 'M', of);
    fputs(",\"ts\":0,\"args\":{\"name\":", out);
    write_json_string(out, name);
    fputs("}}", out);
}

static void write_span(FILE *out, const struct report *report, const struct thread_log *thread,
                       const struct span *span) {
    const struct row *row = thread->sites[span->site].row;
    if (!row) return;
    const char *category = span_name(row, span->activity);
    char *name = format_text("%s %s", category, row_label(report, row));
    fputs(",\n", out);
    begin_event(out, thread, 'X', name);
    fprintf(out, ",\"cat\":\"%s\"", category);
    write_time(out, "ts", span->start - report->run->start);
    write_time(out, "dur", span->end - span->start);
    fputc('}', out);
    free(name);
}

static void write_thread(FILE *out, const struct report *report, const struct thread_log *thread) {
    const struct run *run = report->run;
    write_name(out, thread, "process_name", thread->program);
    fputs(",\n", out);
    write_name(out, thread, "thread_name", thread->name);
    for (size_t i = 0; i < thread->span_count; i++)
        write_span(out, report, thread, &thread->spans[i]);
    if (thread->cut_at < run->start) return;
    fputs(",\n", out);
    begin_event(out, thread, 'i', "timeline cut");
    write_time(out, "ts", thread->cut_at - run->start);
    fputs(",\"s\":\"t\"}", out);
}

void write_trace(FILE *out, const struct report *report) {
    const struct run *run = report->run;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    for (size_t i = 0; i < run->thread_count; i++) {
        fputs(i ? ",\n" : "\n", out);
        write_thread(out, report, &run->threads[i]);
    }
    fputs("\n]}\n", out);
}
