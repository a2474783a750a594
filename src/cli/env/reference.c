#include "cli/env/reference.h"

#include <stdio.h>
#include <string.h>

const char *group_title(enum setting_group group) {
    static const char *const titles[GROUP_COUNT] = {
        [GROUP_TEAMS] = "Teams",
        [GROUP_WAITING] = "Waiting and barriers",
        [GROUP_PLACEMENT] = "Placement",
        [GROUP_WORK] = "Loops, tasks and reductions",
        [GROUP_MEMORY] = "Memory",
        [GROUP_DEVICES] = "Devices",
        [GROUP_TOOLS] = "Tools",
        [GROUP_MESSAGES] = "Messages",
        [GROUP_UNUSED] = "Accepted without effect",
    };
    return titles[group];
}

static const char *device_note(const struct setting *setting) {
    return setting->flags & SETTING_PER_DEVICE ? " Can be set for each device." : "";
}

void explain_setting(const struct setting *setting) {
    printf("%s\n  %s%s%s\n", setting->name,
           setting->group == GROUP_UNUSED ? "Accepted without effect. " : "", setting->meaning,
           device_note(setting));
    if (setting->group == GROUP_UNUSED) return;
    printf("  Accepts:  %s\n  Default:  %s\n", setting_accepts(setting, &(struct phrase){""}),
           setting->fallback);
}

static void print_group(enum setting_group group) {
    puts("| Setting | Accepts | Default | Meaning |\n|---|---|---|---|");
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++)
        if (row->group == group)
            printf("| `%s` | %s | %s | %s%s |\n", row->name,
                   setting_accepts(row, &(struct phrase){""}), row->fallback, row->meaning,
                   device_note(row));
}

// Neighbours that have one reason share a line.
static void print_unused(void) {
    puts("| Settings | Reason |\n|---|---|");
    const char *separator = "| ";
    const struct setting *end = setting_table + setting_count;
    for (const struct setting *row = setting_table; row < end; row++) {
        if (row->group != GROUP_UNUSED) continue;
        printf("%s`%s`", separator, row->name);
        bool ends_line = row + 1 == end || strcmp(row[1].meaning, row->meaning) != 0;
        if (ends_line) printf(" | %s |\n", row->meaning);
        separator = ends_line ? "| " : ", ";
    }
}

void print_markdown_reference(void) {
    for (enum setting_group group = 0; group < GROUP_COUNT; group++) {
        printf("\n## %s\n\n", group_title(group));
        if (group == GROUP_UNUSED)
            print_unused();
        else
            print_group(group);
    }
}
