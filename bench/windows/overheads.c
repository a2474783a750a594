// Prints the time of each construct in nanoseconds, as "NAME FIGURE". GCC and clang compile the
// directives. With -DMICROSOFT the program makes the calls that Microsoft's compiler would.
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum { SAMPLES = 9, TRIPS = 64 };

// Each thread counts the bodies that it runs on a line of its own.
static struct {
    _Alignas(128) volatile int bodies;
} tallies[256];

#define TALLY() (tallies[me].bodies++)

#ifdef MICROSOFT

#include "vcomp/calls.h"

typedef void *lock_type;

static void parallel(void (*body)(void)) { _vcomp_fork(true, 0, body); }
static void barrier(void) { _vcomp_barrier(); }

static void static_loop(int me) {
    int begin, end;
    _vcomp_for_static_simple_init(0, TRIPS - 1, 1, true, &begin, &end);
    for (int i = begin; i <= end; i++) TALLY();
    _vcomp_for_static_end();
    _vcomp_barrier();
}

static inline void requested_loop(int me, unsigned flags) {
    _vcomp_for_dynamic_init(flags | HAS_CHUNK | UP, 0, TRIPS - 1, 1, 1);
    for (int begin, end; _vcomp_for_dynamic_next(&begin, &end);)
        for (int i = begin; i <= end; i++) {
            if (flags & ORDERED) _vcomp_ordered_begin();
            TALLY();
            if (flags & ORDERED) _vcomp_ordered_end();
        }
    _vcomp_barrier();
}

static void dynamic_loop(int me) { requested_loop(me, DYNAMIC); }
static void guided_loop(int me) { requested_loop(me, GUIDED); }
static void ordered_loop(int me) { requested_loop(me, STATIC | ORDERED); }

static void single(int me) {
    if (_vcomp_single_begin(0)) TALLY();
    _vcomp_single_end();
    _vcomp_barrier();
}

static void critical(int me) {
    static void *name;
    _vcomp_enter_critsect(&name);
    TALLY();
    _vcomp_leave_critsect(name);
}

static void add_one(double *sum) { _vcomp_reduction_r8(0x48, sum, 1); }

static double reduce(void) {
    double sum = 0;
    _vcomp_fork(true, 1, add_one, &sum);
    return sum;
}

#else

#include <omp.h>

typedef omp_lock_t lock_type;

static void parallel(void (*body)(void)) {
#pragma omp parallel
    body();
}

static void barrier(void) {
#pragma omp barrier
}

static void static_loop(int me) {
#pragma omp for schedule(static)
    for (int i = 0; i < TRIPS; i++) TALLY();
}

static void dynamic_loop(int me) {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < TRIPS; i++) TALLY();
}

static void guided_loop(int me) {
#pragma omp for schedule(guided)
    for (int i = 0; i < TRIPS; i++) TALLY();
}

static void ordered_loop(int me) {
#pragma omp for schedule(static, 1) ordered
    for (int i = 0; i < TRIPS; i++) {
#pragma omp ordered
        TALLY();
    }
}

static void single(int me) {
#pragma omp single
    TALLY();
}

static void critical(int me) {
#pragma omp critical
    TALLY();
}

static double reduce(void) {
    double sum = 0;
#pragma omp parallel reduction(+ : sum)
    sum++;
    return sum;
}

static void task(int me) {
#pragma omp task
    tallies[omp_get_thread_num()].bodies++;
    if (tallies[me].bodies % 16 == 0) {
#pragma omp taskwait
    }
}

#endif

static lock_type the_lock;

static void lock(int me) {
    omp_set_lock(&the_lock);
    TALLY();
    omp_unset_lock(&the_lock);
}

static void tally_and_wait(int me) {
    TALLY();
    barrier();
}

static void tally_once(void) { tallies[omp_get_thread_num()].bodies++; }
static void region(__attribute__((unused)) int me) { parallel(tally_once); }
static void reduction(int me) { tallies[me].bodies += (int)reduce(); }

static const struct row {
    const char *name;
    void (*step)(int me);
    int is_in_team;
    int bodies; // In one step; 0 for one in each thread.
} rows[] = {
    {"region", region, 0, 0},
    {"region_with_reduction", reduction, 0, 0},
    {"barrier", tally_and_wait, 1, 0},
    {"single", single, 1, 1},
    {"static_loop", static_loop, 1, TRIPS},
    {"dynamic_loop", dynamic_loop, 1, TRIPS},
    {"guided_loop", guided_loop, 1, TRIPS},
    {"ordered_loop", ordered_loop, 1, TRIPS},
    {"critical", critical, 1, 0},
    {"lock", lock, 1, 0},
#ifndef MICROSOFT
    {"task", task, 1, 0},
#endif
};

static const struct row *row;
static int count;

static void repeat(void) {
    int me = omp_get_thread_num();
    for (int i = 0; i < count; i++) row->step(me);
}

static double now_ns(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart * 1e9 / (double)frequency.QuadPart;
}

static double sample(void) {
    double start = now_ns();
    row->is_in_team ? parallel(repeat) : repeat();
    double each = (now_ns() - start) / count;
    int bodies = 0, threads = omp_get_max_threads();
    for (int i = 0; i < threads; tallies[i++].bodies = 0) bodies += tallies[i].bodies;
    if (bodies == count * (row->bodies ? row->bodies : threads)) return each;
    fprintf(stderr, "%s: wrong result\n", row->name);
    exit(EXIT_FAILURE);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// A sample lasts about four milliseconds, and the figure is the median.
int main(void) {
    if (omp_get_max_threads() > (int)(sizeof tallies / sizeof *tallies)) return EXIT_FAILURE;
    omp_init_lock(&the_lock);
    for (row = rows; row < rows + sizeof rows / sizeof *rows; row++) {
        for (count = 1, sample(); sample() * count < 3e6;) count *= 2;
        double figures[SAMPLES];
        for (int i = 0; i < SAMPLES; i++) figures[i] = sample();
        qsort(figures, SAMPLES, sizeof *figures, compare);
        printf("%s %.1f\n", row->name, figures[SAMPLES / 2]);
    }
    printf("on_heddle %d\n", GetModuleHandleA("libomp-heddle.dll") != NULL);
    return 0;
}
