// The `heddle` command: finds the subcommand, and handles what all subcommands share.
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "cli/command.h"

enum { STATUS_USAGE = 2 };

#define COMMAND_ADDRESS(id) &id##_command,
static const struct command *const commands[] = {COMMANDS(COMMAND_ADDRESS)};

static const struct command *running; // NULL until the subcommand is known.

// Output that could not be written, to a full disk for one, is a failure.
static _Noreturn void finish(int status) {
    if (fflush(stdout) || ferror(stdout)) fatal("cannot write the output: %s", strerror(errno));
    exit(status);
}

static _Noreturn void show_and_finish(const char *text) {
    fputs(text, stdout);
    finish(EXIT_SUCCESS);
}

static void show_overview(FILE *out) {
    fputs("usage: heddle COMMAND [ARGUMENT...]\n"
          "       heddle --help | --version\n\n"
          "Heddle is an OpenMP runtime for programs built by GCC, clang, gfortran or flang.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i]->summary)
            fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  heddle run -- ./solver input.dat\n"
          "  heddle cc -O2 solver.c -o solver\n\n"
          "'heddle COMMAND --help' describes a command.\n",
          out);
}

static const struct command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i]->name, name) == 0) return commands[i];
    usage_error("unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

_Noreturn void usage_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("heddle: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, " (see 'heddle %s%s--help')\n", running ? running->name : "",
            running ? " " : "");
    exit(STATUS_USAGE);
}

char *format_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0) fatal("out of memory");
    va_end(arguments);
    return text;
}

int next_option(int argc, char **argv, const char *short_options, const struct option *options) {
    char *letters = format_text("+:h%s", short_options);
    const char *word = argv[optind];
    int option = getopt_long(argc, argv, letters, options, NULL);
    free(letters);
    if (option == 'h') show_and_finish(running->help);
    if (option == ':') usage_error("the option '%s' needs a value", word);
    if (option == '?') usage_error("unknown option '%s'", word);
    return option;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        show_overview(stderr);
        return STATUS_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) show_and_finish("heddle " HEDDLE_VERSION "\n");
    if (asks_for_help(argv[1]) || strcmp(argv[1], "help") == 0) {
        if (argc > 2) show_and_finish(find_command(argv[2])->help);
        show_overview(stdout);
        finish(EXIT_SUCCESS);
    }
    running = find_command(argv[1]);
    if (argc > 2 && asks_for_help(argv[2])) show_and_finish(running->help);
    finish(running->main(argc - 1, argv + 1));
}
