// The C library in target regions, and the ways in which a kernel stops.
#include "device_check.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCENARIO(printing) {
#pragma omp target parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        printf("%d %s %.2f %ld\n", 1, "two", 3.0, 4L);
        fprintf(stderr, "%c %g\n", '5', 6.5);
        fputs("seven ", stdout);
        puts("eight");
        omp_display_affinity("thread %n");
    }
}

TEST(output_reaches_the_host) {
    struct outcome outcome = RUN_SCENARIO(printing);
    CHECK_TEXT(outcome.output, "1 two 3.00 4\n5 6.5\nseven eight\nthread 1\n");
    CHECK_EQ(outcome.status, 0);
}

DEVICE_TEST(heap_memory_lasts_from_kernel_to_kernel) {
    char *texts[5];
#pragma omp target data map(alloc : texts)
    {
#pragma omp target parallel for num_threads(5)
        for (int i = 0; i < 5; i++) texts[i] = strncpy(calloc(20, 1), "abcdef", i);
#pragma omp target parallel for num_threads(2)
        for (int i = 0; i < 5; i++) {
            CHECK_MODE(SPMD);
            CHECK_EQ(strlen(texts[i]), i);
            CHECK(strcmp(texts[i], "abcde") < 0 && strncmp(texts[i], "abcde", i) == 0);
            CHECK_EQ(strchr(texts[i], 'b') != NULL, i >= 2);
            free(texts[i]);
        }
    }
}

static void check_stops(struct outcome outcome, const char *message) {
    CHECK_CONTAINS(outcome.output, message);
    CHECK(outcome.status != 0);
}

SCENARIO(failed_assertion) {
#pragma omp target parallel num_threads(3)
    assert(omp_get_thread_num() < 2);
}

TEST(a_failed_assertion_stops_the_program) {
    check_stops(RUN_SCENARIO(failed_assertion), "omp_get_thread_num() < 2");
}

static void share_huge_frame(void) {
    char frame[2 << 20];
#pragma omp parallel
    frame[omp_get_thread_num()] = 1;
    CHECK_EQ(frame[0], 1);
}

SCENARIO(exhausted_heap) {
#pragma omp target
    {
        STAY_GENERIC();
        share_huge_frame();
    }
}

TEST(running_out_of_device_memory_stops_the_program_with_a_message) {
    check_stops(RUN_SCENARIO(exhausted_heap, "HEDDLE_GPU_HEAP_SIZE=1M"), "heap has no room for");
}

SCENARIO(error_directives) {
#pragma omp target
    {
#pragma omp error at(execution) severity(warning) message("take care")
#pragma omp error at(execution) severity(fatal) message("too late")
    }
}

TEST(the_error_directive_warns_or_stops) {
    struct outcome outcome = RUN_SCENARIO(error_directives);
    CHECK_CONTAINS(outcome.output, "warning from an error directive: take care");
    check_stops(outcome, "error directive: too late");
}

SCENARIO(host_routine) {
#pragma omp target
    omp_target_free(omp_target_alloc(8, 0), 0);
}

TEST(a_routine_of_the_host_says_that_it_is_one) {
    check_stops(RUN_SCENARIO(host_routine), "omp_target_alloc cannot be called in a target region");
}
