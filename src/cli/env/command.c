// `heddle env`: shows what the runtime would make of the environment.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/env/reference.h"
#include "config/assignment.h"
#include "config/text.h"
#include "topo/request.h"

enum { NAME_WIDTH = 31, LONGEST_NAME = 64, MOST_TYPING_ERRORS = 2 };

// The characters that must be added, removed or replaced to turn `typed` into `name`, case aside.
static unsigned edit_distance(const char *typed, const char *name) {
    unsigned row[LONGEST_NAME + 1], length = (unsigned)strnlen(name, LONGEST_NAME);
    for (unsigned j = 0; j <= length; j++) row[j] = j;
    for (; *typed; typed++) {
        unsigned diagonal = row[0]++;
        for (unsigned j = 1; j <= length; j++) {
            unsigned replaced = diagonal + (text_upper(*typed) != name[j - 1]);
            diagonal = row[j];
            row[j] = (unsigned)min_u64(replaced, min_u64(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

// NULL when no name is near.
static const struct setting *nearest_setting(const char *typed) {
    const struct setting *nearest = NULL;
    unsigned least = MOST_TYPING_ERRORS + 1;
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        unsigned distance = edit_distance(typed, row->name);
        if (distance >= least) continue;
        nearest = row;
        least = distance;
    }
    return nearest;
}

// The value that the environment gives to the host, or NULL.
static const char *given_value(const struct setting *setting) {
    const char *value = NULL;
    for (const struct assignment *each = settings_given(); each; each = each->next)
        if (each->setting == setting && each->scope <= SCOPE_HOST && !each->refused)
            value = each->value;
    return value;
}

static void print_value(const struct setting *setting) {
    struct phrase room = {""}, default_room = {""};
    const char *given = given_value(setting), *value = given ? given : "", *usual = "";
    if (setting->type) {
        value = setting->type->show(setting, &settings, &room);
        usual = setting->type->show(setting, &default_settings, &default_room);
    }
    if (!*value)
        printf("(%s)\n", setting->fallback);
    else if (!given && strcmp(value, usual) == 0 && strcmp(value, setting->fallback) != 0)
        printf("%s (default: %s)\n", text_excerpt(value).text, setting->fallback);
    else
        puts(text_excerpt(value).text);
}

static const char *verdict(const struct assignment *assignment) {
    bool device_only = assignment->scope >= SCOPE_ALL_DEVICES;
    if (assignment->refused) return "  (refused)";
    if (assignment->setting->group == GROUP_UNUSED ||
        (device_only && !(assignment->setting->flags & SETTING_PER_DEVICE)))
        return "  (accepted without effect)";
    return "";
}

static bool is_given(const char *name) {
    for (const struct assignment *each = settings_given(); each; each = each->next)
        if (strcmp(each->name, name) == 0) return true;
    return false;
}

// Shows a variable that looks like a setting and is not one; returns whether it did.
static bool print_if_unknown(const char *entry) {
    char *name = format_text("%.*s", (int)min_u64(strcspn(entry, "="), LONGEST_NAME), entry);
    const struct setting *nearest = nearest_setting(name);
    bool unknown = !is_given(name) && (nearest || has_setting_prefix(name));
    if (unknown)
        printf("  %s  (not a setting%s%s)\n", text_excerpt(entry).text,
               nearest ? "; the nearest is " : "", nearest ? nearest->name : "");
    free(name);
    return unknown;
}

static void print_environment(void) {
    puts("In the environment");
    bool any = settings_given() != NULL;
    for (const struct assignment *each = settings_given(); each; each = each->next)
        printf("  %s=%s%s\n", each->name, text_excerpt(each->value).text, verdict(each));
    for (char **entry = environ; *entry; entry++) any |= print_if_unknown(*entry);
    if (!any) puts("  (no setting)");
}

static void print_group(enum setting_group group) {
    printf("\n%s\n", group_title(group));
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        if (row->group != group) continue;
        printf("  %-*s ", NAME_WIDTH, row->name);
        print_value(row);
    }
}

static void explain(const char *name) {
    const struct setting *setting = nearest_setting(name);
    if (!setting || strcasecmp(setting->name, name) != 0)
        usage_error("'%s' is not a setting%s%s", text_excerpt(name).text,
                    setting ? "; the nearest is " : "", setting ? setting->name : "");
    explain_setting(setting);
    if (setting->group == GROUP_UNUSED) return;
    fputs("  In force: ", stdout);
    print_value(setting);
}

static int env_main(int argc, char **argv) {
    static const struct option options[] = {{"markdown", no_argument, NULL, 'm'}, END_OF_OPTIONS};
    if (next_option(argc, argv, "", options) == 'm') {
        if (optind < argc) usage_error("--markdown takes nothing after it");
        print_markdown_reference();
        return EXIT_SUCCESS;
    }
    settings_load();
    // The placement settings have parsers of their own, which warn about what they refuse.
    struct request placement = request_read(&settings);
    request_free(&placement);
    if (optind == argc) {
        print_environment();
        for (enum setting_group group = 0; group < GROUP_UNUSED; group++) print_group(group);
    }
    for (int i = optind; i < argc; i++) explain(argv[i]);
    return EXIT_SUCCESS;
}

const struct command env_command = {
    .name = "env",
    .summary = "Show the settings that the environment gives",
    .help = "usage: heddle env [SETTING...]\n"
            "       heddle env --markdown\n\n"
            "Lists the OMP_*, KMP_*, GOMP_* and HEDDLE_* variables that are set, marks those that\n"
            "are refused, misspelt or without effect, and shows every value in force. With names,\n"
            "it explains those settings.\n\n"
            "Options:\n"
            "  --markdown  print the reference tables of all settings\n\n"
            "Examples:\n"
            "  heddle env\n"
            "  OMP_SCHEDULE=guided,4 heddle env OMP_SCHEDULE\n",
    .main = env_main,
};
