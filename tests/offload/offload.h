// What the offload tests share.
#pragma once

#include <omp.h>

#include "check.h"

#define PRESENT(address) omp_target_is_present(address, omp_get_default_device())

// The tests also run on a machine's own GPUs, of which there may be only one.
#define NEEDS_TWO_DEVICES()                                                                        \
    if (omp_get_num_devices() != 2) SKIP("it needs exactly two devices")

// What the device holds for an int that is present. Nothing is copied for `address` itself.
static inline int on_device(const int *address) {
    const int *there = (const int *)omp_get_mapped_ptr(address, omp_get_default_device());
    CHECK(there && there != address);
    int value = 0;
    CHECK_EQ(omp_target_memcpy(&value, there, sizeof value, 0, 0, omp_get_initial_device(),
                               omp_get_default_device()),
             0);
    return value;
}

static inline void set_on_device(const int *address, int value) {
    void *there = omp_get_mapped_ptr(address, omp_get_default_device());
    CHECK(there && there != address);
    CHECK_EQ(omp_target_memcpy(there, &value, sizeof value, 0, 0, omp_get_default_device(),
                               omp_get_initial_device()),
             0);
}

static inline void fill_from(int first, int *array, int count) {
    for (int i = 0; i < count; i++) array[i] = first + i;
}

// Runs a scenario that must end with status 1 and one error that has `message` in it.
#define CHECK_STOPS(scenario, message, ...)                                                        \
    do {                                                                                           \
        struct outcome stopped = RUN_SCENARIO(scenario, __VA_ARGS__);                              \
        CHECK_CONTAINS(stopped.output, "heddle: error: ");                                         \
        CHECK_CONTAINS(stopped.output, message);                                                   \
        CHECK_EQ(stopped.status, 1);                                                               \
    } while (0)
