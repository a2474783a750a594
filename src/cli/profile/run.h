// One run of the program, and what its threads recorded.
#pragma once

#include "cli/profile/contention.h"
#include "cli/profile/source.h"
#include "tools/profile/record.h"

struct row;

struct thread_site {
    struct site site;
    struct source *source;
    struct source *callers[PROFILED_CALLERS]; // Of a region, the innermost first; then NULL.
    const char *item;                         // The array that it copied again; may be empty.
    // The report sets these.
    const char *caller; // Whose work the region does, if its own place does not say. Else NULL.
    struct row *row;    // NULL if nothing was counted here.
};

// A checked copy of a record, with no frame left open.
struct thread_log {
    int process, thread;
    const char *program, *name;
    unsigned cpus;
    struct thread_site *sites;
    size_t site_count;
    struct span *spans; // By their start, outer ones first.
    size_t span_count;
    int64_t cut_at; // 0 if the timeline is whole.
    int64_t parallel_begin, parallel_end, parallel_time;
    int64_t serial_seen, serial_starved;
};

// What the program has written over.
struct damage {
    bool in_header;
    size_t records, sites; // The records that are not whole, and the constructs that they lost.
};

struct run {
    char **argv;
    int process;
    int status; // As waitpid gives it.
    int64_t start, end;
    int recording; // A descriptor.
    uint32_t span_limit;
    struct thread_log *threads;
    size_t thread_count, unrecorded_threads;
    struct damage damage;
    struct contention contention;
};

// Makes an empty recording, and returns the path by which other processes reach it.
char *recording_create(struct run *run);

// Says whose record has that number. False if it has not been begun.
bool recording_find_thread(const struct run *run, uint32_t number, int *process, int *thread);
uint32_t recording_count_threads(const struct run *run);

// Narrows the run to the time between heddle_profile_start and heddle_profile_stop.
void recording_read_times(struct run *run);

// Fills `run->threads`.
void recording_read(struct run *run);

// Gives the workers' spans their ends, and leaves only spans that lie in the run, in order.
void spans_finish(struct run *run);

// Runs `run->argv` to its end, and passes on the signals that the command is sent meanwhile.
void run_program(struct run *run);

// Prints the path for the command's parent, and waits until that writes a line or lets go.
void run_beside_parent(struct run *run, const char *path);

// Ends the command by the signal that ended the program, or else returns its exit status.
int run_pass_status_on(const struct run *run);
