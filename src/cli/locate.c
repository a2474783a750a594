// `heddle locate`: the checker in the runtime asks it where an address lies in a program's source.
//
// GCC gives most of its calls into the runtime no line, so they seem to belong to the statement
// before. Where the source can be read, the directive is looked for between that statement and the
// ones that follow the call.
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/profile/source.h"

enum { LOOK_AHEAD = 96 }; // In bytes of code.

struct line {
    const char *file; // NULL if unknown.
    long number;
};

static struct line line_of(struct source *source) {
    source_resolve(source);
    const char *colon = strrchr(source->identity, ':');
    char *end = NULL;
    long number = colon ? strtol(colon + 1, &end, 10) : 0;
    if (!number || *end) return (struct line){0};
    return (struct line){format_text("%.*s", (int)(colon - source->identity), source->identity),
                         number};
}

// The line of the only such directive from `first` to `last`; 0 for none, and -1 for several.
static long only_directive(FILE *file, const regex_t *directive, long first, long last) {
    char *text = NULL;
    size_t capacity = 0;
    long found = 0;
    if (fseek(file, 0, SEEK_SET)) return 0;
    for (long number = 1; number <= last && getline(&text, &capacity, file) >= 0; number++)
        if (number >= first && regexec(directive, text, 0, NULL, 0) == 0)
            found = found ? -1 : number;
    free(text);
    return found;
}

static long search(FILE *file, const regex_t *directive, const struct source *source,
                   struct line line, bool is_loop) {
    // A loop's call may have the line of the loop itself.
    long found = only_directive(file, directive, line.number - is_loop, line.number);
    for (unsigned ahead = 1; !found && !source->is_entry && ahead <= LOOK_AHEAD; ahead++) {
        struct line later = line_of(source_at(source->module, source->address + ahead, false));
        if (later.number > line.number && strcmp(later.file, line.file) == 0)
            found = only_directive(file, directive, line.number, later.number);
    }
    return found;
}

// Positive if it is found.
static long find_directive(struct source *source, struct line line, const char *name) {
    bool is_loop = strcmp(name, "for") == 0;
    char *pattern = format_text("^\\s*(#\\s*pragma\\s+|[!c*]\\$)omp\\s+(parallel\\s+)?(%s)\\b",
                                is_loop ? "for|do" : name);
    regex_t directive;
    if (regcomp(&directive, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB))
        usage_error("'%s' is not a directive", name);
    FILE *file = fopen(line.file, "r");
    if (!file) return 0;
    long found = search(file, &directive, source, line, is_loop);
    fclose(file);
    return found;
}

static int locate_main(int argc, char **argv) {
    if (argc != 5) usage_error("locate takes four arguments");
    bool is_entry = strcmp(argv[3], "entry") == 0;
    struct source *source = source_at(argv[1], strtoull(argv[2], NULL, 16), is_entry);
    struct line line = line_of(source);
    long directive = line.file && *argv[4] ? find_directive(source, line, argv[4]) : 0;
    if (directive > 0) {
        printf("=%s:%ld", printable(basename(line.file)), directive);
    } else if (!source->line && *source_name(source)->function) {
        printf("~%s+0x%" PRIx64, source->name.function, source->offset);
    } else {
        printf("~%s", source_label(source));
    }
    return EXIT_SUCCESS;
}

const struct command locate_command = {
    .name = "locate",
    .help =
        "usage: heddle locate FILE ADDRESS call|entry DIRECTIVE\n\n"
        "For the reports of 'heddle run --check': prints where in the source a return address\n"
        "or a function's entry lies, after '=' if DIRECTIVE stands on that line, or else '~'.\n",
    .main = locate_main,
};
