// check.h for code that runs in target regions.
//
// There a failed CHECK only records itself: printing or trapping would keep OpenMPOpt from
// converting the kernel. The case fails once it is back on the host.
#pragma once

#include "check.h"

#include <omp.h>

#ifdef __cplusplus
extern "C" {
#endif

struct device_failure {
    int line; // Zero while every check has held.
    long long actual, expected;
};

#pragma omp begin declare target
extern struct device_failure device_failure;
extern void (*volatile opaque_call)(void);
#pragma omp end declare target

void report_device_failure(const char *file);

// The runtime's own answer, which exists only on the device.
signed char __kmpc_is_spmd_exec_mode(void);

#ifdef __cplusplus
}
#endif

#define DEVICE_TEST(name)                                                                          \
    static void name(void);                                                                        \
    static void name##_checked(void) {                                                             \
        name();                                                                                    \
        report_device_failure(__FILE__);                                                           \
    }                                                                                              \
    CHECK_REGISTER(name, name##_checked, CASE_ONCE, NULL)                                          \
    static void name(void)

// In a kernel's sequential part, this keeps the kernel in generic mode.
#define STAY_GENERIC() opaque_call()

// CONVERTIBLE is the mode of a kernel that is written as generic and that OpenMPOpt makes SPMD.
enum { GENERIC = 0, SPMD = 1, CONVERTIBLE = OPENMP_OPT };

#ifdef __NVPTX__
#undef CHECK
#undef CHECK_EQ
#define CHECK(condition) CHECK_EQ((condition) != 0, 1)
#define CHECK_EQ(left, right)                                                                      \
    do {                                                                                           \
        long long actual_ = (long long)(left), expected_ = (long long)(right);                     \
        if (actual_ != expected_ && !device_failure.line) {                                        \
            device_failure.line = __LINE__;                                                        \
            device_failure.actual = actual_;                                                       \
            device_failure.expected = expected_;                                                   \
        }                                                                                          \
    } while (0)
#define CHECK_MODE(mode) CHECK_EQ(__kmpc_is_spmd_exec_mode(), mode)
#else
#define CHECK_MODE(mode) check_fail(__FILE__, __LINE__, "the region ran on the host")
#endif
