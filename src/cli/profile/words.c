#include "cli/profile/words.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/command.h"

// Three significant digits, in units that are a thousand apart.
static struct figure scaled(uint64_t amount, const char *const units[4]) {
    double value = (double)amount;
    unsigned unit = 0;
    for (; value >= 999.5 && unit < 3; unit++) value /= 1000;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, units[unit]);
    return figure;
}

struct figure as_time(uint64_t nanoseconds) {
    return scaled(nanoseconds, (const char *const[]){"ns", "us", "ms", "s"});
}

struct figure as_bytes(uint64_t bytes) {
    return scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB"});
}

struct figure as_count(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct figure figure = {""};
    char *out = figure.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

struct figure as_percent(double share) {
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%.0f%%", 100 * share);
    return figure;
}

const char *const figure_headings[FIGURE_COLUMNS] = {"calls",     "time",     "threads", "no CPU",
                                                     "imbalance", "barriers", "locks",   "runtime"};

double row_value(const struct row *row, unsigned column) {
    if (column == 0) return (double)row->totals.calls;
    if (column == 1) return (double)row->totals.time;
    return column == 2 ? row->threads : share_of(row->lost[column - 3], row->capacity);
}

struct figure row_figure(const struct row *row, unsigned column) {
    if (column == 0) return as_count(row->totals.calls);
    if (column == 1) return as_time(row->totals.time);
    if (column == 2) return as_count(row->threads);
    double share = row_value(row, column);
    return share < 0.005 ? (struct figure){"-"} : as_percent(share);
}

double cpus_used(const struct contention *contention, enum rival rival) {
    if (contention->used[rival] <= 0) return 0;
    return (double)contention->used[rival] / (double)contention->observed;
}

const char *describe_place(const struct report *report, const struct row *row, bool with_library) {
    enum { LONGEST_LABEL = 60, LONGEST_LIBRARY = 28 };
    const struct source *source = row->source;
    const char *label = name_shorten(row_label(report, row), LONGEST_LABEL);
    if (!with_library || !source->is_in_library || source->line || !*source->name.function)
        return label;
    return format_text("%s in %s", label, name_shorten(source_module(source), LONGEST_LIBRARY));
}

const char *describe_whole_name(const struct row *row) {
    struct source *source = row->source;
    const char *whole = source_name(source)->whole, *address = source_address(source);
    if (source->line) address = format_text("%s, %s", printable(source->identity), address);
    if (!*whole) return address;
    return source->offset ? format_text("%s+0x%" PRIx64 " at %s", whole, source->offset, address)
                          : format_text("%s at %s", whole, address);
}

static bool is_damaged(const struct run *run) {
    return run->damage.in_header || run->damage.records;
}

const char *describe_emptiness(const struct run *run) {
    return is_damaged(run) || run->unrecorded_threads
               ? "No construct could be read from the recording."
               : "No OpenMP construct ran on Heddle.";
}

static void write_shortage(FILE *out, const struct report *report) {
    const struct contention *contention = &report->run->contention;
    uint64_t starved = starved_time(report);
    if (share_of(starved, report->time) >= 0.005)
        fprintf(out, "No CPU: %s (%s of the run), in regions and outside them\n",
                as_time(starved).text, as_percent(share_of(starved, report->time)).text);
    if (contention->observed) {
        fprintf(out, "CPUs: %u", contention->cpus);
        if (contention->quota) fprintf(out, ", under a quota of at most %u", contention->quota);
        fprintf(out, "; other processes used %.1f, and the program's threads outside OpenMP %.1f\n",
                cpus_used(contention, RIVAL_PROCESSES), cpus_used(contention, RIVAL_POOL));
    }
    const struct totals *regions = &report->of_kind[SITE_PARALLEL];
    if (regions->folded_calls)
        fprintf(out, "Folded: %s of %s regions, which took %s on fewer kernel threads\n",
                as_count(regions->folded_calls).text, as_count(regions->calls).text,
                as_time(regions->folded_time).text);
}

static void write_damage(FILE *out, const struct run *run) {
    const struct damage *damage = &run->damage;
    if (!is_damaged(run)) return;
    fputs("Damaged: something has written over the recording, and this is what could be read.",
          out);
    if (damage->in_header) fputs(" Threads that began after its header was hit are missing.", out);
    if (damage->records)
        fprintf(out, " %zu of the threads' records %s not whole", damage->records,
                damage->records == 1 ? "is" : "are");
    if (damage->sites)
        fprintf(out, ", and %s construct%s left out", as_count(damage->sites).text,
                damage->sites == 1 ? " is" : "s are");
    fputs(damage->records ? ".\n" : "\n", out);
}

static void write_tasks(FILE *out, const struct totals *tasks) {
    static const char *const classes[SIZE_CLASSES] = {"under 1 us", "1-10 us", "10-100 us",
                                                      "0.1-1 ms",   "1-10 ms", "10 ms or more"};
    if (!tasks->calls) return;
    fprintf(out, "Tasks: %s, of %s on average; %s stolen\n", as_count(tasks->calls).text,
            as_time(tasks->time / tasks->calls).text, as_count(tasks->steals).text);
    bool any = false;
    for (unsigned i = 0; i < SIZE_CLASSES; i++) {
        if (!tasks->sizes[i]) continue;
        fprintf(out, "%s%s %s%s", any ? "; " : "Task sizes: ", as_count(tasks->sizes[i]).text,
                i ? "of " : "", classes[i]);
        any = true;
    }
    if (any) fputc('\n', out);
}

static void write_copies(FILE *out, const char *label, const struct totals *copies) {
    if (copies->calls)
        fprintf(out, "%s: %s in %s transfer%s, %s\n", label, as_bytes(copies->bytes).text,
                as_count(copies->calls).text, plural(copies->calls), as_time(copies->time).text);
}

static void write_limits(FILE *out, const struct run *run) {
    size_t cut_threads = 0;
    int64_t first_cut = run->end;
    for (size_t i = 0; i < run->thread_count; i++) {
        int64_t cut_at = run->threads[i].cut_at;
        cut_threads += cut_at != 0;
        if (cut_at && cut_at < first_cut) first_cut = cut_at;
    }
    if (cut_threads)
        fprintf(out,
                "Timeline: cut after %s, when %zu thread%s reached the limit of %s spans "
                "(--spans). The totals are exact.\n",
                as_time(first_cut - run->start).text, cut_threads, plural(cut_threads),
                as_count(run->span_limit).text);
    if (run->unrecorded_threads)
        fprintf(
            out,
            "Missing: %zu thread%s, cut off the recording, unable to map it or past the first %s\n",
            run->unrecorded_threads, plural(run->unrecorded_threads), as_count(MAX_RECORDS).text);
}

static FILE *open_text(char **text) {
    static size_t unused_size;
    FILE *out = open_memstream(text, &unused_size);
    if (!out) fatal("out of memory for the report");
    return out;
}

char *describe_totals(const struct report *report) {
    char *text;
    FILE *out = open_text(&text);
    fprintf(out, "Serial time: %s (%s of the run), outside parallel regions\n",
            as_time(report->serial_time).text,
            as_percent(share_of(report->serial_time, report->time)).text);
    if (report->row_count) write_shortage(out, report);
    write_tasks(out, &report->of_kind[SITE_TASK]);
    write_copies(out, "To the GPU", &report->of_kind[SITE_COPY_IN]);
    write_copies(out, "From the GPU", &report->of_kind[SITE_COPY_OUT]);
    write_copies(out, "On or between GPUs", &report->of_kind[SITE_COPY_ACROSS]);
    const struct totals *kernels = &report->of_kind[SITE_KERNEL];
    if (kernels->calls)
        fprintf(out, "GPU kernels: %s, %s on the device\n", as_count(kernels->calls).text,
                as_time(kernels->time).text);
    write_limits(out, report->run);
    write_damage(out, report->run);
    fclose(out);
    return text;
}

char *describe_command(const struct run *run) {
    char *text;
    FILE *out = open_text(&text);
    for (char **word = run->argv; *word; word++)
        fprintf(out, "%s%s", word == run->argv ? "" : " ", printable(*word));
    fclose(out);
    return text;
}

static size_t count_processes(const struct run *run) {
    size_t count = 0;
    for (size_t i = 0; i < run->thread_count; i++) {
        size_t earlier = i;
        while (earlier > 0 && run->threads[earlier - 1].process != run->threads[i].process)
            earlier--;
        count += earlier == 0 && run->threads[i].process; // A damaged record names none.
    }
    return count;
}

char *describe_run(const struct report *report) {
    const struct run *run = report->run;
    char *text;
    FILE *out = open_text(&text);
    fputs(as_time(report->time).text, out);
    size_t processes = count_processes(run);
    if (processes) fprintf(out, ", %zu thread%s", run->thread_count, plural(run->thread_count));
    if (processes > 1) fprintf(out, " in %zu processes", processes);
    if (WIFSIGNALED(run->status)) {
        fprintf(out, ", ended by a signal: %s", strsignal(WTERMSIG(run->status)));
    } else if (WEXITSTATUS(run->status)) {
        fprintf(out, ", exit status %d", WEXITSTATUS(run->status));
    }
    fclose(out);
    return text;
}

const char *span_name(const struct row *row, enum activity activity) {
    switch (activity) {
    case ACTIVITY_BARRIER: return "barrier wait";
    case ACTIVITY_TASKWAIT: return "task wait";
    case ACTIVITY_LOCK_WAIT: return "lock wait";
    case ACTIVITY_WAKING: return "waking";
    case ACTIVITY_STARVED: return "no CPU";
    default: return row_name(row);
    }
}
