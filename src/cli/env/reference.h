// Describes the settings, from their table, on standard output.
#pragma once

#include "config/table.h"

const char *group_title(enum setting_group group);

// One setting, for a terminal.
void explain_setting(const struct setting *setting);

// Every setting, as the tables of docs/settings.md.
void print_markdown_reference(void);
