// How the command starts on Windows, and the subcommands that it lacks there.
#include <stdlib.h>

#include "base/alloc.h"
#include "cli/command.h"
#include "os/windows/system.h"

int main(int argc, char **argv);

static UINT console_code_page;

static void restore_console(void) { SetConsoleOutputCP(console_code_page); }

// The command reads and writes UTF-8.
int wmain(int argc, wchar_t **wide) {
    static char **argv;
    argv = allocate_zeroed(argc + 1, sizeof *argv, "the arguments");
    for (int i = 0; i < argc; i++) argv[i] = from_wide(wide[i]);
    console_code_page = GetConsoleOutputCP();
    if (argc > 1 && wcscmp(wide[1], L"run") != 0 && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
    return main(argc, argv);
}

static int refuse(UNUSED int argc, char **argv) {
    fatal("'heddle %s' runs only on Linux", argv[0]);
}

#define ONLY_ON_LINUX(id, word)                                                                    \
    const struct command id##_command = {                                                          \
        .name = (word), .help = "'heddle " word "' runs only on Linux.\n", .main = refuse}

ONLY_ON_LINUX(cc, "cc");
ONLY_ON_LINUX(cxx, "c++");
ONLY_ON_LINUX(fc, "fc");
ONLY_ON_LINUX(profile, "profile");
ONLY_ON_LINUX(enable, "enable");
ONLY_ON_LINUX(disable, "disable");
ONLY_ON_LINUX(variables, "variables");
ONLY_ON_LINUX(locate, "locate");
