// Makes the file that threads record into, and reads it when the program has ended.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "cli/launch.h"
#include "cli/profile/run.h"

// The file has no name, so nothing is left behind. Processes open it through the command's
// descriptor, and so need not inherit one.
int recording_create(uint32_t span_limit) {
    struct recording header = {.magic = RECORDING_MAGIC, .span_limit = span_limit};
    int file = memfd_create("heddle-profile", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    sighandler_t inherited_action = signal(SIGXFSZ, SIG_IGN);
    if (file < 0 || ftruncate(file, (off_t)record_offset(span_limit, MAX_RECORDS)) ||
        pwrite(file, &header, sizeof header, 0) < 0 || fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK))
        fatal("cannot make the recording: %s%s", strerror(errno),
              errno == EFBIG ? " (it is sparse, but needs `ulimit -f unlimited`)" : "");
    signal(SIGXFSZ, inherited_action);
    set_variable("HEDDLE_PROFILE", format_text("/proc/%d/fd/%d", getpid(), file));
    return file;
}

static void read_part(int file, uint64_t offset, void *part, size_t size) {
    if (pread(file, part, size, (off_t)offset) != (ssize_t)size)
        fatal("cannot read the recording: %s", strerror(errno));
}

#define READ_ARRAY(field, count)                                                                   \
    read_part(file, offset + offsetof(struct record, field), record->field,                        \
              (count) * sizeof *record->field)

// Reads only what is in use, since the rest of the record has no memory yet.
static bool read_record(int file, uint64_t offset, uint32_t span_limit, struct record *record) {
    read_part(file, offset, record, offsetof(struct record, text));
    if (!record->thread || record->site_count < SITE_KINDS || record->site_count > MAX_SITES ||
        record->text_size >= MAX_TEXT || record->depth > MAX_FRAMES ||
        record->span_count > span_limit + SPARE_SPANS)
        return false;
    READ_ARRAY(text, record->text_size);
    READ_ARRAY(sites, record->site_count);
    READ_ARRAY(frames, record->depth);
    READ_ARRAY(spans, record->span_count);
    record->text[record->text_size] = '\0';
    record->program[sizeof record->program - 1] = record->name[sizeof record->name - 1] = '\0';
    return true;
}

// Charges what an open frame had spent by `end`, before the frame above it began at `next`.
static void close_frame(struct record *record, const struct frame *frame, int64_t next,
                        int64_t end) {
    struct totals *totals = &record->sites[frame->site].totals;
    int64_t time = end - frame->start;
    if (frame->activity == ACTIVITY_REGION) {
        totals->thread_time += time;
        totals->time += frame->led_size ? time : 0;
        totals->team_time += time * frame->led_size;
    } else if (frame->activity == ACTIVITY_TASK) {
        totals->thread_time += next - frame->start - frame->inner;
        totals->time += next - frame->start - frame->inner;
    } else if (frame->activity == ACTIVITY_LOCK_WAIT) {
        totals->thread_time += time;
        totals->time += time;
        totals->lost[LOSS_LOCKS] += time;
    } else {
        totals->lost[LOSS_BARRIERS] += next - frame->mark;
        if (record->sites[frame->site].kind == SITE_TASK) totals->thread_time += next - frame->mark;
    }
}

// A thread that crashed, was killed or called exit inside a region left its frames open.
static void close_frames(struct record *record, int64_t end) {
    int64_t next = end;
    for (uint32_t i = record->depth; i-- > 0;) {
        const struct frame *frame = &record->frames[i];
        if (frame->site >= record->site_count || frame->start > next) continue;
        close_frame(record, frame, next, end);
        record->spans[record->span_count++] =
            (struct span){frame->start, end, frame->site, frame->activity};
        next = frame->start;
        if (frame->activity != ACTIVITY_REGION) continue;
        if (frame->construct && frame->construct < record->site_count) {
            struct totals *totals = &record->sites[frame->construct].totals;
            totals->thread_time += end - frame->construct_mark;
            totals->time += frame->led_size ? end - frame->construct_mark : 0;
        }
        if (frame->led_size && !frame->outer_region) {
            if (!record->parallel_begin) record->parallel_begin = frame->start;
            record->parallel_end = end;
            record->parallel_time += end - frame->start;
        }
    }
}

static const char *text_at(const struct record *record, size_t offset) {
    return record->text + min_u64(offset, record->text_size);
}

static void copy_sites(struct thread_log *log, const struct record *record) {
    log->site_count = record->site_count;
    log->sites = allocate_zeroed(log->site_count, sizeof *log->sites, "the report");
    for (size_t i = 0; i < log->site_count; i++) {
        struct site site = record->sites[i];
        if (site.kind >= SITE_KINDS) site.kind = SITE_IGNORED;
        if (site.region >= i) site.region = 0;
        const char *path = text_at(record, site.module + strlen(text_at(record, site.module)) + 1);
        struct source *source = source_at(path, site.address, site.flags & SITE_IS_ENTRY);
        source->is_worksharing = site.kind >= SITE_LOOP && site.kind <= SITE_BARRIER;
        if (site.caller) source->caller = site.caller;
        const char *item = site.item ? printable(text_at(record, site.item)) : "";
        log->sites[i] = (struct thread_site){.site = site, .source = source, .item = item};
    }
}

static int compare_spans(const void *one, const void *other) {
    const struct span *a = one, *b = other;
    if (a->start != b->start) return a->start < b->start ? -1 : 1;
    if (a->end != b->end) return a->end > b->end ? -1 : 1;
    return (int)a->activity - (int)b->activity;
}

static void copy_spans(struct thread_log *log, const struct record *record, const struct run *run) {
    log->spans = allocate_zeroed(record->span_count + 1, sizeof *log->spans, "the timeline");
    for (size_t i = 0; i < record->span_count; i++) {
        struct span span = record->spans[i];
        if (log->cut_at && span.end > log->cut_at) span.end = log->cut_at;
        if (span.site < log->site_count && span.activity < ACTIVITIES && run->start <= span.start &&
            span.start <= span.end && span.end <= run->end)
            log->spans[log->span_count++] = span;
    }
    qsort(log->spans, log->span_count, sizeof *log->spans, compare_spans);
}

static struct thread_log log_of(struct record *record, const struct run *run, int64_t end) {
    close_frames(record, end);
    struct thread_log log = {.process = record->process,
                             .thread = record->thread,
                             .program = printable(record->program),
                             .name = printable(record->name),
                             .cpus = record->cpus,
                             .cut_at = record->cut_at,
                             .parallel_begin = record->parallel_begin,
                             .parallel_end = record->parallel_end,
                             .parallel_time = record->parallel_time};
    copy_sites(&log, record);
    if (run->span_limit) copy_spans(&log, record, run);
    return log;
}

// Nobody saw another process end, so it lasted until the last event of any of its threads.
static int64_t process_end(const struct run *run, int file, uint32_t count, struct record *head) {
    int process = head->process;
    if (process == run->process || !head->depth) return run->end;
    int64_t end = run->start;
    for (uint32_t i = 0; i < count; i++) {
        read_part(file, record_offset(run->span_limit, i), head, offsetof(struct record, text));
        if (head->process == process && head->last_seen > end) end = head->last_seen;
    }
    return (int64_t)min_u64(end, run->end);
}

void recording_read(struct run *run, int recording) {
    struct recording header;
    read_part(recording, 0, &header, sizeof header);
    uint32_t numbered = load_relaxed(&header.records), count = min_u64(numbered, MAX_RECORDS);
    run->threads = allocate_zeroed(count + 1, sizeof *run->threads, "the report");
    struct record *record =
        allocate_zeroed(1, record_size(run->span_limit + MAX_FRAMES), "the report");
    struct record *head = allocate_zeroed(1, sizeof *head, "the report");
    for (uint32_t i = 0; i < count; i++) {
        if (!read_record(recording, record_offset(run->span_limit, i), run->span_limit, record))
            continue;
        memcpy(head, record, offsetof(struct record, text));
        int64_t end = process_end(run, recording, count, head);
        run->threads[run->thread_count++] = log_of(record, run, end);
    }
    run->unrecorded_threads = numbered - run->thread_count;
    free(head);
    free(record);
}
