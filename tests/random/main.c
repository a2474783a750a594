// Runs random programs and compares their results with the known ones.
//
//     random FIRST_SEED COUNT [SECONDS]
//
// stops after COUNT seeds, or after SECONDS if that comes first. A FIRST_SEED of 0 means the time
// of day. A failure prints its seed and its program. The environment shapes the programs:
//
//     OMP_CANCELLATION=true    they use `cancel`
//     CHECK_THREADS=64         the outermost team has up to that many threads
//     CHECK_SUITS_PEER=1       they also run on the compiler's own runtime
#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "program.h"
#include "support.h"

enum { HANG_SECONDS = 120 };

static uint64_t seed;
static struct program program;

// Also a signal handler: the process is lost by then, so stdio is worth the risk.
static void print_failing_program(void) {
    fprintf(stderr, "seed %" PRIu64 ":\n", seed);
    print_program(stderr, program.nodes, 1);
}

static void on_fatal_signal(int number) {
    print_failing_program();
    raise(number);
}

static void *run_and_compare(void *index) {
    uint64_t input = seed + *(int *)index;
    omp_set_max_active_levels(1 + (int)(seed % 3));
    CHECK_EQ(run(program.nodes, input), expected_result(program.nodes, input));
    return NULL;
}

int main(int argc, char **argv) {
    if (argc != 3 && argc != 4) errx(2, "usage: random FIRST_SEED COUNT [SECONDS]");
    uint64_t first = strtoull(argv[1], NULL, 10), count = strtoull(argv[2], NULL, 10);
    double deadline = omp_get_wtime() + (argc == 4 ? strtod(argv[3], NULL) : 1e9);
    if (first == 0) first = (uint64_t)time(NULL) << 20;

    const char *threads = getenv("CHECK_THREADS");
    choices = (struct choices){omp_get_cancellation(), getenv("CHECK_SUITS_PEER"),
                               threads ? (int)strtol(threads, NULL, 10) : 0};
    if (choices.threads < 0) errx(2, "CHECK_THREADS is negative");

    check_failure_context = print_failing_program;
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND};
    sigaction(SIGALRM, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
    sigaction(SIGSEGV, &action, NULL);

    for (seed = first; seed - first < count && omp_get_wtime() < deadline; seed++) {
        alarm(HANG_SECONDS);
        generate(&program, seed);
        if (seed % 16 == 0)
            run_in_threads(2, run_and_compare);
        else
            run_and_compare(&(int){0});
    }
    printf("%" PRIu64 " programs from seed %" PRIu64 ", no failure\n", seed - first, first);
    return EXIT_SUCCESS;
}
