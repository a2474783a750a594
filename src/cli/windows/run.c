// `heddle run` on Windows, where a process cannot become another: it starts the program and waits.
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "os/windows/swap.h"

#define CORE "libomp-heddle.dll"

enum { STATUS_CANNOT_EXECUTE = 126, STATUS_NOT_FOUND = 127 };

static void set_variable(const char *name, const char *value) {
    wchar_t *wide_name = to_wide(name), *wide_value = to_wide(value);
    if (!SetEnvironmentVariableW(wide_name, wide_value))
        fatal("cannot set %s: %s", name, error_text(GetLastError()));
    free(wide_name);
    free(wide_value);
}

static bool has_core(const char *folder) {
    char *path = format_text("%s\\" CORE, folder);
    wchar_t *wide = to_wide(path);
    bool exists = GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES;
    free(wide);
    free(path);
    return exists;
}

// The DLLs are beside the command, unless pip has put it among the scripts. Those are in PATH,
// where the DLLs would take the place of every program's runtime.
static char *find_dlls(void) {
    wchar_t *own = beside_own_image(L".");
    char *folder = from_wide(own);
    free(own);
    for (char *end; (end = strrchr(folder, '\\'));) {
        *end = '\0';
        if (has_core(folder)) return folder;
        char *in_wheel = format_text("%s\\share\\heddle\\bin", folder);
        if (has_core(in_wheel)) return in_wheel;
        free(in_wheel);
    }
    fatal("Heddle is not fully installed: " CORE " is not beside heddle.exe");
}

// For a program whose runtime is installed nowhere, and which so could not even be loaded. Heddle's
// folder comes last: another runtime that the program can find still serves what Heddle lacks.
static void add_to_path(const char *folder) {
    const char *before = getenv("PATH");
    char *path = before && *before ? format_text("%s;%s", before, folder) : NULL;
    set_variable("PATH", path ? path : folder);
    free(path);
}

// Each program splits its command line by rules of its own, so the rest is passed on as typed.
static wchar_t *command_line_after(int words) {
    wchar_t *at = GetCommandLineW();
    while (words--) {
        for (bool quoted = false; *at && (quoted || (*at != L' ' && *at != L'\t')); at++)
            quoted ^= *at == L'"';
        at += wcsspn(at, L" \t");
    }
    return at;
}

// The console tells the program of Ctrl+C too, and it is for the program to act on that.
static BOOL WINAPI leave_to_program(UNUSED DWORD event) { return TRUE; }

// If this command is killed, the program ends with it. What the program has started lives on.
static void tie_to_own_life(HANDLE process) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits))
        AssignProcessToJobObject(job, process);
}

static int launch(const char *name, wchar_t *line) {
    const char *folder = find_dlls();
    wchar_t *core = to_wide(format_text("%s\\" CORE, folder));
    add_to_path(folder);
    STARTUPINFOW startup;
    GetStartupInfoW(&startup);
    PROCESS_INFORMATION child;
    if (!CreateProcessW(NULL, line, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup,
                        &child)) {
        DWORD error = GetLastError();
        inform("cannot run '%s': %s", name, error_text(error));
        bool is_missing = error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND;
        exit(is_missing ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE);
    }
    const char *refusal = inject(child.hProcess, core);
    free(core);
    if (refusal) warn_user("'%s' keeps its own runtime: %s", name, refusal);
    tie_to_own_life(child.hProcess);
    SetConsoleCtrlHandler(leave_to_program, TRUE);
    ResumeThread(child.hThread);
    WaitForSingleObject(child.hProcess, INFINITE);
    DWORD status = EXIT_FAILURE;
    GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}

static int run_main(int argc, char **argv) {
    static const struct option options[] = {
        {"check", no_argument, NULL, 'c'}, {"virtual-gpu", no_argument, NULL, 'g'}, END_OF_OPTIONS};
    for (int option; (option = next_option(argc, argv, "", options)) != -1;) {
        if (option == 'g') fatal("the virtual GPU runs only on Linux");
        set_variable("KMP_CONSISTENCY_CHECK", "all");
    }
    if (optind == argc) usage_error("no program to run");
    return launch(argv[optind], command_line_after(1 + optind));
}

const struct command run_command = {
    .name = "run",
    .summary = "Run an existing OpenMP program on Heddle",
    .help = "usage: heddle run [--check] [--] PROGRAM [ARGUMENT...]\n\n"
            "Runs PROGRAM, and all that it starts, on Heddle in place of Microsoft's, Intel's,\n"
            "LLVM's or GCC's runtime. Arguments, Ctrl+C and the exit status pass through.\n\n"
            "Options:\n"
            "  --check  report misuse of barriers, worksharing, locks and tasks\n\n"
            "Examples:\n"
            "  heddle run -- solver.exe input.dat\n"
            "  heddle run -- python train.py\n",
    .main = run_main,
};
