#include "config/assignment.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "config/text.h"
#include "os/process.h"

enum { MAX_NAME_LENGTH = 63 };

static bool starts_with(const char *text, const char *prefix) {
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool has_setting_prefix(const char *text) {
    return starts_with(text, "OMP_") || starts_with(text, "KMP_") || starts_with(text, "GOMP_") ||
           starts_with(text, "HEDDLE_") || starts_with(text, "LIBOMP_") ||
           starts_with(text, "INTEL_LIBITTNOTIFY64");
}

// Every standard setting takes the suffixes. On a device only those marked per device matter.
static bool read_suffix(const char *suffix, struct assignment *into) {
    into->scope = SCOPE_HOST;
    if (!*suffix) return true;
    if (!setting_is_standard(into->setting) && !(into->setting->flags & SETTING_PER_DEVICE))
        return false;
    into->scope = strcmp(suffix, "_ALL") == 0 ? SCOPE_ALL : SCOPE_ALL_DEVICES;
    if (into->scope == SCOPE_ALL || strcmp(suffix, "_DEV") == 0) return true;
    if (!starts_with(suffix, "_DEV_")) return false;
    into->scope = SCOPE_ONE_DEVICE;
    struct scanner scanner = {suffix + strlen("_DEV_")};
    return scan_integer(&scanner, 0, INT_MAX, &into->device) && scan_at_end(&scanner);
}

static bool identify(const char *name, struct assignment *into) {
    for (size_t row = 0; row < setting_count; row++) {
        into->setting = &setting_table[row];
        if (starts_with(name, into->setting->name) &&
            read_suffix(name + strlen(into->setting->name), into))
            return true;
    }
    return false;
}

// Some readers of env files pass on a comment that follows the value.
static void drop_comment(char *value) {
    for (char *at = value; (at = strchr(at, '#')); at++) {
        if (at == value || (at[-1] != ' ' && at[-1] != '\t')) continue;
        *at = '\0';
        return;
    }
}

static void clean_value(struct assignment *assignment) {
    char *value = assignment->value;
    if (!(assignment->setting->flags & SETTING_VERBATIM)) {
        if (!(assignment->setting->flags & SETTING_PATH)) drop_comment(value);
        text_trim(value);
        return;
    }
    size_t length = strlen(value);
    if (length && value[length - 1] == '\r') value[length - 1] = '\0';
}

static bool is_weaker(const struct assignment *a, const struct assignment *b) {
    return a->setting != b->setting ? a->setting < b->setting : a->scope < b->scope;
}

bool assignment_add(struct assignment **list, const char *text, size_t length) {
    const char *equals = memchr(text, '=', min_u64(length, MAX_NAME_LENGTH + 1));
    if (!equals) return false;
    char name[MAX_NAME_LENGTH + 1] = "";
    memcpy(name, text, (size_t)(equals - text));
    text_trim(name);
    struct assignment header = {0};
    if (!identify(name, &header)) return false;
    if (header.setting->flags & SETTING_PATH && os_is_privileged()) return true;

    size_t value_length = length - (size_t)(equals + 1 - text), name_size = strlen(name) + 1;
    header.too_long = value_length > MAX_VALUE_LENGTH;
    if (header.too_long) value_length = sizeof(struct excerpt);
    struct assignment *added = calloc(1, sizeof header + name_size + value_length + 1);
    if (!added) {
        warn_user("%s is ignored: out of memory", name);
        return true;
    }
    *added = header;
    memcpy(added->name, name, name_size);
    added->value = memcpy(added->name + name_size, equals + 1, value_length);
    clean_value(added);

    while (*list && !is_weaker(added, *list)) list = &(*list)->next;
    added->next = *list;
    *list = added;
    return true;
}

// Backwards, so that the first of two entries with one name wins, as it does for getenv.
void assignments_add_all(struct assignment **list, char *const environment[]) {
    size_t count = 0;
    while (environment && environment[count]) count++;
    while (count--)
        if (has_setting_prefix(environment[count]))
            assignment_add(list, environment[count], strlen(environment[count]));
}

static bool has_effect(const struct assignment *assignment) {
    const struct setting *setting = assignment->setting;
    bool unset = setting->flags & SETTING_TEXT && !*assignment->value && !assignment->too_long;
    return setting->type && !unset && !assignment->refused;
}

// Returns the wrong character, or NULL when the value is good.
static const char *read_value(const struct assignment *assignment, struct settings *into) {
    struct scanner scanner = {assignment->value};
    const struct setting *setting = assignment->setting;
    bool is_good = setting->type->read(setting, &scanner, into) && scan_at_end(&scanner);
    return is_good ? NULL : scanner.at;
}

static void check(struct assignment *assignment) {
    _Static_assert(MAX_VALUE_LENGTH == 65536, "the warning states this limit");
    struct settings trial = default_settings;
    const char *wrong = assignment->too_long ? assignment->value : read_value(assignment, &trial);
    if (wrong)
        warn_bad_setting(assignment->name, assignment->value, wrong,
                         assignment->too_long
                             ? "at most 65536 bytes"
                             : setting_accepts(assignment->setting, &(struct phrase){""}));
    assignment->refused = wrong != NULL;
    // KMP_WARNINGS is the table's first row, so it governs the warnings about all the others.
    if (!wrong && assignment->setting == &setting_table[0]) warnings_enable(trial.warnings);
}

void assignments_check(struct assignment *list) {
    for (; list; list = list->next) {
        if (!list->checked && has_effect(list)) check(list);
        list->checked = true;
    }
}

// A device has its own control variables, which a standard name without a suffix does not set.
// Every other setting without a suffix holds everywhere.
static bool applies_to(const struct assignment *assignment, int device) {
    if (!has_effect(assignment)) return false;
    if (device == THE_HOST || !(assignment->setting->flags & SETTING_PER_DEVICE))
        return assignment->scope <= SCOPE_HOST;
    if (assignment->scope == SCOPE_ONE_DEVICE) return device == assignment->device;
    return assignment->scope != SCOPE_HOST || !setting_is_standard(assignment->setting);
}

struct settings assignments_resolve(const struct assignment *list, int device) {
    struct settings result = default_settings;
    while (list) {
        // Only the strongest value of a setting is read: a weaker one must imply nothing.
        const struct assignment *strongest = NULL;
        for (const struct setting *setting = list->setting; list && list->setting == setting;
             list = list->next)
            if (applies_to(list, device)) strongest = list;
        if (strongest) read_value(strongest, &result);
    }
    return result;
}

void assignments_free(struct assignment **list) {
    while (*list) {
        struct assignment *first = *list;
        *list = first->next;
        free(first);
    }
}
