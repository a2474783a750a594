// The process's settings: reading them, changing them and reporting them.
#include "config/settings.h"

#include <stdio.h>
#include <string.h>

#include "base/cancellation.h"
#include "base/message.h"
#include "config/assignment.h"
#include "config/text.h"
#include "os/mutex.h"
#include "os/process.h"

struct settings settings;

static struct assignment *given; // Never freed: `settings` points into it.

static void print_value(const char *label, const struct setting *setting,
                        const struct settings *from) {
    struct phrase room = {""}, upper = {""};
    const char *value = setting->type->show(setting, from, &room);
    if (!(setting->flags & SETTING_TEXT)) {
        // The specification's reports, which scripts search, spell values in capitals.
        for (size_t i = 0; value[i]; i++) upper.text[i] = text_upper(value[i]);
        value = upper.text;
    }
    fprintf(stderr, "  %s%s='%s'\n", label, setting->name, value);
}

static void print_device_values(const struct setting *setting) {
    for (const struct assignment *each = given; each; each = each->next) {
        if (each->setting != setting || each->scope == SCOPE_HOST || each->refused) continue;
        char label[32] = "[device] ";
        if (each->scope == SCOPE_ALL) strcpy(label, "[all] ");
        if (each->scope == SCOPE_ONE_DEVICE) snprintf(label, sizeof label, "[%d] ", each->device);
        struct assignment alone = *each;
        alone.next = NULL;
        alone.scope = SCOPE_HOST;
        struct settings values = assignments_resolve(&alone, THE_HOST);
        print_value(label, setting, &values);
    }
}

static void print_values(const char *label, bool standard) {
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        if (!row->type || setting_is_standard(row) != standard) continue;
        print_value(label, row, &settings);
        print_device_values(row);
    }
}

static void print_environment(bool verbose) {
    HOLD_CANCELLATION();
    flockfile(stderr);
    fputs("\nOPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP='202111'\n", stderr);
    print_values("[host] ", true);
    if (verbose) {
        fputs("  HEDDLE_VERSION='" HEDDLE_VERSION "'\n", stderr);
        print_values("[host] ", false);
    }
    fputs("OPENMP DISPLAY ENVIRONMENT END\n", stderr);
    funlockfile(stderr);
}

static void print_given_and_effective(void) {
    HOLD_CANCELLATION();
    flockfile(stderr);
    fputs("\nUser settings:\n\n", stderr);
    for (const struct assignment *each = given; each; each = each->next) {
        const char *note = each->setting->group == GROUP_UNUSED ? " (no effect)" : "";
        fprintf(stderr, "  %s=%s%s\n", each->name, text_excerpt(each->value).text,
                each->refused ? " (refused)" : note);
    }
    fputs("\nEffective settings:\n\n", stderr);
    print_values("", true);
    print_values("", false);
    funlockfile(stderr);
}

// Brings `settings` up to date with `given`, and prints the reports that are newly asked for.
static void update(void) {
    struct settings before = settings;
    assignments_check(given);
    settings = assignments_resolve(given, THE_HOST);
    if (settings.display_version && !before.display_version) inform("version " HEDDLE_VERSION);
    if (settings.display_settings && !before.display_settings) print_given_and_effective();
    if (settings.display_env > before.display_env)
        print_environment(settings.display_env == DISPLAY_VERBOSE);
}

static uint64_t loaded_digest; // Of the environment that `given` came from.

static uint64_t digest_of_environment(void) {
    uint64_t digest = 0;
    for (char **entry = os_environment(); entry && *entry; entry++)
        for (const char *at = *entry; has_setting_prefix(*entry) && *at; at++)
            digest = (digest ^ (uint8_t)*at) * 0x100000001b3;
    return digest;
}

static void load(void) {
    loaded_digest = digest_of_environment();
    assignments_add_all(&given, os_environment());
    update();
}

void settings_load(void) {
    static struct os_once once;
    os_once(&once, load);
}

void settings_reload(void) {
    settings_load();
    if (digest_of_environment() == loaded_digest) return;
    given = NULL;
    load();
}

void settings_apply(const char *assignments) {
    settings_load();
    for (struct scanner rest = {assignments ? assignments : ""}; !scan_at_end(&rest);) {
        size_t length = strcspn(rest.at, "|");
        if (length && !assignment_add(&given, rest.at, length))
            warn_user("\"%.*s\" is ignored: expected the name of a setting, '=' and a value",
                      (int)min_u64(length, sizeof(struct excerpt)), text_excerpt(rest.at).text);
        rest.at += length;
        scan_char(&rest, '|');
    }
    update();
}

struct settings settings_of_device(int device) {
    return assignments_resolve(settings_given(), device);
}

void settings_display(bool verbose) {
    settings_load();
    print_environment(verbose);
}

const struct assignment *settings_given(void) {
    settings_load();
    return given;
}
