// flang's driver cannot leave device code for the link, though each of its stages can. So it is
// asked for its jobs, and they are run here with two changes.
#include "cli/flang_jobs.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/message.h"
#include "base/vector.h"
#include "cli/launch.h"

typedef VECTOR(const char *) job;
typedef VECTOR(job) job_list;

// The index of a word, or 0.
static size_t find(const job *words, const char *word) {
    for (size_t i = 1; i < words->count; i++)
        if (words->at[i] && strcmp(words->at[i], word) == 0) return i;
    return 0;
}

// Also gives what the job wrote to standard error, in a text that is never freed.
static int run(job *words, char **said) {
    VECTOR_PUSH(*words, NULL);
    words->count--;
    FILE *errors = tmpfile();
    pid_t child = errors ? fork() : -1;
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        signal(SIGINT, SIG_DFL);
        launch((char **)words->at);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) fatal("cannot run %s: %m", words->at[0]);
    *said = NULL;
    if (fseek(errors, 0, SEEK_SET) != 0 || getdelim(said, &(size_t){0}, '\0', errors) <= 0)
        *said = "";
    fclose(errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

// Prints a line of flang's, and returns the rest of the text. Left out are the lines of its
// version, and a warning that it always gives for the version of OpenMP that Heddle asks for.
static char *pass_on_line(char *text, bool verbose) {
    static const char *const noise[] = {
        "flang version ",
        "Target: ", "Thread model: ", "InstalledDir: ", "version 52 in flang is still incomplete"};
    size_t length = strcspn(text, "\n");
    bool is_noise = length == 0;
    for (size_t i = 0; i < COUNT_OF(noise) && !verbose; i++)
        is_noise |= memmem(text, length, noise[i], strlen(noise[i])) != NULL;
    if (!is_noise) fprintf(stderr, "%.*s\n", (int)length, text);
    return text + length + (text[length] != '\0');
}

// Each word is in quotes, with a backslash before a quote, a dollar or a backslash. The words are
// unquoted in place. Returns the rest of the text.
static char *read_job(job *words, char *text) {
    while (text[0] == ' ' && text[1] == '"') {
        char *out = text += 2;
        VECTOR_PUSH(*words, out);
        for (; *text && *text != '"'; text++) *out++ = *text == '\\' && text[1] ? *++text : *text;
        text += *text != '\0';
        *out = '\0';
    }
    return text;
}

static job_list read_jobs(char *text, bool verbose) {
    job_list jobs = {0};
    while (*text) {
        job words = {0};
        text = pass_on_line(read_job(&words, text), verbose);
        if (words.count > 0) VECTOR_PUSH(jobs, words);
    }
    return jobs;
}

// The bitcode takes the place of the assembler's output. flang's own passes always run, since they
// turn array expressions into loops that need no library, and LLVM's never do. The source lines are
// for the linker's errors.
static void keep_as_bitcode(job *compiler, const job *assembler) {
    compiler->at[find(compiler, "-S")] = "-emit-llvm-bc";
    compiler->at[find(compiler, "-o") + 1] = assembler->at[find(assembler, "--output-file") + 1];
    const char *options[] = {"-O2",
                             "-mllvm",
                             "-opt-bisect-limit=0",
                             "-mllvm",
                             "-opt-bisect-verbose=false",
                             "-w",
                             "-debug-info-kind=line-tables-only"};
    for (size_t i = 0; i < COUNT_OF(options); i++) VECTOR_PUSH(*compiler, options[i]);
}

// flang gives up on some releasing updates, and names no line. The job is run again to print its
// intermediate form, in which each statement has its place.
static void name_releasing_updates(job *compiler) {
    compiler->at[find(compiler, "-emit-llvm-bc")] = "-emit-hlfir";
    compiler->at[find(compiler, "-o") + 1] = "/dev/stderr";
    const char *options[] = {"-mmlir", "--mlir-print-debuginfo", "-mmlir",
                             "--mlir-print-local-scope"};
    for (size_t i = 0; i < COUNT_OF(options); i++) VECTOR_PUSH(*compiler, options[i]);
    char *text;
    run(compiler, &text);
    bool releases = false;
    for (char *line; (line = strsep(&text, "\n"));) {
        releases |=
            (strstr(line, "omp.atomic.update") || strstr(line, "omp.atomic.capture")) &&
            (strstr(line, "memory_order(release)") || strstr(line, "memory_order(acq_rel)"));
        char *file = releases ? strstr(line, "loc(\"") : NULL;
        char *end = file ? strstr(file += strlen("loc(\""), "\":") : NULL;
        if (!end) continue;
        fprintf(stderr,
                "%.*s%.*s: error: flang compiles only some atomic updates that release; write "
                "`seq_cst` instead\n",
                (int)(end - file), file, (int)strcspn(end + 1, ")"), end + 1);
        releases = false;
    }
}

static int run_jobs(job_list jobs, bool verbose) {
    int status = 0;
    for (size_t i = 0; i < jobs.count && status == 0; i++) {
        job *words = &jobs.at[i];
        if (find(words, "-fopenmp-is-target-device") && find(words, "-S") && i + 1 < jobs.count &&
            find(words + 1, "--output-file"))
            keep_as_bitcode(words, &jobs.at[++i]);
        // CMake learns the libraries of OpenMP from the link's line.
        for (size_t j = 0; verbose && j < words->count; j++)
            fprintf(stderr, strpbrk(words->at[j], " \t") ? " \"%s\"%s" : " %s%s", words->at[j],
                    j + 1 < words->count ? "" : "\n");
        char *said;
        status = run(words, &said);
        if (status && strstr(said, "Load cannot have Release") && find(words, "-emit-llvm-bc"))
            name_releasing_updates(words);
        while (*said) said = pass_on_line(said, verbose);
    }
    return status;
}

static int remove_file(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                       UNUSED struct FTW *place) {
    return remove(path);
}

int flang_run(const char *const *command) {
    job words = {0};
    while (*command) VECTOR_PUSH(words, *command++);
    bool verbose = find(&words, "-v");
    VECTOR_PUSH(words, "-###");

    // The jobs' temporary files go to a folder of ours. An interrupt ends the job that is running,
    // and leaves this process to remove the folder.
    char *folder;
    if (asprintf(&folder, "%s/heddle-XXXXXX", getenv("TMPDIR") ?: P_tmpdir) < 0 || !mkdtemp(folder))
        fatal("cannot make a temporary folder: %m");
    set_variable("TMPDIR", folder);
    signal(SIGINT, SIG_IGN);

    char *answer;
    int status = run(&words, &answer);
    job_list jobs = read_jobs(answer, verbose);
    if (status == 0) status = run_jobs(jobs, verbose);
    nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
    return status;
}
