// Gives each thread its record. Nothing here takes the loader's lock: a region may run in a
// library's constructor, whose thread holds it.
#include "tools/profile/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/cpu.h"
#include "base/message.h"
#include "os/memory.h"
#include "os/process.h"
#include "os/threads.h"
#include "topo/placement.h"

// Set during start-up. No descriptor is kept, since programs close and count theirs.
static const char *recording_path;
static struct recording *recording;
static uint32_t span_limit, cpus;

static struct recorder *const REFUSED = (void *)-1;
static _Thread_local struct recorder *current;

// NULL unless the file is a recording. It may not be one if the command has ended.
static void *map_part(uint64_t offset, size_t size) {
    return os_pages_map_file(recording_path, RECORDING_MAGIC, offset, size);
}

bool recorder_start(const char *path) {
    recording_path = path;
    recording = map_part(0, sizeof *recording);
    if (!recording) {
        warn_user("this process is not profiled: HEDDLE_PROFILE=%s is not a recording of a "
                  "running `heddle profile` (%s)",
                  path, strerror(errno));
        return false;
    }
    span_limit = recording->span_limit;
    cpus = placement_default_team_size();
    return true;
}

static void begin_record(struct record *record) {
    record->process = os_process_id();
    snprintf(record->program, sizeof record->program, "%s", os_program_name());
    os_thread_get_name(record->name, sizeof record->name);
    record->cpus = cpus;
    record->text_size = 2; // The module with no name and no path.
    for (unsigned kind = 0; kind < SITE_KINDS; kind++) record->sites[kind].kind = kind;
    record->site_count = SITE_KINDS;
    record->last_seen = clock_ns();
    record->thread = os_thread_id();
}

// The command tells the user of threads that have a number and no record.
static struct recorder *create(void) {
    uint32_t number = add_relaxed(&recording->records, 1);
    if (number >= MAX_RECORDS) return REFUSED;
    struct recorder *recorder = os_pages_map(sizeof *recorder);
    if (!recorder) return REFUSED;
    recorder->span_limit = span_limit;
    recorder->record = map_part(record_offset(span_limit, number), record_size(span_limit));
    if (!recorder->record) {
        os_pages_unmap(recorder, sizeof *recorder);
        return REFUSED;
    }
    begin_record(recorder->record);
    return recorder;
}

static COLD struct recorder *create_quietly(void) {
    int error = errno;
    current = create();
    errno = error;
    return current;
}

struct recorder *recorder_current(void) {
    DROP_VECTOR_REGISTERS();
    struct recorder *recorder = current;
    DROP_VECTOR_REGISTERS("+r"(recorder));
    if (unlikely(!recorder)) recorder = create_quietly();
    return recorder == REFUSED ? NULL : recorder;
}

void recorder_drop(void) {
    if (current && current != REFUSED) {
        os_pages_unmap(current->record, record_size(span_limit));
        os_pages_unmap(current, sizeof *current);
    }
    current = NULL;
}

uint32_t record_text(struct record *record, const char *text, size_t length) {
    uint32_t at = record->text_size;
    if (length >= MAX_TEXT - at) return 0;
    memcpy(record->text + at, text, length);
    record->text_size += length + 1;
    return at;
}

// A span is written when it ends, so those around the last one that fits have yet to come.
NOINLINE void append_span(const struct recorder *recorder, struct span span) {
    struct record *record = recorder->record;
    if (unlikely(record->span_count >= span_limit)) {
        if (!record->cut_at) record->cut_at = span.end;
        if (span.start >= record->cut_at || record->span_count == span_limit + SPARE_SPANS) return;
    }
    record->spans[record->span_count] = span;
    record->span_count++;
}
