// `heddle profile`: runs a program on Heddle, and then says where its time went.
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/launch.h"
#include "cli/profile/report.h"

enum { OPTION_HTML = 256, OPTION_SPANS, OPTION_FULL_NAMES, OPTION_PARENT };
enum { DEFAULT_SPANS = 65536, MAX_SPANS = 10000000 };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"html", required_argument, NULL, OPTION_HTML},
    {"spans", required_argument, NULL, OPTION_SPANS},
    {"full-names", no_argument, NULL, OPTION_FULL_NAMES},
    {"parent", no_argument, NULL, OPTION_PARENT},
    END_OF_OPTIONS,
};

struct output {
    void (*write)(FILE *out, const struct report *report);
    const char *path; // NULL if it is not wanted.
    FILE *file;
    struct stat status;
};

// A bad path is refused before the run, and an older file stays whole until the run has ended.
static void open_output(struct output *output) {
    if (!output->path) return;
    int file = open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || fstat(file, &output->status) || !(output->file = fdopen(file, "w")))
        fatal("cannot write '%s': %s", output->path, strerror(errno));
}

static bool finish_output(const struct output *output, const struct report *report) {
    if (!output->path) return true;
    bool written = !S_ISREG(output->status.st_mode) || ftruncate(fileno(output->file), 0) == 0;
    if (written) output->write(output->file, report);
    written = written && fflush(output->file) == 0 && !ferror(output->file);
    if (!written) inform("cannot write '%s': %s", output->path, strerror(errno));
    fclose(output->file);
    return written;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static uint32_t parse_spans(const char *text) {
    char *end;
    unsigned long count = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || count < 1 || count > MAX_SPANS)
        usage_error("--spans takes a whole number from 1 to %d, not '%s'", MAX_SPANS, text);
    return count;
}

// These are the statuses with which the launch itself gives up, and it has said why.
static bool never_started(const struct run *run) {
    return !run->thread_count && WIFEXITED(run->status) &&
           (WEXITSTATUS(run->status) == 126 || WEXITSTATUS(run->status) == 127);
}

static int profile_main(int argc, char **argv) {
    struct output trace = {.write = write_trace}, page = {.write = write_page};
    uint32_t spans = DEFAULT_SPANS;
    bool has_full_names = false, is_for_parent = false;
    for (int option; (option = next_option(argc, argv, "o:", options)) != -1;) {
        if (option == 'o') trace.path = optarg;
        if (option == OPTION_HTML) page.path = optarg;
        if (option == OPTION_SPANS) spans = parse_spans(optarg);
        if (option == OPTION_FULL_NAMES) has_full_names = true;
        if (option == OPTION_PARENT) is_for_parent = true;
    }
    if (optind == argc && !is_for_parent) usage_error("no program to run");
    if (optind < argc && is_for_parent) usage_error("--parent takes no program");
    open_output(&trace);
    open_output(&page);
    if (is_same_file(&trace.status, &page.status))
        usage_error("the trace and the page cannot both be '%s'", page.path);

    struct run run = {.argv = argv + optind, .span_limit = trace.path || page.path ? spans : 0};
    char *recording = recording_create(&run);
    if (is_for_parent) {
        run_beside_parent(&run, recording);
    } else {
        set_variable("HEDDLE_PROFILE", recording);
        run_program(&run);
    }
    recording_read(&run);
    char *parent[] = {run.thread_count ? (char *)run.threads[0].program : "the parent", NULL};
    if (is_for_parent) run.argv = parent;
    if (never_started(&run)) return run_pass_status_on(&run);

    struct report report = report_from(&run);
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ); // So that the reports of MPI ranks do not mingle.
    write_report(stderr, &report, has_full_names);
    fflush(stderr);
    bool has_trace = finish_output(&trace, &report), has_page = finish_output(&page, &report);
    int status = run_pass_status_on(&run);
    return status == EXIT_SUCCESS && !(has_trace && has_page) ? EXIT_FAILURE : status;
}

const struct command profile_command = {
    .name = "profile",
    .summary = "Run a program on Heddle, and say where its time went",
    .help = "usage: heddle profile [OPTION...] [--] PROGRAM [ARGUMENT...]\n\n"
            "Runs PROGRAM, and all that it starts, on Heddle. When it ends, prints to standard\n"
            "error the time and losses of each construct, and what to change. Build with -g for\n"
            "source lines. Arguments, signals and the exit status pass through.\n\n"
            "Options:\n"
            "  -o, --output FILE  write a Chrome trace, which Perfetto opens\n"
            "  --html FILE        write one page with the table and a timeline for each thread\n"
            "  --spans N          keep this many spans of each thread's timeline (65536)\n"
            "  --full-names       also list the whole name of each function in the table\n"
            "  --parent           run nothing, and profile a stretch of the calling process\n\n"
            "Examples:\n"
            "  heddle profile -- ./solver input.dat\n"
            "  heddle profile -o trace.json --html report.html -- python train.py\n"
            "  heddle run --virtual-gpu -- heddle profile -- ./saxpy\n",
    .main = profile_main,
};
