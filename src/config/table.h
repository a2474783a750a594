// The table of every setting, from which come parsing, the reports, `heddle env` and its page.
#pragma once

#include "config/scanner.h"
#include "config/settings.h"
#include "config/text.h"

struct setting;

// A kind of value.
struct value_type {
    // Takes a value and stores it, with all that it implies, in `into`. The caller checks that
    // nothing follows the value, and throws `into` away after a failure.
    bool (*read)(const struct setting *setting, struct scanner *scanner, struct settings *into);
    // The value in force, which may be put together in `room`.
    const char *(*show)(const struct setting *setting, const struct settings *from,
                        struct phrase *room);
    const char *accepted; // NULL when the row's keywords or range say it.
};

enum setting_group {
    GROUP_TEAMS,
    GROUP_WAITING,
    GROUP_PLACEMENT,
    GROUP_WORK,
    GROUP_MEMORY,
    GROUP_DEVICES,
    GROUP_TOOLS,
    GROUP_MESSAGES,
    GROUP_UNUSED, // Settings of other runtimes, which are accepted and have no effect.
    GROUP_COUNT,
};

enum setting_flag {
    SETTING_PER_DEVICE = 1 << 0,    // The suffixes _DEV and _DEV_<device> take effect.
    SETTING_TEXT = 1 << 1,          // Empty means unset.
    SETTING_VERBATIM = 1 << 2,      // Spaces and quotes are part of the value.
    SETTING_PATH = 1 << 3,          // It may hold '#', and a setuid program does not read it.
    SETTING_CAPPED = 1 << 4,        // A number above `max` means `max`.
    SETTING_SHOWS_DEFAULT = 1 << 5, // Unset text is displayed as `fallback`.
};

struct setting {
    const char *name;
    enum setting_group group;
    unsigned flags;
    const char *meaning;           // Sentences, in Markdown.
    const char *fallback;          // The default, in words.
    const struct value_type *type; // NULL when the core library does not read the setting.
    const char *accepted;          // Overrides the type's phrase.
    const struct keyword *keywords;
    unsigned offset; // Of the field in struct settings.
    int min, max;
};

// Rows are applied in order, so where two settings decide one thing, the later row wins.
extern const struct setting setting_table[];
extern const size_t setting_count;

// What holds when nothing is set.
extern const struct settings default_settings;

// What the setting accepts; it completes "expected ...".
const char *setting_accepts(const struct setting *setting, struct phrase *room);

// Whether the OpenMP specification defines it.
bool setting_is_standard(const struct setting *setting);
