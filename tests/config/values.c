// What each setting means, and which of two wins.
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "check.h"
#include "given.h"

TEST(nothing_set_gives_the_defaults) {
    const struct settings *values = GIVEN("PATH=/bin", "OMPI_COMM_WORLD_RANK=1", "OMP_");
    CHECK_EQ(values->num_threads_levels, 0);
    CHECK_EQ(values->bind[0], BIND_FALSE);
    CHECK(!values->bind_refused && values->tool && !values->affinity_format);
    CHECK_EQ(values->max_active_levels, 1);
    CHECK_EQ(values->spin_ns, SPIN_ADAPTIVE);
    CHECK_EQ(values->target_offload, OFFLOAD_DEFAULT);
}

TEST(values_are_read_as_env_files_leave_them) {
    static const char *const spellings[] = {"OMP_SCHEDULE=guided,7",
                                            "OMP_SCHEDULE= GuIdEd , 7\t",
                                            "OMP_SCHEDULE=guided,7\r",
                                            "OMP_SCHEDULE='guided,7'  # tuned",
                                            "OMP_SCHEDULE=\"guided,7\"\r\n",
                                            "OMP_SCHEDULE=' guided,+07 ' ",
                                            "OMP_SCHEDULE = guided,7",
                                            "OMP_SCHEDULE=guided,\u00a07\u00a0",
                                            "OMP_SCHEDULE=nonmonotonic : guided,7"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        CHECK_TEXT(WARNINGS(spellings[i]), "");
        CHECK_EQ(GIVEN(spellings[i])->schedule, SCHEDULE_GUIDED);
        CHECK_EQ(GIVEN(spellings[i])->schedule_chunk, 7);
    }
    CHECK(GIVEN("OMP_SCHEDULE=Monotonic:dynamic")->schedule_monotonic);
}

TEST(switches_have_many_spellings) {
    CHECK(GIVEN("OMP_DYNAMIC=1")->dynamic);
    CHECK(GIVEN("OMP_DYNAMIC=.TRUE.")->dynamic);
    CHECK(GIVEN("OMP_CANCELLATION=On")->cancellation);
    CHECK(!GIVEN("OMP_TOOL=disabled")->tool);
    CHECK(GIVEN("KMP_CONSISTENCY_CHECK=all")->check_constructs);
    CHECK_EQ(GIVEN("OMP_DISPLAY_ENV=1")->display_env, DISPLAY_STANDARD);
}

TEST(lists_turn_nesting_on_unless_a_setting_says_otherwise) {
    const struct settings *values = GIVEN("OMP_NUM_THREADS=5,3");
    CHECK(values->num_threads_levels == 2 && values->num_threads[1] == 3);
    CHECK_EQ(values->max_active_levels, MAX_ACTIVE_LEVELS);
    CHECK_EQ(GIVEN("OMP_PROC_BIND=spread,close")->max_active_levels, MAX_ACTIVE_LEVELS);
    CHECK_EQ(GIVEN("OMP_NESTED=false", "OMP_NUM_THREADS=5,3")->max_active_levels, 1);
    CHECK_EQ(GIVEN("OMP_MAX_ACTIVE_LEVELS=2", "OMP_NESTED=true")->max_active_levels, 2);
}

TEST(huge_limits_mean_the_largest) {
    CHECK_EQ(GIVEN("OMP_MAX_ACTIVE_LEVELS=2147483647")->max_active_levels, MAX_ACTIVE_LEVELS);
    CHECK_EQ(GIVEN("OMP_THREAD_LIMIT=99999999999999999999999")->thread_limit, INT_MAX);
}

TEST(placement_settings_turn_binding_on) {
    CHECK_EQ(GIVEN("OMP_PLACES=cores")->bind[0], BIND_TRUE);
    CHECK_EQ(GIVEN("GOMP_CPU_AFFINITY=0-3")->bind[0], BIND_TRUE);
    CHECK_EQ(GIVEN("KMP_AFFINITY=granularity=fine, Compact,1,0")->bind[0], BIND_TRUE);
    CHECK_EQ(GIVEN("KMP_AFFINITY=verbose")->bind[0], BIND_FALSE);
    CHECK_EQ(GIVEN("OMP_PLACES= ")->bind[0], BIND_FALSE);
    CHECK_EQ(GIVEN("OMP_PROC_BIND=master", "OMP_PLACES=cores")->bind[0], BIND_PRIMARY);
    CHECK(GIVEN("OMP_PROC_BIND=false", "OMP_PLACES=cores")->bind_refused);
    CHECK(GIVEN("KMP_AFFINITY=disabled", "OMP_PROC_BIND=close")->bind_refused);
}

TEST(text_is_trimmed_except_the_affinity_format) {
    CHECK_TEXT(GIVEN("OMP_PLACES= \"{0, 1}\"\r")->places, "{0, 1}");
    CHECK_TEXT(GIVEN("OMP_TOOL_LIBRARIES='A.so':'b.so'")->tool_libraries, "'A.so':'b.so'");
    CHECK_TEXT(GIVEN("OMP_AFFINITY_FORMAT= '%n' \r")->affinity_format, " '%n' ");
    CHECK_TEXT(GIVEN("OMP_TOOL_LIBRARIES=/a #2/b.so")->tool_libraries, "/a #2/b.so");
    CHECK(!GIVEN("OMP_ALLOCATOR=\"\"")->allocator);
}

TEST(stack_sizes_keep_each_runtimes_unit) {
    CHECK_EQ(GIVEN("OMP_STACKSIZE=20000")->stack_size, 20000 * 1024);
    CHECK_EQ(GIVEN("KMP_STACKSIZE=20000")->stack_size, 20000);
    CHECK_EQ(GIVEN("OMP_STACKSIZE= 10 m ", "GOMP_STACKSIZE=64")->stack_size, 10 << 20);
    CHECK_EQ(GIVEN("OMP_STACKSIZE=8GiB")->stack_size, 8LL << 30);
}

TEST(the_more_precise_waiting_setting_wins) {
    CHECK_EQ(GIVEN("OMP_WAIT_POLICY=passive", "KMP_LIBRARY=turnaround")->spin_ns, 0);
    CHECK_EQ(GIVEN("KMP_LIBRARY=turnaround")->spin_ns, SPIN_FOREVER);
    CHECK_EQ(GIVEN("KMP_BLOCKTIME=3", "OMP_WAIT_POLICY=active")->spin_ns, 3000000);
    CHECK_EQ(GIVEN("KMP_BLOCKTIME=50us")->spin_ns, 50000);
    CHECK_EQ(GIVEN("GOMP_SPINCOUNT=3k", "OMP_WAIT_POLICY=passive")->spin_ns, 30000);
    CHECK_EQ(GIVEN("GOMP_SPINCOUNT=INFINITY")->spin_ns, SPIN_FOREVER);
    CHECK_EQ(GIVEN("KMP_BLOCKTIME=99999999999999999s")->spin_ns, SPIN_FOREVER);
    CHECK_EQ(GIVEN("KMP_LIBRARY=serial", "OMP_NUM_THREADS=8")->num_threads[0], 1);
}

TEST(barrier_patterns_choose_the_shape) {
    CHECK_EQ(GIVEN("KMP_PLAIN_BARRIER_PATTERN=hyper,linear")->barrier_shape, SHAPE_HYPERCUBE);
    CHECK_EQ(GIVEN("HEDDLE_BARRIER=tree", "KMP_FORKJOIN_BARRIER_PATTERN=dist")->barrier_shape,
             SHAPE_TREE);
}

TEST(the_narrowest_suffix_wins) {
#define FORMS                                                                                      \
    "OMP_NUM_TEAMS_DEV_1=4", "OMP_NUM_TEAMS_DEV=3", "OMP_NUM_TEAMS=2", "OMP_NUM_TEAMS_ALL=9"
    CHECK_EQ(GIVEN(FORMS)->num_teams, 2);
    CHECK_EQ(ON_DEVICE(0, FORMS)->num_teams, 3);
    CHECK_EQ(ON_DEVICE(1, FORMS)->num_teams, 4);
    CHECK_EQ(ON_DEVICE(0, "OMP_NUM_TEAMS=2")->num_teams, 0);
    CHECK_EQ(ON_DEVICE(0, "OMP_NUM_TEAMS_ALL=9")->num_teams, 9);
    CHECK_EQ(GIVEN("OMP_NUM_TEAMS_ALL=9", "OMP_NUM_TEAMS=bad")->num_teams, 9);
    CHECK_EQ(GIVEN("OMP_NUM_THREADS_ALL=2,2", "OMP_NUM_THREADS=2")->max_active_levels, 1);
}

TEST(a_device_shares_what_is_not_a_control_variable_of_its_own) {
    CHECK_EQ(ON_DEVICE(0, "OMP_TARGET_OFFLOAD=mandatory")->target_offload, OFFLOAD_MANDATORY);
    CHECK_EQ(ON_DEVICE(0, "HEDDLE_OFFLOAD_POOL=0", "HEDDLE_OFFLOAD_POOL_DEV_1=1M")->offload_pool,
             0);
    CHECK_EQ(ON_DEVICE(1, "HEDDLE_GPU_HEAP_SIZE=8", "HEDDLE_GPU_HEAP_SIZE_DEV_1=1M")->gpu_heap_size,
             1 << 20);
}

TEST(the_first_of_two_entries_wins_as_for_getenv) {
    CHECK_EQ(GIVEN("OMP_NUM_TEAMS=1", "OMP_NUM_TEAMS=2")->num_teams, 1);
}

TEST(every_displayed_value_can_be_given_back) {
    const struct settings chosen =
        *GIVEN("OMP_NUM_THREADS=4,2", "OMP_PROC_BIND=spread,primary",
               "OMP_SCHEDULE=monotonic:dynamic,3", "OMP_STACKSIZE=1536K", "KMP_BLOCKTIME=1500us",
               "OMP_NUM_TEAMS=2", "OMP_TEAMS_THREAD_LIMIT=3", "KMP_TEAMS_THREAD_LIMIT=6");
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        if (!row->type) continue;
        struct phrase first = {""}, second = {""};
        const char *shown = row->type->show(row, &chosen, &first);
        if (!*shown) continue;
        char entry[512];
        snprintf(entry, sizeof entry, "%s=%s", row->name, shown);
        CHECK_TEXT(WARNINGS(entry), "");
        CHECK_TEXT(row->type->show(row, GIVEN(entry), &second), shown);
    }
}

TEST(every_row_is_described_and_named_once) {
    for (const struct setting *row = setting_table; row < setting_table + setting_count; row++) {
        CHECK(has_setting_prefix(row->name) && row->meaning);
        CHECK(row->fallback || row->group == GROUP_UNUSED);
        for (const struct setting *other = setting_table; other < row; other++)
            CHECK(strcmp(other->name, row->name) != 0);
    }
}
