// Loading, unloading, and the ends of threads and of the process. This program does not link to
// OpenMP: all of it comes with the plugin.
#include <stdio.h>
#include <windows.h>

#include <tlhelp32.h>

#include "check.h"

static HMODULE plugin;

static int work(int threads) {
    if (!plugin) plugin = LoadLibraryA("plugin.dll");
    CHECK(plugin);
    return ((int (*)(int))(void *)GetProcAddress(plugin, "plugin_work"))(threads);
}

static void unload(void) {
    CHECK(FreeLibrary(plugin));
    CHECK(!GetModuleHandleA("plugin.dll"));
    plugin = NULL;
}

static DWORD WINAPI work_in_team_of_three(void *unused) {
    CHECK_EQ(work(3), 3);
    return unused != NULL;
}

static void in_own_thread(LPTHREAD_START_ROUTINE body) {
    HANDLE thread = CreateThread(NULL, 0, body, NULL, 0, NULL);
    CHECK_EQ(WaitForSingleObject(thread, INFINITE), WAIT_OBJECT_0);
    CloseHandle(thread);
}

static int thread_count(void) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 entry = {.dwSize = sizeof entry};
    int count = 0;
    for (BOOL more = Thread32First(snapshot, &entry); more; more = Thread32Next(snapshot, &entry))
        count += entry.th32OwnerProcessID == GetCurrentProcessId();
    CloseHandle(snapshot);
    return count;
}

#define CHECK_RUN(scenario, acts, expected_status, expected_output)                                \
    do {                                                                                           \
        struct outcome outcome = RUN_SCENARIO(scenario, "PLUGIN_ACTS=" acts);                      \
        CHECK_TEXT(outcome.output, expected_output);                                               \
        CHECK_EQ(outcome.status, expected_status);                                                 \
    } while (0)

SCENARIO(works) { CHECK_EQ(work(3), 3); }

SCENARIO(loads_twice) {
    CHECK_EQ(work(3), 3);
    unload();
    CHECK_EQ(work(3), 3);
}

// No thread can begin then, but the next region has its full team.
TEST(a_region_in_a_constructor_runs_alone_and_in_silence) {
    CHECK_RUN(works, "load", 0, "load:1 ");
}

TEST(a_region_in_a_constructor_or_destructor_uses_the_workers_that_exist) {
    CHECK_RUN(loads_twice, "load leave", 0, "load:1 leave:3 load:3 ");
}

TEST(a_destructor_can_end_the_workers) { CHECK_RUN(loads_twice, "leave pause", 0, "leave:3 "); }

SCENARIO(calls_exit_process) {
    CHECK_EQ(work(3), 3);
    ExitProcess(5);
}

TEST(a_region_runs_after_the_exit_has_stopped_the_workers) {
    CHECK_RUN(works, "exit", 0, "exit:1 ");
    CHECK_RUN(calls_exit_process, "exit pause", 5, "exit:1 ");
}

static DWORD WINAPI work_for_ever(void *has_begun) {
    while (work(3) == 3) SetEvent(has_begun);
    return 1;
}

SCENARIO(exits_during_a_region) {
    HANDLE has_begun = CreateEventA(NULL, TRUE, FALSE, NULL);
    work(1);
    CreateThread(NULL, 0, work_for_ever, has_begun, 0, NULL);
    WaitForSingleObject(has_begun, INFINITE);
    ExitProcess(6);
}

TEST(the_process_can_exit_while_another_thread_runs_regions) {
    for (int i = 0; i < 3; i++) CHECK_RUN(exits_during_a_region, "", 6, "");
}

SCENARIO(works_in_a_thread) {
    work(1);
    in_own_thread(work_in_team_of_three);
}

TEST(threads_can_run_regions_as_they_begin_and_end) {
    struct outcome outcome = RUN_SCENARIO(works_in_a_thread, "PLUGIN_ACTS=thread-begin thread-end");
    CHECK_EQ(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "thread-begin:1 ");
    CHECK_CONTAINS(outcome.output, "thread-end:");
    CHECK(!strstr(outcome.output, ":0") && !strstr(outcome.output, "heddle"));
}

PROCESS_TEST(threads_that_end_and_plugins_that_go_leave_no_workers_behind, "PLUGIN_ACTS=") {
    CHECK_EQ(work(3), 3);
    int before = thread_count();
    for (int i = 0; i < 20; i++) {
        in_own_thread(work_in_team_of_three);
        unload();
        CHECK_EQ(work(3), 3);
    }
    while (thread_count() > before + 2) Sleep(10);
    CHECK(GetModuleHandleA("libomp-heddle.dll"));
}
