// What waiting costs: between regions, and beside another process.
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "harness.h"

enum { US = 1000, MS = 1000 * US };

// The process's own clock lags by up to a scheduler tick for each thread on another CPU.
static double total_ms(const clockid_t clocks[], int threads) {
    double total = 0;
    for (int thread = 0; thread < threads; thread++) {
        struct timespec time;
        REQUIRE(clock_gettime(clocks[thread], &time) == 0);
        total += (double)time.tv_sec * 1e3 + (double)time.tv_nsec / MS;
    }
    return total;
}

// The CPU time of the whole team while the primary thread sleeps for `count` ms after a region.
BENCHMARK(idle_cpu, "ms", 20, 1) {
    int threads = omp_get_max_threads();
    clockid_t clocks[threads];
#pragma omp parallel
    {
        REQUIRE(omp_get_num_threads() == threads);
        pthread_getcpuclockid(pthread_self(), &clocks[omp_get_thread_num()]);
    }
    double before = total_ms(clocks, threads);
    usleep((useconds_t)count * 1000);
    return total_ms(clocks, threads) - before;
}

// Serial work for `gap` ns, then a region. Returns the time of the region alone.
static int64_t time_region_after(int64_t gap) {
    int64_t start, end_of_gap = now_ns() + gap;
    while ((start = now_ns()) < end_of_gap) continue;
#pragma omp parallel
    tally++;
    return now_ns() - start;
}

static double time_regions_apart(int64_t gap, long count) {
    int64_t total = 0;
    for (long i = 0; i < count; i++) total += time_region_after(gap);
    REQUIRE(collect_tallies().total == count * omp_get_max_threads());
    return (double)total / (double)count;
}

BENCHMARK(after_10us, "ns", 400, 2) { return time_regions_apart(10 * US, count); }
BENCHMARK(after_100us, "ns", 50, 2) { return time_regions_apart(100 * US, count); }
BENCHMARK(after_1ms, "ns", 10, 2) { return time_regions_apart(MS, count); }

// Wall time, gaps included. Their logarithms are spread evenly, in an order that cannot be learnt.
BENCHMARK(gaps, "ms", 50, 2) {
    int64_t start = now_ns();
    for (long i = 0; i < count; i++)
        time_region_after((int64_t)(10 * US * pow(100, (double)(scramble(i) % 1001) / 1000)));
    double elapsed = ms_since(start);
    REQUIRE(collect_tallies().total == count * omp_get_max_threads());
    return elapsed;
}

enum { RIVALS = 2, RIVAL_STEPS = 2000 };

struct rivalry {
    pthread_barrier_t ready;
    double regions_per_ns[RIVALS];
};

static _Noreturn void be_rival(struct rivalry *shared, int rival, int64_t duration) {
    collect_tallies(); // Starts the team.
    pthread_barrier_wait(&shared->ready);
    long regions = 0;
    int64_t start = now_ns();
    for (; !regions || now_ns() - start < duration; regions++) {
#pragma omp parallel
        {
            work(RIVAL_STEPS);
            tally++;
        }
    }
    shared->regions_per_ns[rival] = 1 / ns_each(start, regions);
    REQUIRE(collect_tallies().total == regions * omp_get_max_threads());
    exit(EXIT_SUCCESS);
}

// Two processes run short regions for the same `count` ms; the figure is the time of one region at
// their mean rate. The parent opens no region, since not every runtime survives a fork after one.
BENCHMARK(two_processes, "ns", 50, 1) {
    struct rivalry *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(shared != MAP_FAILED);
    pthread_barrierattr_t between_processes;
    pthread_barrierattr_init(&between_processes);
    pthread_barrierattr_setpshared(&between_processes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&shared->ready, &between_processes, RIVALS);
    for (int rival = 0; rival < RIVALS; rival++) {
        pid_t child = fork();
        REQUIRE(child >= 0);
        if (child == 0) be_rival(shared, rival, count * MS);
    }
    for (int rival = 0, status; rival < RIVALS; rival++) REQUIRE(wait(&status) > 0 && status == 0);
    double each = RIVALS / (shared->regions_per_ns[0] + shared->regions_per_ns[1]);
    munmap(shared, sizeof *shared);
    return each;
}
