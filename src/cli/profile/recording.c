// Makes the file that threads record into, and reads it when the program has ended. The program may
// have written over any part of it. What fails its checks is counted and left out.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/vector.h"
#include "cli/command.h"
#include "cli/profile/run.h"
#include "os/clock.h"
#include "os/linux/memory_file.h"

// The file has no name, so nothing is left behind. Processes open it through the command's
// descriptor, and so need not inherit one. It cannot be made shorter, which would crash them.
char *recording_create(struct run *run) {
    run->start = clock_ns();
    struct recording header = {.magic = RECORDING_MAGIC,
                               .check = recording_check(run->span_limit),
                               .span_limit = run->span_limit,
                               .start = run->start};
    int file = run->recording = memory_file_create("heddle-profile");
    sighandler_t inherited_action = signal(SIGXFSZ, SIG_IGN);
    if (file < 0 || ftruncate(file, (off_t)record_offset(run->span_limit, MAX_RECORDS)) ||
        pwrite(file, &header, sizeof header, 0) < 0 || memory_file_forbid_shrinking(file))
        fatal("cannot make the recording: %s%s", strerror(errno),
              errno == EFBIG ? " (it is sparse, but needs `ulimit -f unlimited`)" : "");
    signal(SIGXFSZ, inherited_action);
    return format_text("/proc/%d/fd/%d", getpid(), file);
}

static void read_part(const struct run *run, uint64_t offset, void *part, size_t size) {
    if (pread(run->recording, part, size, (off_t)offset) != (ssize_t)size)
        fatal("cannot read the recording: %s", strerror(errno));
}

static bool read_header(const struct run *run, struct recording *header) {
    read_part(run, 0, header, sizeof *header);
    return header->magic == RECORDING_MAGIC && header->span_limit == run->span_limit &&
           header->check == recording_check(run->span_limit) && header->start >= run->start &&
           header->start <= clock_ns();
}

uint32_t recording_count_threads(const struct run *run) {
    struct recording header;
    return read_header(run, &header) ? min_u64(load_relaxed(&header.records), MAX_RECORDS) : 0;
}

void recording_read_times(struct run *run) {
    struct recording header;
    if (!read_header(run, &header)) return;
    run->start = header.start;
    if (header.end >= run->start && header.end < run->end) run->end = header.end;
}

// The fields before the text, until the next call.
static const struct record *read_head(const struct run *run, uint32_t number) {
    static struct record *head;
    if (!head) head = allocate_zeroed(1, sizeof *head, "the report");
    read_part(run, record_offset(run->span_limit, number), head, offsetof(struct record, text));
    return head;
}

bool recording_find_thread(const struct run *run, uint32_t number, int *process, int *thread) {
    const struct record *head = read_head(run, number);
    *process = head->process;
    *thread = head->thread;
    return head->check == record_check(head);
}

static bool is_in_run(const struct run *run, int64_t time) {
    return run->start <= time && time <= run->end;
}

// A child that outlives the program may have gone on since the run ended.
static bool is_whole_head(const struct run *run, const struct record *head) {
    uint64_t length = clock_ns() - run->start;
    return head->check == record_check(head) && head->site_count >= SITE_KINDS &&
           head->site_count <= MAX_SITES && head->text_size >= 2 && head->text_size < MAX_TEXT &&
           head->depth <= MAX_FRAMES && head->span_count <= run->span_limit + SPARE_SPANS &&
           (uint64_t)(head->last_seen - run->start) <= length &&
           (uint64_t)head->parallel_time <= length && (uint64_t)head->serial_seen <= length &&
           (uint64_t)head->serial_starved <= length;
}

// No true count comes near a word's top byte, and nearly all other data reaches it.
static bool is_whole_site(const struct site *site) {
    const uint64_t *words = (const uint64_t *)&site->totals;
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof site->totals / sizeof *words; i++) bits |= words[i];
    return site->check == site_check(site) && site->kind < SITE_KINDS && bits >> 56 == 0;
}

#define READ_ARRAY(field, count)                                                                   \
    read_part(run, offset + offsetof(struct record, field), record->field,                         \
              (count) * sizeof *record->field)

// Without its head a record has no timeline, but its sites speak for themselves.
static void salvage_sites(const struct run *run, uint64_t offset, struct record *record) {
    memset(record, 0, offsetof(struct record, text));
    record->text_size = MAX_TEXT - 1;
    READ_ARRAY(sites, MAX_SITES);
    for (uint32_t i = SITE_KINDS; i < MAX_SITES; i++) {
        const struct site *site = &record->sites[i];
        if (!is_whole_site(site)) continue;
        record->site_count = i + 1;
        if (site->team_size && site->width == site->team_size)
            record->parallel_time += (int64_t)site->totals.time;
    }
}

// Reads only what is in use, since the rest of the record has no memory yet. Returns whether
// anything is left of it.
static bool read_record(struct run *run, uint32_t number, struct record *record) {
    uint64_t offset = record_offset(run->span_limit, number);
    read_part(run, offset, record, offsetof(struct record, text));
    bool was_begun = record->check, is_whole = is_whole_head(run, record);
    if (!is_whole) salvage_sites(run, offset, record);
    if (!was_begun && !record->site_count) return false;
    READ_ARRAY(text, record->text_size);
    READ_ARRAY(sites, record->site_count);
    READ_ARRAY(frames, record->depth);
    READ_ARRAY(spans, record->span_count);
    record->text[record->text_size] = '\0';
    record->program[sizeof record->program - 1] = record->name[sizeof record->name - 1] = '\0';
    if (text_check(0, record->text + 2, record->text_size - 2) != record->text_check)
        is_whole = false;
    for (uint32_t i = 0; i < record->site_count; i++) {
        if (is_whole_site(&record->sites[i])) continue;
        record->sites[i] = (struct site){0};
        run->damage.sites += i >= SITE_KINDS;
        is_whole = false;
    }
    run->damage.records += !is_whole;
    return true;
}

// Charges what an open frame had spent by `end`, before the frame above it began at `next`.
static void close_frame(struct record *record, const struct frame *frame, int64_t next,
                        int64_t end) {
    struct totals *totals = &record->sites[frame->site].totals;
    int64_t time = end - frame->start;
    if (frame->activity == ACTIVITY_REGION) {
        if (frame->led_size || !frame->is_folded) totals->thread_time += time;
        totals->time += frame->led_size ? time : 0;
        totals->team_time += frame->led_size ? time * frame->kernel_threads : 0;
    } else if (frame->activity == ACTIVITY_TASK) {
        uint64_t work = next - frame->start - min_u64(frame->inner, next - frame->start);
        totals->thread_time += work;
        totals->time += work;
    } else if (frame->activity == ACTIVITY_LOCK_WAIT) {
        totals->thread_time += time;
        totals->time += time;
        totals->lost[LOSS_LOCKS] += time;
    } else if (frame->start <= frame->mark && frame->mark <= next) {
        totals->lost[LOSS_BARRIERS] += next - frame->mark;
        if (record->sites[frame->site].kind == SITE_TASK) totals->thread_time += next - frame->mark;
    }
}

// A thread that crashed, was killed or called exit inside a region left its frames open. The frames
// of a region that a worker has left are already charged.
static void close_frames(const struct run *run, struct record *record, int64_t end) {
    int64_t next = end;
    for (uint32_t i = record->depth; i-- > 1;) {
        const struct frame *frame = &record->frames[i];
        if (frame->activity == ACTIVITY_JOIN) return;
        if (frame->site >= record->site_count || frame->activity > ACTIVITY_JOIN ||
            frame->start < run->start || frame->start > next)
            continue;
        close_frame(record, frame, next, end);
        record->spans[record->span_count++] =
            (struct span){frame->start, end, frame->site, frame->activity};
        next = frame->start;
        if (frame->activity != ACTIVITY_REGION) continue;
        if (frame->construct && frame->construct < record->site_count &&
            is_in_run(run, frame->construct_mark) && frame->construct_mark <= end) {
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

// The loader has no name for the program itself.
static struct source *source_of(const struct record *record, struct place place, bool is_entry) {
    const char *name = text_at(record, place.module);
    const char *path = text_at(record, (size_t)place.module + strlen(name) + 1);
    struct source *source = source_at(path, place.address, is_entry);
    source->is_in_library = *name;
    return source;
}

static void copy_sites(struct thread_log *log, const struct record *record) {
    log->site_count = record->site_count;
    log->sites = allocate_zeroed(log->site_count + 1, sizeof *log->sites, "the report");
    for (size_t i = 0; i < log->site_count; i++) {
        struct thread_site *met = &log->sites[i];
        struct site *site = &met->site;
        *site = record->sites[i];
        if (site->region >= i) site->region = 0;
        met->source = source_of(record, site->place, site->flags & SITE_IS_ENTRY);
        met->source->is_worksharing = site->kind >= SITE_LOOP && site->kind <= SITE_BARRIER;
        met->item = site->item ? printable(text_at(record, site->item)) : "";
        for (unsigned k = 0; k < PROFILED_CALLERS && site->callers[k].address; k++)
            met->callers[k] = source_of(record, site->callers[k], false);
        if (met->callers[0] && site->callers[0].module == site->place.module &&
            met->source->is_entry && !met->source->caller)
            met->source->caller = met->callers[0];
    }
}

// Nobody saw another process end, so it lasted until the last event of any of its threads.
static int64_t process_end(const struct run *run, const struct record *record) {
    if (record->process == run->process || record->depth < 2 ||
        record->frames[record->depth - 1].activity == ACTIVITY_JOIN)
        return run->end;
    int64_t end = record->last_seen;
    for (uint32_t i = 0, count = recording_count_threads(run); i < count; i++) {
        const struct record *head = read_head(run, i);
        if (head->process == record->process && head->last_seen > end) end = head->last_seen;
    }
    return (int64_t)min_u64(end, run->end);
}

static struct thread_log log_of(const struct run *run, struct record *record) {
    close_frames(run, record, process_end(run, record));
    struct thread_log log = {.process = record->process,
                             .thread = record->thread,
                             .program = printable(record->program),
                             .name = printable(record->name),
                             .cpus = record->cpus,
                             .span_count = run->span_limit ? record->span_count : 0,
                             .cut_at = is_in_run(run, record->cut_at) ? record->cut_at : 0,
                             .parallel_begin = record->parallel_begin,
                             .parallel_end = record->parallel_end,
                             .parallel_time = record->parallel_time,
                             .serial_seen = record->serial_seen,
                             .serial_starved = record->serial_starved};
    copy_sites(&log, record);
    log.spans = allocate_zeroed(log.span_count + 1, sizeof *log.spans, "the timeline");
    memcpy(log.spans, record->spans, log.span_count * sizeof *log.spans);
    return log;
}

// The first record from `number` on that has any memory, or MAX_RECORDS.
static uint32_t next_record(const struct run *run, uint32_t number) {
    off_t data = lseek(run->recording, (off_t)record_offset(run->span_limit, number), SEEK_DATA);
    if (data < 0) return MAX_RECORDS;
    return min_u64((data - RECORD_ALIGNMENT) / record_size(run->span_limit), MAX_RECORDS);
}

void recording_read(struct run *run) {
    struct recording header;
    run->damage.in_header = !read_header(run, &header);
    struct record *record =
        allocate_zeroed(1, record_size(run->span_limit + MAX_FRAMES), "the report");
    VECTOR(struct thread_log) logs = {0};
    VECTOR_RESERVE(logs, 1);
    for (uint32_t i = 0; (i = next_record(run, i)) < MAX_RECORDS; i++)
        if (read_record(run, i, record)) VECTOR_PUSH(logs, log_of(run, record));
    free(record);
    run->threads = logs.at;
    run->thread_count = logs.count;
    uint32_t numbered = load_relaxed(&header.records);
    if (!run->damage.in_header && numbered > logs.count)
        run->unrecorded_threads = numbered - logs.count;
    spans_finish(run);
}
