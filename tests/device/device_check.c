#include "device_check.h"

#pragma omp begin declare target
static void do_nothing(void) {}
struct device_failure device_failure;
void (*volatile opaque_call)(void) = do_nothing;
#pragma omp end declare target

void report_device_failure(const char *file) {
#pragma omp target update from(device_failure)
    if (device_failure.line)
        check_fail(file, device_failure.line, "on the device, a value is %lld, not %lld",
                   device_failure.actual, device_failure.expected);
}
