// Named test cases for C and C++ programs. check.c supplies main().
//
//     PROGRAM            runs every case
//     PROGRAM WORD...    runs the cases whose name, or whose file's path, contains one of the words
//     PROGRAM -WORD      runs the other cases
//
// The first failed check, in any thread, names its case and line and ends the program.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// A case that runs once, in the test program's own process.
#define TEST(name) CHECK_DEFINE(name, CASE_ONCE, NULL)

// A case that runs with 1, 2, 3 and 8 as the default number of threads, or only with the number
// that CHECK_THREADS gives.
#define TEAM_TEST(name)                                                                            \
    static void name(void);                                                                        \
    static void name##_in_team(void) {                                                             \
        omp_set_num_threads(check_threads);                                                        \
        name();                                                                                    \
    }                                                                                              \
    CHECK_REGISTER(name, name##_in_team, CASE_PER_TEAM_SIZE, NULL)                                 \
    static void name(void)

// A case that runs in a process of its own, started with the given "NAME=value" settings.
#define PROCESS_TEST(name, ...) CHECK_DEFINE(name, CASE_OWN_PROCESS, __VA_ARGS__)

// The body of a process that a case starts with RUN_SCENARIO, to see how it ends.
#define SCENARIO(name) CHECK_DEFINE(name, CASE_SCENARIO, NULL)
#define RUN_SCENARIO(name, ...)                                                                    \
    check_spawn(#name, (const char *const[]){__VA_ARGS__ __VA_OPT__(, ) NULL})

// Leaves a case that this machine cannot set up.
#define SKIP(reason)                                                                               \
    do {                                                                                           \
        check_note_skip(reason);                                                                   \
        return;                                                                                    \
    } while (0)

enum { MAX_TEST_THREADS = 256 };

struct outcome {
    int status;        // The exit status, or 128 plus the number of the signal.
    char output[8192]; // Standard output and standard error together.
};

enum case_kind { CASE_ONCE, CASE_PER_TEAM_SIZE, CASE_OWN_PROCESS, CASE_SCENARIO };

struct check_case {
    const char *name, *file;
    void (*body)(void);
    enum case_kind kind;
    const char *const *settings;
    struct check_case *next;
};

#ifdef __cplusplus
extern "C" {
#endif

// The number of threads that the running TEAM_TEST asked for.
extern int check_threads;

// If set, it is called after the message of a failure, to say more.
extern void (*check_failure_context)(void);

void check_register(struct check_case *test);
void check_note_skip(const char *reason);
void check_fail(const char *file, int line, const char *format, ...)
    __attribute__((noreturn, format(printf, 3, 4)));
void check_text(const char *file, int line, const char *text, const char *part, bool whole);
struct outcome check_spawn(const char *scenario, const char *const *settings);

#ifdef __cplusplus
}
#endif

#define CHECK_REGISTER(name, body, kind, ...)                                                      \
    __attribute__((constructor)) static void name##_register(void) {                               \
        static const char *const settings[] = {__VA_ARGS__ __VA_OPT__(, ) NULL};                   \
        static struct check_case test = {#name, __FILE__, body, kind, settings, NULL};             \
        check_register(&test);                                                                     \
    }

#define CHECK_DEFINE(name, kind, ...)                                                              \
    static void name(void);                                                                        \
    CHECK_REGISTER(name, name, kind, __VA_ARGS__)                                                  \
    static void name(void)

#define CHECK_TEXT(text, expected) check_text(__FILE__, __LINE__, text, expected, true)
#define CHECK_CONTAINS(text, part) check_text(__FILE__, __LINE__, text, part, false)

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, "%s is false", #condition))

#define CHECK_EQ(actual, expected)                                                                 \
    do {                                                                                           \
        long long actual_ = (long long)(actual), expected_ = (long long)(expected);                \
        if (actual_ != expected_)                                                                  \
            check_fail(__FILE__, __LINE__, "%s is %lld, not %lld", #actual, actual_, expected_);   \
    } while (0)
