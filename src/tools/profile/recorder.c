// Gives each thread its record. Nothing here takes the loader's lock: a region may run in a
// library's constructor, whose thread holds it.
#include "tools/profile/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/message.h"
#include "topo/placement.h"

// Set during start-up. No descriptor is kept, since programs close and count theirs.
static const char *recording_path;
static struct recording *recording;
static uint32_t span_limit, cpus;

static struct recorder *const REFUSED = MAP_FAILED;
static _Thread_local struct recorder *current;

// NULL unless the file is a recording. It may not be one if the command has ended.
static void *map_part(uint64_t offset, size_t size) {
    int file = open(recording_path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (file < 0) return NULL;
    uint64_t magic = 0;
    void *part = MAP_FAILED;
    errno = EINVAL;
    if (pread(file, &magic, sizeof magic, 0) > 0 && magic == RECORDING_MAGIC)
        part = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    close(file);
    if (part == MAP_FAILED) return NULL;
    madvise(part, size, MADV_DONTDUMP); // A core dump would fill every page.
    return part;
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
    record->process = getpid();
    snprintf(record->program, sizeof record->program, "%s", program_invocation_short_name);
    pthread_getname_np(pthread_self(), record->name, sizeof record->name);
    record->cpus = cpus;
    record->text_size = 2; // The module with no name and no path.
    for (unsigned kind = 0; kind < SITE_KINDS; kind++) record->sites[kind].kind = kind;
    record->site_count = SITE_KINDS;
    record->last_seen = clock_ns();
    record->thread = gettid();
}

// The command tells the user of threads that have a number and no record.
static struct recorder *create(void) {
    uint32_t number = add_relaxed(&recording->records, 1);
    if (number >= MAX_RECORDS) return REFUSED;
    struct recorder *recorder =
        mmap(NULL, sizeof *recorder, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (recorder == MAP_FAILED) return REFUSED;
    recorder->span_limit = span_limit;
    recorder->record = map_part(record_offset(span_limit, number), record_size(span_limit));
    if (!recorder->record) {
        munmap(recorder, sizeof *recorder);
        return REFUSED;
    }
    begin_record(recorder->record);
    return recorder;
}

static COLD struct recorder *create_quietly(void) {
    int error = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    current = create();
    pthread_setcancelstate(cancel_state, NULL);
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
        munmap(current->record, record_size(span_limit));
        munmap(current, sizeof *current);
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
