#include "tools/check/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/message.h"
#include "sync/lock.h"

enum { LABEL_SIZE = 160, MESSAGE_SIZE = 1024, MOST_WARNINGS = 100 };

struct place {
    const void *code;
    struct place *next;
    char answer[LABEL_SIZE]; // The label, after '=' if it is certainly the directive's line.
};

// It guards all of these. A thread that ends the program keeps it, so that no other one speaks.
static struct lock report_lock;
static struct place *places;
static struct warning {
    const char *format, *label;
} warnings[MOST_WARNINGS];
static unsigned warning_count;

void report_forked(void) { store_relaxed(&report_lock.word, 0); }

// The library reads no debugging information itself: `heddle locate`, of the same tree, does.
static bool ask_command(const char *module, const char *address, const struct site *site,
                        char *answer) {
    static const char directives[CONSTRUCT_ORDERED + 1][9] = {[CONSTRUCT_LOOP] = "for",
                                                              [CONSTRUCT_SECTIONS] = "sections",
                                                              [CONSTRUCT_SINGLE] = "single",
                                                              [CONSTRUCT_CRITICAL] = "critical",
                                                              [CONSTRUCT_ORDERED] = "ordered"};
    Dl_info library;
    char command[PATH_MAX];
    int ends[2];
    if (!dladdr(&places, &library) || pipe2(ends, O_CLOEXEC)) return false;
    snprintf(command, sizeof command, "%.*s../../bin/heddle",
             (int)(basename(library.dli_fname) - library.dli_fname), library.dli_fname);
    const char *words[] = {"heddle",
                           "locate",
                           module,
                           address,
                           site->kind == SITE_CALL ? "call" : "entry",
                           directives[site->construct],
                           NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    int error = posix_spawn(&child, command, &actions, NULL, (char **)words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    ssize_t length = error ? 0 : TEMP_FAILURE_RETRY(read(ends[0], answer, LABEL_SIZE - 1));
    close(ends[0]);
    if (!error) TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return length > 0;
}

static void locate(const struct site *site, char *answer) {
    Dl_info symbol;
    struct link_map *module;
    if (!dladdr1(site->code, &symbol, (void **)&module, RTLD_DL_LINKMAP)) {
        snprintf(answer, LABEL_SIZE, site->code ? "~%p" : "~an unknown place", site->code);
        return;
    }
    char program[PATH_MAX] = "";
    const char *path = module->l_name;
    if (!*path) path = realpath("/proc/self/exe", program) ? program : symbol.dli_fname;
    char address[24];
    snprintf(address, sizeof address, "%#" PRIxPTR, (uintptr_t)site->code - module->l_addr);
    if (!ask_command(path, address, site, answer))
        snprintf(answer, LABEL_SIZE, "~%.100s+%s", basename(path), address);
}

static const char *answer_for(const struct site *site) {
    for (struct place *place = places; place; place = place->next)
        if (place->code == site->code) return place->answer;
    int saved_errno = errno;
    struct place *place = allocate_zeroed(1, sizeof *place, "a report");
    place->code = site->code;
    place->next = places;
    locate(site, place->answer);
    places = place;
    errno = saved_errno;
    return place->answer;
}

bool sites_differ(const struct site *one, const struct site *other, bool certainly) {
    if (one->code == other->code) return false;
    lock_acquire(&report_lock);
    const char *first = answer_for(one), *second = answer_for(other);
    lock_release(&report_lock);
    return (!certainly || (*first == '=' && *second == '=')) && strcmp(first, second) != 0;
}

// Returns the label of the first place.
static const char *compose(FILE *out, const char *format, va_list arguments) {
    const char *first = NULL;
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            fputc(*at, out);
        } else if (*++at == 's') {
            fputs(va_arg(arguments, const char *), out);
        } else if (*at == 'u') {
            fprintf(out, "%" PRIu64, va_arg(arguments, uint64_t));
        } else if (*at == 'T') {
            const struct site *site = va_arg(arguments, const struct site *);
            fprintf(out, site->level > 1 ? "thread %u (level %u)" : "thread %u", site->number,
                    site->level);
        } else {
            const struct site *site = va_arg(arguments, const struct site *);
            const char *label = answer_for(site) + 1;
            fprintf(out, "%s%s", site->kind == SITE_TAIL ? "the end of the construct at " : "",
                    label);
            if (!first) first = label;
        }
    }
    return first;
}

static bool is_new(const char *format, const char *label) {
    for (unsigned i = 0; i < warning_count; i++)
        if (warnings[i].format == format && strcmp(warnings[i].label, label) == 0) return false;
    if (warning_count == MOST_WARNINGS) return false;
    warnings[warning_count++] = (struct warning){format, label};
    return true;
}

void misuse(enum outcome outcome, const char *format, ...) {
    char text[MESSAGE_SIZE] = "";
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    if (!out) fatal("out of memory for a report");
    lock_acquire(&report_lock);
    va_list arguments;
    va_start(arguments, format);
    const char *label = compose(out, format, arguments);
    va_end(arguments);
    fclose(out);
    if (outcome == END_PROGRAM) fatal("%s", text);
    // The user has asked for these, so KMP_WARNINGS does not hide them.
    if (is_new(format, label)) inform("warning: %s", text);
    lock_release(&report_lock);
}
