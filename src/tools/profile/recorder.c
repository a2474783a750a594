// Gives each thread its record. Nothing here takes the loader's lock: a region may run in a
// library's constructor, whose thread holds it.
#include "tools/profile/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cpu.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/threads.h"
#include "topo/placement.h"

// NULL while nothing is recorded. No descriptor is kept, since programs close and count theirs.
static _Atomic(const struct session *) open_session;

// The thread's recorder, which is NULL if it could not be made, and the session that it is for.
static _Thread_local struct {
    struct recorder *recorder;
    const struct session *session;
} current;

// NULL unless the file is a recording. It may not be one if the command has ended.
static struct recording *map_header(const char *path) {
    struct recording *header = os_pages_map_file(path, RECORDING_MAGIC, 0, sizeof *header);
    if (!header || header->check == recording_check(header->span_limit)) return header;
    os_pages_unmap(header, sizeof *header);
    errno = EINVAL;
    return NULL;
}

int recorder_start(const char *path, bool with_process) {
    if (load_relaxed(&open_session)) return EBUSY;
    struct recording *header = map_header(path);
    if (!header) return errno;
    struct session *session = malloc(sizeof *session + strlen(path) + 1);
    if (session) {
        if (!with_process) header->start = clock_ns();
        *session = (struct session){header->span_limit, placement_default_team_size(),
                                    header->start, with_process};
        memcpy(session->path, path, strlen(path) + 1);
        store_release(&open_session, session);
    }
    os_pages_unmap(header, sizeof *header);
    return session ? 0 : ENOMEM;
}

void recorder_stop(void) {
    const struct session *session = exchange_acq_rel(&open_session, NULL);
    struct recording *header = session ? map_header(session->path) : NULL;
    recorder_drop();
    if (!header) return;
    header->end = clock_ns();
    os_pages_unmap(header, sizeof *header);
}

// The first frame's mark lies at the start of the run, if the thread was there by then.
static void begin_record(struct recorder *recorder) {
    const struct session *session = recorder->session;
    struct record *record = recorder->record;
    record->process = os_process_id();
    record->thread = os_thread_id();
    snprintf(record->program, sizeof record->program, "%s", os_program_name());
    os_thread_get_name(record->name, sizeof record->name);
    record->cpus = session->cpus;
    record->text_size = recorder->text_size = 2; // The module with no name and no path.
    for (unsigned kind = 0; kind < SITE_KINDS; kind++) {
        record->sites[kind].kind = kind;
        record->sites[kind].check = site_check(&record->sites[kind]);
    }
    record->site_count = recorder->site_count = SITE_KINDS;
    record->depth = recorder->depth = 1;
    int64_t now = record->last_seen = clock_ns(), starved = starving_begin(recorder, now);
    bool was_there = session->began_with_process && os_thread_is_first();
    record->frames[0].mark = was_there ? session->start : now;
    record->frames[0].starved = was_there ? starved : 0;
    fence_compiler();
    record->check = record_check(record);
}

// The command tells the user of threads that have a number and no record.
static struct recorder *create(const struct session *session) {
    struct recording *header = map_header(session->path);
    if (!header) return NULL;
    uint32_t number = add_relaxed(&header->records, 1), span_limit = session->span_limit;
    os_pages_unmap(header, sizeof *header);
    struct recorder *recorder = number < MAX_RECORDS ? os_pages_map(sizeof *recorder) : NULL;
    if (!recorder) return NULL;
    recorder->session = session;
    recorder->span_limit = span_limit;
    recorder->record = os_pages_map_file(
        session->path, RECORDING_MAGIC, record_offset(span_limit, number), record_size(span_limit));
    if (!recorder->record) {
        os_pages_unmap(recorder, sizeof *recorder);
        return NULL;
    }
    begin_record(recorder);
    return recorder;
}

static COLD struct recorder *join_session(const struct session *session) {
    int error = errno;
    recorder_drop();
    current.recorder = session ? create(session) : NULL;
    current.session = session;
    errno = error;
    return current.recorder;
}

struct recorder *recorder_current(void) {
    DROP_VECTOR_REGISTERS();
    __typeof__(current) *own = &current;
    DROP_VECTOR_REGISTERS("+r"(own));
    const struct session *session = load_acquire(&open_session);
    return likely(own->session == session) ? own->recorder : join_session(session);
}

void recorder_drop(void) {
    struct recorder *recorder = current.recorder;
    current.recorder = NULL;
    current.session = NULL;
    if (!recorder) return;
    os_pages_unmap(recorder->record, record_size(recorder->span_limit));
    os_pages_unmap(recorder, sizeof *recorder);
}

uint32_t record_text(struct recorder *recorder, const char *text, size_t length) {
    struct record *record = recorder->record;
    uint32_t at = recorder->text_size;
    if (length >= MAX_TEXT - 1 - at) return 0;
    memcpy(record->text + at, text, length);
    record->text_check = text_check(record->text_check, record->text + at, length + 1);
    record->text_size = recorder->text_size += length + 1;
    return at;
}

// A span is written when it ends, so those around the last one that fits have yet to come.
NOINLINE void append_span(struct recorder *recorder, struct span span) {
    struct record *record = recorder->record;
    if (unlikely(recorder->span_count >= recorder->span_limit)) {
        if (!record->cut_at) record->cut_at = record->last_seen;
        if (span.start >= record->cut_at ||
            recorder->span_count == recorder->span_limit + SPARE_SPANS)
            return;
    }
    record->spans[recorder->span_count] = span;
    record->span_count = ++recorder->span_count;
}
