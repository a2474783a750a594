#include "rounds.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../requests.h"

static bool modelled;

static bool ask_model(enum request request, long number) {
    return syscall(SYS_getppid, (long)request, number) == 0;
}

// At a program's first thread or shared mapping, QEMU stops all threads to discard its
// translations. The model's threads cannot be stopped, so a mapping has to come first.
__attribute__((constructor)) static void prepare_model(void) {
    modelled = ask_model(REQUEST_COMPUTE, 0);
    REQUIRE(mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

int64_t stopwatch_start(void) {
    if (modelled) ask_model(REQUEST_START, 0);
    return now_ns();
}

double stopwatch_stop(int64_t start, long operations) {
    double each = ns_each(start, operations);
    if (modelled) ask_model(REQUEST_STOP, operations);
    return each;
}

void compute(long ns) {
    if (modelled) {
        ask_model(REQUEST_COMPUTE, ns);
        return;
    }
    for (int64_t end = now_ns() + ns; now_ns() < end;) continue;
}

double time_team_rounds(void (*round)(int threads), long count, long operations) {
    double each = 0;
#pragma omp parallel firstprivate(round, count)
    {
        int threads = omp_get_num_threads();
        bool primary = omp_get_thread_num() == 0;
        for (int i = 0; i < WARM_ROUNDS; i++) {
            if (primary && modelled) ask_model(REQUEST_TRIAL, operations);
            round(threads);
        }
        int64_t start = primary ? stopwatch_start() : 0;
        for (long i = 0; i < count; i++) round(threads);
        if (primary) each = stopwatch_stop(start, count * operations);
    }
    return each;
}

double time_serial_rounds(void (*round)(int threads), long count) {
    int threads = omp_get_max_threads();
    for (int i = 0; i < WARM_ROUNDS; i++) round(threads);
    int64_t start = stopwatch_start();
    for (long i = 0; i < count; i++) round(threads);
    return stopwatch_stop(start, count);
}
