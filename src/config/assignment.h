// The "NAME=value" pairs that the user gave, and the settings that follow from them.
#pragma once

#include "config/table.h"

// The suffix of a name. Where two apply, the later one here wins.
enum scope {
    SCOPE_ALL,         // _ALL
    SCOPE_HOST,        // No suffix.
    SCOPE_ALL_DEVICES, // _DEV
    SCOPE_ONE_DEVICE,  // _DEV_<device>
};

enum { THE_HOST = -1 };

// A list of these is kept in order of precedence, weakest first.
struct assignment {
    struct assignment *next;
    const struct setting *setting;
    enum scope scope;
    int device;
    bool checked, refused;
    bool too_long; // `value` is then only its start.
    char *value;   // Trimmed, and stored after the name.
    char name[];
};

// Whether the text starts like the name of a setting, known or not.
bool has_setting_prefix(const char *text);

// Adds the `length` bytes of "NAME=value" at `text`; false when NAME is not a setting.
bool assignment_add(struct assignment **list, const char *text, size_t length);

// Adds the settings in `environment`, which has the form of `environ`.
void assignments_add_all(struct assignment **list, char *const environment[]);

// Marks each bad value as refused, with one warning in the life of the list.
void assignments_check(struct assignment *list);

// The settings of a device, or of THE_HOST. Their text points into the list.
struct settings assignments_resolve(const struct assignment *list, int device);

void assignments_free(struct assignment **list);

// The process's own list, which settings_load makes.
const struct assignment *settings_given(void);
