// One run of the program, and what its threads recorded.
#pragma once

#include "cli/profile/source.h"
#include "tools/profile/record.h"

struct row;

struct thread_site {
    struct site site;
    struct source *source;
    const char *item; // The array that it copied again; may be empty.
    struct row *row;  // Set by the report. NULL if nothing was counted here.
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
};

struct run {
    char **argv;
    int process;
    int status; // As waitpid gives it.
    int64_t start, end;
    uint32_t span_limit;
    struct thread_log *threads;
    size_t thread_count, unrecorded_threads;
};

// Makes an empty recording, names it in the environment, and returns its descriptor.
int recording_create(uint32_t span_limit);

// Runs `run->argv` to its end, and passes on the signals that the command is sent meanwhile.
void run_program(struct run *run);

// Fills `run->threads`.
void recording_read(struct run *run, int recording);

// Ends the command by the signal that ended the program, or else returns its exit status.
int run_pass_status_on(const struct run *run);
