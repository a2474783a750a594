// Runs the cases that check.h registers. Linked into every OpenMP test program.
#include "check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include "../windows/include/posix.h"
#else
#include <dlfcn.h>
#include <err.h>
#include <limits.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

// A case that takes this long has hung: SIGALRM ends it, and its name is the last line printed.
enum { HANG_SECONDS = 120, STATUS_SKIPPED = 77 };

int check_threads;
void (*check_failure_context)(void);

static struct check_case *first_case, **last_case = &first_case;
static const char *running = "outside any case";
static bool skipped;

void check_register(struct check_case *test) {
    *last_case = test;
    last_case = &test->next;
}

void check_note_skip(const char *reason) {
    printf("skipped %s: %s\n", running, reason);
    skipped = true;
}

void check_fail(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fprintf(stderr, "%s:%d: FAILED %s", file, line, running);
    if (check_threads) fprintf(stderr, " with %d threads", check_threads);
    fputs(": ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    if (check_failure_context) check_failure_context();
    _exit(EXIT_FAILURE);
}

void check_text(const char *file, int line, const char *text, const char *part, bool whole) {
    if (text && (whole ? strcmp(text, part) == 0 : strstr(text, part) != NULL)) return;
    check_fail(file, line, "\"%s\" %s \"%s\"", text ? text : "(null)", whole ? "is not" : "lacks",
               part);
}

#ifndef _WIN32 // tests/windows/harness.c has the counterparts.

// A wrong library path falls back to the system's runtime in silence, so every program looks.
// CHECK_ANY_RUNTIME allows another runtime, to compare with it.
__attribute__((constructor)) static void require_heddle(void) {
    Dl_info library;
    void *routine = dlsym(RTLD_DEFAULT, "omp_get_num_threads");
    if (!routine || !dladdr(routine, &library) || getenv("CHECK_ANY_RUNTIME")) return;
    char path[PATH_MAX];
    if (!realpath(library.dli_fname, path) || !strstr(path, "/libomp-heddle"))
        errx(EXIT_FAILURE, "running on %s, not on Heddle", library.dli_fname);
}

// Starts this program again through env(1), so that the child does nothing between fork and exec.
static pid_t start_case(const char *name, const char *const *settings, int output) {
    enum { MAX_SETTINGS = 16 };
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0) err(EXIT_FAILURE, "/proc/self/exe");
    const char *words[MAX_SETTINGS + 5] = {"env"};
    int count = 1;
    for (; *settings; settings++) {
        CHECK(count <= MAX_SETTINGS);
        words[count++] = *settings;
    }
    words[count++] = self;
    words[count++] = "--here";
    words[count] = name;

    pid_t child = fork();
    if (child < 0) err(EXIT_FAILURE, "fork");
    if (child > 0) return child;
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execv("/usr/bin/env", (char *const *)words);
    _exit(127);
}

struct outcome check_spawn(const char *scenario, const char *const *settings) {
    struct outcome outcome = {0};
    FILE *output = tmpfile();
    if (!output) err(EXIT_FAILURE, "tmpfile");
    int status;
    unsigned remaining = alarm(0); // The child has its own limit, and then its output is shown.
    if (waitpid(start_case(scenario, settings, fileno(output)), &status, 0) < 0)
        err(EXIT_FAILURE, "waitpid");
    alarm(remaining);
    outcome.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (pread(fileno(output), outcome.output, sizeof outcome.output - 1, 0) < 0)
        err(EXIT_FAILURE, "pread");
    fclose(output);
    return outcome;
}

#endif

static void run_in_own_process(const struct check_case *test) {
    if (getenv("CHECK_EMULATED")) SKIP("an emulated program cannot start itself");
    struct outcome outcome = check_spawn(test->name, test->settings);
    fputs(outcome.output, stdout);
    if (outcome.status != 0 && outcome.status != STATUS_SKIPPED)
        check_fail(test->file, 1, "its process ended with status %d", outcome.status);
}

static void run_case(const struct check_case *test) {
    static const int team_sizes[] = {1, 2, 3, 8};
    const char *chosen = getenv("CHECK_THREADS");
    running = test->name;
    printf("%s\n", running);
    alarm(HANG_SECONDS);
    if (test->kind == CASE_OWN_PROCESS) {
        run_in_own_process(test);
    } else if (test->kind == CASE_ONCE) {
        test->body();
    } else if (chosen) {
        check_threads = (int)strtol(chosen, NULL, 10);
        CHECK(check_threads >= 1 && check_threads <= MAX_TEST_THREADS);
        test->body();
        check_threads = 0;
    } else {
        for (size_t i = 0; i < sizeof team_sizes / sizeof *team_sizes; i++) {
            check_threads = team_sizes[i];
            test->body();
        }
        check_threads = 0;
    }
}

static int run_here(const char *name) {
    for (const struct check_case *test = first_case; test; test = test->next) {
        if (strcmp(test->name, name) != 0) continue;
        running = name;
        alarm(HANG_SECONDS);
        test->body();
        return skipped ? STATUS_SKIPPED : EXIT_SUCCESS;
    }
    errx(EXIT_FAILURE, "no case is named %s", name);
}

static bool mentions(const struct check_case *test, const char *word) {
    return strstr(test->name, word) || strstr(test->file, word);
}

static bool is_selected(const struct check_case *test, char **words) {
    if (test->kind == CASE_SCENARIO) return false;
    if (test->kind != CASE_PER_TEAM_SIZE && getenv("CHECK_THREADS")) return false;
    if (!*words) return true;
    if (**words == '-') return !mentions(test, *words + 1);
    for (; *words; words++)
        if (mentions(test, *words)) return true;
    return false;
}

// Weak, so that a Fortran program or one with its own main() still gets the check of the runtime.
__attribute__((weak)) int main(int argc, char **argv) {
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    if (argc == 3 && strcmp(argv[1], "--here") == 0) return run_here(argv[2]);
    int count = 0;
    for (const struct check_case *test = first_case; test; test = test->next) {
        if (!is_selected(test, argv + 1)) continue;
        run_case(test);
        count++;
    }
    if (count == 0) errx(EXIT_FAILURE, "no case matches");
    printf("%d cases, no failure\n", count);
    return EXIT_SUCCESS;
}
