// `heddle enable` and `heddle disable`: make Heddle the default of a conda environment or
// virtualenv.
//
// A file in site-packages serves every Python of the environment, and so its Jupyter kernels,
// however it is started. Lines that run on activation serve all other programs. Each line that is
// added ends in a mark, by which it is found again, and does nothing once Heddle has been
// uninstalled.
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/installed.h"
#include "cli/variables.h"

#define MARK " # Added by 'heddle enable'.\n"
#define DEACTIVATE_FUNCTION "deactivate () {\n" // As both venv and virtualenv write it.

struct environment {
    const char *prefix;
    bool is_conda;
};

static struct environment active_environment(int argc, char **argv) {
    static const struct option options[] = {END_OF_OPTIONS};
    next_option(argc, argv, "", options);
    if (optind < argc) usage_error("unexpected argument '%s'", argv[optind]);
    const char *venv = getenv("VIRTUAL_ENV"), *conda = getenv("CONDA_PREFIX");
    struct environment found = {venv && *venv ? venv : conda, !venv || !*venv};
    if (!found.prefix || !*found.prefix)
        fatal("no environment is active: neither VIRTUAL_ENV nor CONDA_PREFIX is set");
    const char *sign = found.is_conda ? "conda-meta" : "pyvenv.cfg";
    if (access(format_text("%s/%s", found.prefix, sign), F_OK))
        fatal("'%s' is not an environment: it has no %s", found.prefix, sign);
    return found;
}

// The lines of the file that Heddle did not add; empty if there is no file.
static char *own_lines_of(const char *path) {
    char *kept = "", *line = NULL;
    FILE *file = fopen(path, "re");
    if (!file && errno != ENOENT) fatal("cannot read '%s': %s", path, strerror(errno));
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;)
        if (!strstr(line, MARK)) kept = format_text("%s%s", kept, line);
    if (file) fclose(file);
    return kept;
}

static void make_folders_above(const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(format_text("%.*s", (int)(slash - path), path), 0777);
}

// The old file stays whole if the new one cannot be written.
static void replace_file(const char *path, const char *text) {
    char *draft = format_text("%s.heddle-new", path);
    make_folders_above(path);
    struct stat old;
    FILE *file = fopen(draft, "we");
    bool is_written = file && fputs(text, file) >= 0 &&
                      (stat(path, &old) || !fchmod(fileno(file), old.st_mode & 07777));
    if (file && !fclose(file) && is_written && !rename(draft, path)) return;
    int error = errno;
    unlink(draft);
    fatal("cannot write '%s': %s", path, strerror(error));
}

// A file that is wholly Heddle's. Without text it goes, with up to `depth` folders that it leaves
// empty.
static void set_file(char *path, const char *text, int depth) {
    if (text) return replace_file(path, text);
    if (unlink(path) && errno != ENOENT) fatal("cannot remove '%s': %s", path, strerror(errno));
    while (depth--) {
        *strrchr(path, '/') = '\0';
        rmdir(path);
    }
}

// A line break in a path would part a line from its mark.
static const char *switching_line(const char *state) {
    const char *command = shell_word(installed_path("bin/heddle"));
    if (strchr(command, '\n')) fatal("move Heddle to a path without a line break");
    return format_text("if [ -x %s ]; then eval \"$(%s variables %s)\"; fi" MARK, command, command,
                       state);
}

static void switch_conda(const char *prefix, bool on) {
    set_file(format_text("%s/etc/conda/activate.d/heddle.sh", prefix),
             on ? switching_line("on") : NULL, 1);
    set_file(format_text("%s/etc/conda/deactivate.d/heddle.sh", prefix),
             on ? switching_line("off") : NULL, 3);
}

// The script calls `deactivate nondestructive` first, and so the line that switches on comes last.
static void switch_virtualenv(const char *prefix, bool on) {
    char *path = format_text("%s/bin/activate", prefix), *text = own_lines_of(path);
    const char *function = strstr(text, DEACTIVATE_FUNCTION);
    if (!function) {
        if (on) warn_user("'%s' is not the usual script, so only Python is switched", path);
        return;
    }
    int head = (int)(function - text + strlen(DEACTIVATE_FUNCTION));
    if (on) {
        // A last line without its end stays last, so that it comes back as it was.
        int whole = (int)(strrchr(text, '\n') + 1 - text);
        text = format_text("%.*s    %s%.*s%s%s", head, text, switching_line("off"), whole - head,
                           text + head, switching_line("on"), text + whole);
    }
    replace_file(path, text);
}

static char *python_bytes(const char *text) {
    char *literal = "";
    for (const unsigned char *each = (const unsigned char *)text; *each; each++) {
        bool is_plain = *each >= ' ' && *each <= '~' && *each != '"' && *each != '\\';
        literal = format_text(is_plain ? "%s%c" : "%s\\x%02x", literal, *each);
    }
    return format_text("b\"%s\"", literal);
}

// The folder comes last in the search, so a package that the environment has itself is preferred.
static const char *importing_line(void) {
    return format_text(
        "import os, sys; lent = os.fsdecode(%s); os.path.isdir(lent + '/heddle') and "
        "(sys.path.append(lent), __import__('heddle'), sys.path.remove(lent))" MARK,
        python_bytes(installed_path("share/heddle/python")));
}

static void switch_python(const char *prefix, bool on) {
    glob_t found;
    if (chdir(prefix) || glob("lib/python3*/site-packages", 0, NULL, &found)) return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        set_file(format_text("%s/heddle-enabled.pth", found.gl_pathv[i]),
                 on ? importing_line() : NULL, 0);
    globfree(&found);
}

static const char *switch_environment(int argc, char **argv, bool on) {
    struct environment active = active_environment(argc, argv);
    (active.is_conda ? switch_conda : switch_virtualenv)(active.prefix, on);
    switch_python(active.prefix, on);
    return active.prefix;
}

static int enable_main(int argc, char **argv) {
    loader_variables(true); // It refuses a broken installation before anything is changed.
    printf("Heddle is enabled in %s.\n"
           "Python and its Jupyter kernels get it from their next start, and other programs from\n"
           "the next activation.\n",
           switch_environment(argc, argv, true));
    return EXIT_SUCCESS;
}

static int disable_main(int argc, char **argv) {
    printf("Heddle is disabled in %s.\n", switch_environment(argc, argv, false));
    const char *preload = getenv("LD_PRELOAD");
    if (preload && strcmp(preload, loader_variables(false).at[0].value) != 0)
        puts("To take this shell off it too: eval \"$(heddle variables off)\"");
    return EXIT_SUCCESS;
}

const struct command enable_command = {
    .name = "enable",
    .summary = "Make Heddle the default of the active conda environment or virtualenv",
    .help = "usage: heddle enable\n\n"
            "Puts the Python of the active virtualenv or conda environment on Heddle, with its\n"
            "Jupyter kernels, and every program that is run while the environment is active.\n"
            "'heddle disable' undoes it.\n\n"
            "Examples:\n"
            "  conda activate science && heddle enable\n"
            "  VIRTUAL_ENV=/opt/venv heddle enable\n",
    .main = enable_main,
};

const struct command disable_command = {
    .name = "disable",
    .summary = "Undo 'heddle enable'",
    .help = "usage: heddle disable\n\n"
            "Removes all that 'heddle enable' added to the active virtualenv or conda\n"
            "environment. Programs that are running keep their runtime.\n\n"
            "Examples:\n"
            "  heddle disable\n",
    .main = disable_main,
};
