// Runs one benchmark on whichever OpenMP runtime the loader finds, and says which that was.
#include "harness.h"

#include <dlfcn.h>
#include <err.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_SAMPLES = 100000, ROUND_NS = 25 * 1000 * 1000 };

struct plan {
    long count;   // 0 for the benchmark's own.
    long times;   // A factor on the count.
    long samples; // 0 for as many as fit in ROUND_NS.
    bool quick;
};

_Thread_local long tally;

static struct benchmark *benchmarks, **last_benchmark = &benchmarks;
static char note[200];

void benchmark_register(struct benchmark *benchmark) {
    *last_benchmark = benchmark;
    last_benchmark = &benchmark->next;
}

void benchmark_fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: wrong result: %s is false\n", file, line, condition);
    _Exit(EXIT_FAILURE);
}

void benchmark_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
}

int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

struct tallies collect_tallies(void) {
    long total = 0, largest = 0;
#pragma omp parallel reduction(+ : total) reduction(max : largest)
    {
        total = largest = tally;
        tally = 0;
    }
    return (struct tallies){total, largest};
}

double time_in_team(void (*body)(long count), long count) {
    double each = 0;
#pragma omp parallel
    {
#pragma omp barrier
        int64_t start = now_ns();
        // Nobody begins before thread 0 has read the clock, even if it has just lost its CPU.
#pragma omp barrier
        body(count);
#pragma omp barrier
        if (omp_get_thread_num() == 0) each = ns_each(start, count);
    }
    return each;
}

void *allocate(long count, size_t size) {
    void *block = calloc((size_t)count, size);
    if (!block) errx(EXIT_FAILURE, "out of memory");
    return block;
}

static int compare_figures(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

// The first sample starts the threads and warms the caches, so it counts only if it is the only one
// asked for. The median ignores the odd sample in which one thread ran alone.
static void measure(const struct benchmark *benchmark, const struct plan *plan) {
    static double figures[MAX_SAMPLES];
    long count = plan->quick ? benchmark->quick_count : benchmark->count, taken = 0;
    count = (plan->count ? plan->count : count) * plan->times;
    if (plan->samples != 1) benchmark->sample(count);
    int64_t start = now_ns();
    do figures[taken++] = benchmark->sample(count);
    while (plan->samples ? taken < plan->samples
                         : taken < MAX_SAMPLES && now_ns() - start < ROUND_NS);
    qsort(figures, (size_t)taken, sizeof *figures, compare_figures);

    Dl_info library = {.dli_fname = "unknown"};
    dladdr(dlsym(RTLD_DEFAULT, "omp_get_num_threads"), &library);
    printf("value %.6g\nunit %s\ncount %ld\nsamples %ld\nthreads %d\nlibrary %s\n",
           figures[taken / 2], benchmark->unit, count, taken, omp_get_max_threads(),
           library.dli_fname);
    if (*note) printf("note %s\n", note);
}

static _Noreturn void show_usage(FILE *out, int status) {
    fprintf(out,
            "usage: [OMP_NUM_THREADS=N] [LD_LIBRARY_PATH=RUNTIME] PROGRAM [OPTION...] BENCHMARK\n\n"
            "  --count N    the size of one sample\n"
            "  --times N    multiply that size\n"
            "  --samples N  take this many (default: as many as fit in %d ms)\n"
            "  --quick      one tiny sample, to check the result only\n\n"
            "Benchmarks, with their units and sizes:\n",
            ROUND_NS / 1000000);
    for (const struct benchmark *each = benchmarks; each; each = each->next)
        fprintf(out, "  %-22s %-4s %ld\n", each->name, each->unit, each->count);
    exit(status);
}

static long number_up_to(long most, const char *text) {
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > most)
        errx(2, "'%s' is not a number from 1 to %ld", text, most);
    return number;
}

int main(int argc, char **argv) {
    static const struct option options[] = {
        {"count", required_argument, NULL, 'c'},   {"times", required_argument, NULL, 't'},
        {"samples", required_argument, NULL, 's'}, {"quick", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0}};
    struct plan plan = {.times = 1};
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'c': plan.count = number_up_to(INT32_MAX, optarg); break;
        case 't': plan.times = number_up_to(1000, optarg); break;
        case 's': plan.samples = number_up_to(MAX_SAMPLES, optarg); break;
        case 'q': plan.quick = true; break;
        case 'h': show_usage(stdout, EXIT_SUCCESS);
        default: show_usage(stderr, 2);
        }
    }
    if (optind != argc - 1) show_usage(stderr, 2);
    if (plan.quick) plan.samples = 1;
    const struct benchmark *chosen = benchmarks;
    while (chosen && strcmp(chosen->name, argv[optind]) != 0) chosen = chosen->next;
    if (!chosen) errx(2, "there is no benchmark '%s'; --help lists them", argv[optind]);
    measure(chosen, &plan);
    return EXIT_SUCCESS;
}
