// A subcommand of `heddle`, and the handling of its options.
#pragma once

#include <getopt.h>

#include "base/message.h"

struct command {
    const char *name;
    const char *summary; // One line for `heddle --help`; NULL keeps the command out of it.
    const char *help;    // All of `heddle NAME --help`: usage, options and examples.
    // argv[0] is the subcommand's name. Returns the exit status.
    int (*main)(int argc, char **argv);
};

// The subcommands, in the order of `heddle --help`. X(id) stands for `id_command`.
// clang-format off
#define COMMANDS(X) \
    X(run) \
    X(cc) \
    X(cxx) \
    X(fc) \
    X(env) \
    X(topo) \
    X(profile) \
    X(enable) \
    X(disable) \
    X(locate) \
    X(variables) \
    /* end */
// clang-format on

#define DECLARE_COMMAND(id) extern const struct command id##_command;
COMMANDS(DECLARE_COMMAND)

// Every table of options ends with this.
#define END_OF_OPTIONS {"help", no_argument, NULL, 'h'}, {NULL, 0, NULL, 0}

// getopt_long for the running subcommand. It returns -1 at `--` or at the first operand, which is
// then argv[optind]. It answers --help, and refuses an unknown option or a missing value.
int next_option(int argc, char **argv, const char *short_options, const struct option *options);

// Says what is wrong with the command line, points to the help and exits with status 2.
_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE;

// asprintf that ends the command when memory runs out.
char *format_text(const char *format, ...) PRINTF_LIKE __attribute__((returns_nonnull));
