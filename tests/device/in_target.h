// Included before each of the host's construct tests, this runs their cases inside `target`.
#pragma once

#include "device_check.h"

// A case asks this for the size of its team.
#define check_threads omp_get_max_threads()

// Each pair is a thread limit and a default number of threads. A team that ends in the middle of a
// warp, with idle workers after it, has a barrier of its own kind.
#define MAX_TEST_THREADS 40
#undef TEAM_TEST
#define TEAM_TEST(name)                                                                            \
    static void name##_body(void);                                                                 \
    DEVICE_TEST(name) {                                                                            \
        static const int teams[][2] = {{1, 1}, {3, 3}, {40, 40}, {64, 3}, {64, 40}};               \
        for (unsigned i = 0; i < sizeof teams / sizeof *teams; i++) {                              \
            int limit = teams[i][0], threads = teams[i][1];                                        \
            _Pragma("omp target thread_limit(limit)") {                                            \
                STAY_GENERIC();                                                                    \
                CHECK_MODE(GENERIC);                                                               \
                omp_set_num_threads(threads);                                                      \
                name##_body();                                                                     \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    static void name##_body(void)
