// `heddle cc`, `heddle c++` and `heddle fc`: the user's compiler, with Heddle as its runtime.
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/compiler.h"
#include "cli/command.h"
#include "cli/flang_jobs.h"
#include "cli/installed.h"
#include "cli/launch.h"
#include "cli/program.h"

struct language {
    const char *variables[2]; // The first of these that is set names the compiler.
    const char *compilers[4]; // Otherwise it is the first of these in PATH.
    const char *gpu_compiler;
    bool is_fortran; // Its omp_lib is a module file that comes with the compiler.
};

static const struct language c = {{"HEDDLE_CC", "CC"}, {"cc", "gcc", "clang"}, "clang-22", false};
static const struct language cxx = {
    {"HEDDLE_CXX", "CXX"}, {"c++", "g++", "clang++"}, "clang++-22", false};
static const struct language fortran = {
    {"HEDDLE_FC", "FC"}, {"gfortran", "flang", "flang-22"}, "flang-22", true};

// A command line, closed by NULL.
struct words {
    const char **items;
    size_t count;
};

static void add(struct words *words, const char *word) {
    words->items = reallocate(words->items, words->count + 2, sizeof word, "a command line");
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

static void add_all(struct words *words, const char *const *list) {
    while (list && *list) add(words, *list++);
}

#define ADD(words, ...) add_all(words, (const char *const[]){__VA_ARGS__, NULL})

static bool has_any(const struct words *words, const char *const *list) {
    for (; *list; list++)
        for (size_t i = 0; i < words->count; i++)
            if (strcmp(words->items[i], *list) == 0) return true;
    return false;
}

#define HAS(words, ...) has_any(words, (const char *const[]){__VA_ARGS__, NULL})

// The rest of the first word that starts with `option`, or NULL.
static const char *value_of(const struct words *words, const char *option) {
    for (size_t i = 0; i < words->count; i++)
        if (strncmp(words->items[i], option, strlen(option)) == 0)
            return words->items[i] + strlen(option);
    return NULL;
}

// A compiler may be several words, such as "ccache gcc".
static void add_each_word(struct words *words, const char *text) {
    char *rest = format_text("%s", text ? text : "");
    for (char *word; (word = strtok_r(rest, " \t\r\n", &rest));) add(words, word);
}

// The variable is not passed on: under `make CC="heddle cc"` it names this command, which would
// otherwise start itself for ever.
static void add_host_compiler(struct words *command, const struct language *language) {
    for (size_t i = 0; i < COUNT_OF(language->variables) && !command->count; i++) {
        add_each_word(command, getenv(language->variables[i]));
        unsetenv(language->variables[i]);
    }
    for (const char *const *name = language->compilers; *name && !command->count; name++)
        if (program_find(*name) != *name) add(command, *name);
    if (!command->count)
        fatal("found no compiler such as %s; install one, or name one in %s",
              language->compilers[0], language->variables[0]);
}

static bool has_input(const struct words *arguments) {
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->items[i][0] != '-' || !arguments->items[i][1]) return true;
    return false;
}

// A question such as `-v` has no input, and linker flags would turn it into a link.
static bool links(const struct words *arguments) {
    return has_input(arguments) &&
           !HAS(arguments, "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--precompile", "-r");
}

// These come before the user's flags, whose folders may hold another runtime. With the two stubs
// loaded, libraries that were built elsewhere run on Heddle too.
static void add_link_flags(struct words *command) {
    const char *folder = installed_require("lib/heddle", "Heddle is not fully installed");
    ADD(command, format_text("-L%s", folder), "-Xlinker", "-rpath", "-Xlinker", folder);
    ADD(command, "-Wl,--push-state,--no-as-needed", "-lomp-heddle", "-l:libgomp.so.1",
        "-l:libomp.so.5", "-Wl,--pop-state");
}

// The CUDA toolkit, which has the device's libm, or NULL.
static const char *find_toolkit(const struct words *arguments) {
    const char *named = value_of(arguments, "--cuda-path=");
    if (named) return named;
    const char *above_nvcc = dirname(dirname(format_text("%s", program_find("nvcc"))));
    const char *roots[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda",
                           "/opt/cuda",         "/usr/lib/cuda",     above_nvcc};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (roots[i] && !access(format_text("%s/nvvm/libdevice/libdevice.10.bc", roots[i]), R_OK))
            return roots[i];
    return NULL;
}

// gpu.cfg suits the machine that built Heddle, and a package may be installed on another.
static void add_toolkit_flags(struct words *command, const struct words *arguments) {
    const char *toolkit = find_toolkit(arguments);
    if (!toolkit) toolkit = installed_path("lib/heddle/nvptx64/no-toolkit");
    add(command, format_text("--cuda-path=%s", toolkit));
}

// flang reads no gpu.cfg. It gets its libm, if there is one, with the device runtime.
static void add_flang_flags(struct words *command, const struct words *arguments) {
    if (program_find(command->items[0]) == command->items[0] && !strchr(command->items[0], '/'))
        fatal("found no %s; Fortran on a GPU needs the package flang-22", command->items[0]);
    ADD(command, "-fopenmp", "-nogpulib");
    if (!value_of(arguments, "--offload-arch=")) add(command, "--offload-arch=" HEDDLE_GPU_ARCH);
    // flang's default version is older than target regions.
    if (!value_of(arguments, "-fopenmp-version=")) ADD(command, "-Xflang", "-fopenmp-version=52");
    if (!links(arguments)) return;
    add_link_flags(command);
    ADD(command, "-Xlinker",
        format_text("--device-compiler=-B%s", installed_path("lib/heddle/nvptx64")));
    // Device code always has source lines, for the linker's errors.
    if (!value_of(arguments, "-g")) ADD(command, "-Xoffload-linker", "--strip-debug");
}

// These two complete a command that is empty, or holds the compiler of --compiler.
static void build_for_host(struct words *command, const struct language *language,
                           const struct words *arguments) {
    add_host_compiler(command, language);
    add(command, "-fopenmp");
    if (!language->is_fortran) ADD(command, "-isystem", installed_path("include/heddle"));
    if (links(arguments)) add_link_flags(command);
}

static void build_for_gpu(struct words *command, const struct language *language,
                          const struct words *arguments) {
    const char *configuration = installed_require(
        "lib/heddle/gpu.cfg", "this Heddle was built without GPU support, which needs "
                              "clang-22, clang-tools-22, libclang-22-dev and llvm-22-dev");
    if (!command->count) add(command, language->gpu_compiler);
    if (language->is_fortran) {
        add_flang_flags(command, arguments);
        return;
    }
    add(command, format_text("--config=%s", configuration));
    add_toolkit_flags(command, arguments);
}

// gpu.cfg names the target already, and clang would take a second mention for a second target.
static bool names_gpu_target(const char *word) {
    static const char option[] = "-fopenmp-targets=nvptx64";
    return strncmp(word, option, strlen(option)) == 0 && !strchr(word, ',');
}

static void show_word(const char *word) {
    if (*word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                    "0123456789+,-./:=@_")]) {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word; word++) *word == '\'' ? fputs("'\\''", stdout) : putchar(*word);
    putchar('\'');
}

static int show_command(const struct words *command) {
    for (size_t i = 0; i < command->count; i++) {
        show_word(command->items[i]);
        putchar(i + 1 < command->count ? ' ' : '\n');
    }
    return EXIT_SUCCESS;
}

static int compile(const struct language *language, char **argv) {
    struct words arguments = {0}, command = {0};
    const char *compiler = NULL;
    bool gpu = false, show = false;
    while (*++argv) {
        if (strcmp(*argv, "--gpu") == 0)
            gpu = true;
        else if (strcmp(*argv, "--show") == 0)
            show = true;
        else if (strncmp(*argv, "--compiler=", strlen("--compiler=")) == 0)
            compiler = strchr(*argv, '=') + 1;
        else if (strcmp(*argv, "--compiler") != 0)
            add(&arguments, *argv);
        else if (!(compiler = *++argv))
            usage_error("the option '--compiler' needs a value");
    }
    if (!arguments.count && !show) usage_error("no input files");
    if (links(&arguments) &&
        HAS(&arguments, "-static", "--static", "-static-pie", "-static-openmp"))
        fatal("Heddle is a shared library, so the program cannot be linked statically");

    add_each_word(&command, compiler);
    if (gpu)
        build_for_gpu(&command, language, &arguments);
    else
        build_for_host(&command, language, &arguments);
    for (size_t i = 0; i < arguments.count; i++)
        if (!gpu || !names_gpu_target(arguments.items[i])) add(&command, arguments.items[i]);
    if (show) return show_command(&command);
    // A question such as `--version` starts no job.
    if (gpu && language->is_fortran && has_input(&arguments) && !HAS(&arguments, "-###"))
        return flang_run(command.items);
    launch((char **)command.items);
}

static int cc_main(UNUSED int argc, char **argv) { return compile(&c, argv); }
static int cxx_main(UNUSED int argc, char **argv) { return compile(&cxx, argv); }
static int fc_main(UNUSED int argc, char **argv) { return compile(&fortran, argv); }

#define HELP(name, variable, usual, options, examples)                                             \
    "usage: heddle " name " [OPTION...] ARGUMENT...\n\n"                                           \
    "Runs your compiler with OpenMP turned on, and links the program to Heddle.\n"                 \
    "The compiler is $HEDDLE_" variable ", or else $" variable ", or else " usual ".\n\n"          \
    "Options (all others go to the compiler):\n" options "  --compiler NAME  use this compiler\n"  \
    "  --show           print the compiler's command line and do not run it\n\n"                   \
    "Examples:\n" examples
#define GPU_OPTION(compiler)                                                                       \
    "  --gpu            build target regions for NVIDIA GPUs, with " compiler " 22\n"

const struct command cc_command = {
    .name = "cc",
    .summary = "Compile and link C against Heddle",
    .help = HELP("cc", "CC", "cc", GPU_OPTION("clang"),
                 "  heddle cc -O2 solver.c -o solver\n"
                 "  CC=clang heddle cc -O2 -c solver.c\n"
                 "  heddle cc --gpu -O2 saxpy.c -o saxpy\n"
                 "  make CC='heddle cc --compiler clang'\n"),
    .main = cc_main,
};

const struct command cxx_command = {
    .name = "c++",
    .summary = "Compile and link C++ against Heddle",
    .help = HELP("c++", "CXX", "c++", GPU_OPTION("clang"),
                 "  heddle c++ -O2 solver.cpp -o solver\n"
                 "  CXX=clang++ heddle c++ -O2 -c solver.cpp\n"
                 "  heddle c++ --gpu -O2 saxpy.cpp -o saxpy\n"),
    .main = cxx_main,
};

const struct command fc_command = {
    .name = "fc",
    .summary = "Compile and link Fortran against Heddle",
    .help = HELP("fc", "FC", "gfortran", GPU_OPTION("flang"),
                 "  heddle fc -O2 solver.f90 -o solver\n"
                 "  FC=flang-22 heddle fc -O2 solver.f90 -o solver\n"
                 "  heddle fc --gpu -O2 jacobi.f90 -o jacobi\n"),
    .main = fc_main,
};
