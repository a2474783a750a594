// Warnings about bad values, and the reports that a user can ask for.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "given.h"

static bool is_one_line(const char *text) {
    const char *end = strchr(text, '\n');
    return end && !end[1];
}

static void check_is_default(const struct settings *values) {
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++)
        if (row->type)
            CHECK_TEXT(row->type->show(row, values, &(struct phrase){""}),
                       row->type->show(row, &default_settings, &(struct phrase){""}));
}

TEST(a_bad_value_gives_one_warning_and_changes_nothing) {
    static const char *const bad[] = {"OMP_NUM_THREADS=",
                                      "OMP_NUM_THREADS=0",
                                      "OMP_NUM_THREADS=32768",
                                      "OMP_NUM_THREADS=4,2,x",
                                      "OMP_NUM_THREADS=1.5",
                                      "OMP_NUM_THREADS=4294967298",
                                      "OMP_NUM_THREADS=\"3",
                                      "OMP_NUM_THREADS=1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1",
                                      "OMP_SCHEDULE=guided,-4",
                                      "OMP_SCHEDULE=guidedly",
                                      "OMP_SCHEDULE=monotonic",
                                      "OMP_STACKSIZE=8",
                                      "OMP_STACKSIZE=2T",
                                      "OMP_STACKSIZE=18014398509482000",
                                      "OMP_STACKSIZE=64X",
                                      "OMP_PROC_BIND=close,false",
                                      "OMP_THREAD_LIMIT=-3",
                                      "OMP_TARGET_OFFLOAD=true",
                                      "KMP_BLOCKTIME=2h",
                                      "KMP_LIBRARY=serial,x",
                                      "KMP_PLAIN_BARRIER_PATTERN=tree,x",
                                      "OMP_NUM_TEAMS_DEV_3=0"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        char name[64];
        snprintf(name, sizeof name, "%.*s=", (int)strcspn(bad[i], "="), bad[i]);
        CHECK_CONTAINS(WARNINGS(bad[i]), name);
        CHECK(is_one_line(WARNINGS(bad[i])));
        check_is_default(GIVEN(bad[i]));
    }
}

TEST(the_warning_names_the_value_the_place_and_what_is_accepted) {
    CHECK_TEXT(WARNINGS("OMP_WAIT_POLICY=Busy"), "heddle: warning: OMP_WAIT_POLICY=\"Busy\" is "
                                                 "ignored: expected active or passive\n");
    CHECK_CONTAINS(WARNINGS("OMP_NUM_THREADS=4, two"), "at character 4 (\"two\"), expected an");
    CHECK_CONTAINS(WARNINGS("OMP_NUM_THREADS=4,"), "at its end");
}

TEST(a_quoted_value_stays_text) {
    CHECK_CONTAINS(WARNINGS("OMP_DYNAMIC=%s%n\033[2J\nx"), "\"%s%n\\x1b[2J\\x0ax\"");
}

TEST(a_value_past_the_length_limit_is_refused_in_a_short_line) {
    static char entry[sizeof "OMP_PLACES=" + MAX_VALUE_LENGTH + 1] = "OMP_PLACES=";
    memset(entry + strlen(entry), '0', MAX_VALUE_LENGTH);
    CHECK_EQ(strlen(GIVEN(entry)->places), MAX_VALUE_LENGTH);
    entry[strlen(entry)] = '0';
    check_is_default(GIVEN(entry));
    CHECK_CONTAINS(WARNINGS(entry), "000...\" is ignored: expected at most 65536 bytes");
    CHECK(strlen(WARNINGS(entry)) < 200);
}

TEST(unused_and_unknown_settings_are_silent) {
    CHECK_TEXT(WARNINGS("KMP_DUPLICATE_LIB_OK=TRUE", "KMP_ATOMIC_MODE=", "OMP_OTHER=1"), "");
}

TEST(kmp_warnings_silences_the_other_warnings) {
    CHECK_TEXT(WARNINGS("OMP_DYNAMIC=?", "KMP_WARNINGS=off", "OMP_NUM_THREADS=?"), "");
}

SCENARIO(load_twice) {
    settings_load();
    settings_load();
}

TEST(loading_warns_once) {
    struct outcome outcome = RUN_SCENARIO(load_twice, "OMP_DYNAMIC=?");
    CHECK(outcome.status == 0 && is_one_line(outcome.output));
}

TEST(display_env_prints_the_standard_settings) {
    struct outcome outcome = RUN_SCENARIO(load_twice, "OMP_DISPLAY_ENV=true",
                                          "OMP_SCHEDULE=guided,4", "OMP_NUM_TEAMS_DEV_2=5");
    CHECK_CONTAINS(outcome.output, "OPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP='202111'\n");
    CHECK_CONTAINS(outcome.output, "  [host] OMP_SCHEDULE='GUIDED,4'\n");
    CHECK_CONTAINS(outcome.output, "  [2] OMP_NUM_TEAMS='5'\n");
    CHECK_CONTAINS(outcome.output, "OPENMP DISPLAY ENVIRONMENT END\n");
    CHECK(!strstr(outcome.output, "KMP_"));
}

TEST(verbose_display_adds_the_others) {
    struct outcome outcome = RUN_SCENARIO(load_twice, "OMP_DISPLAY_ENV=verbose", "KMP_BLOCKTIME=7");
    CHECK_CONTAINS(outcome.output, "KMP_BLOCKTIME='7MS'");
}

TEST(kmp_settings_lists_what_was_given) {
    struct outcome outcome = RUN_SCENARIO(load_twice, "KMP_SETTINGS=1", "KMP_ATOMIC_MODE=2");
    CHECK_CONTAINS(outcome.output, "KMP_ATOMIC_MODE=2 (no effect)");
    CHECK_CONTAINS(outcome.output, "Effective settings:");
}

SCENARIO(apply_over_the_environment) {
    settings_load();
    unsetenv("OMP_PLACES");
    settings_apply("OMP_NUM_THREADS=3| KMP_BLOCKTIME = 0 ||OMP_NUM_TEAMS=x|nonsense");
    CHECK(settings.num_threads[0] == 3 && settings.spin_ns == 0 && settings.num_teams == 6);
    CHECK_TEXT(settings.places, "cores");
}

TEST(applied_settings_override_the_environment_unless_they_are_bad) {
    struct outcome outcome = RUN_SCENARIO(apply_over_the_environment, "OMP_NUM_THREADS=9",
                                          "OMP_NUM_TEAMS=6", "OMP_PLACES=cores");
    CHECK_EQ(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "OMP_NUM_TEAMS=\"x\" is ignored");
    CHECK_CONTAINS(outcome.output, "\"nonsense\" is ignored");
}

PROCESS_TEST(a_cleared_environment_gives_the_defaults, "OMP_DYNAMIC=true") {
    clearenv();
    settings_load();
    check_is_default(&settings);
}
