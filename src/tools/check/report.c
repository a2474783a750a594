#include "tools/check/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/message.h"
#include "os/library.h"
#include "os/process.h"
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
    const char *words[] = {"heddle",
                           "locate",
                           module,
                           address,
                           site->kind == SITE_CALL ? "call" : "entry",
                           directives[site->construct],
                           NULL};
    return os_ask_command(words, answer, LABEL_SIZE - 1) > 0;
}

static void locate(const struct site *site, char *answer) {
    struct os_module module;
    char *path = os_module_at(site->code, &module) ? os_module_path(site->code) : NULL;
    if (!path) {
        snprintf(answer, LABEL_SIZE, site->code ? "~%p" : "~an unknown place", site->code);
        return;
    }
    char address[24];
    snprintf(address, sizeof address, "%#" PRIxPTR, (uintptr_t)site->code - module.bias);
    const char *slash = strrchr(path, '/');
    if (!ask_command(path, address, site, answer))
        snprintf(answer, LABEL_SIZE, "~%.100s+%s", slash ? slash + 1 : path, address);
    free(path);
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

__attribute__((format(printf, 2, 3))) static void append(char *text, const char *format, ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, MESSAGE_SIZE - length, format, arguments);
    va_end(arguments);
}

// Returns the label of the first place.
static const char *compose(char *text, const char *format, va_list arguments) {
    const char *first = NULL;
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            append(text, "%c", *at);
        } else if (*++at == 's') {
            append(text, "%s", va_arg(arguments, const char *));
        } else if (*at == 'u') {
            append(text, "%" PRIu64, va_arg(arguments, uint64_t));
        } else if (*at == 'T') {
            const struct site *site = va_arg(arguments, const struct site *);
            append(text, "thread %u", site->number);
            if (site->level > 1) append(text, " (level %u)", site->level);
        } else {
            const struct site *site = va_arg(arguments, const struct site *);
            const char *label = answer_for(site) + 1;
            append(text, "%s%s", site->kind == SITE_TAIL ? "the end of the construct at " : "",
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
    lock_acquire(&report_lock);
    va_list arguments;
    va_start(arguments, format);
    const char *label = compose(text, format, arguments);
    va_end(arguments);
    if (outcome == END_PROGRAM) fatal("%s", text);
    // The user has asked for these, so KMP_WARNINGS does not hide them.
    if (is_new(format, label)) inform("warning: %s", text);
    lock_release(&report_lock);
}
