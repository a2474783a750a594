#include "os/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cancellation.h"

int os_process_id(void) { return getpid(); }
char **os_environment(void) { return environ; }
const char *os_program_name(void) { return program_invocation_short_name; }
bool os_is_privileged(void) { return getauxval(AT_SECURE); }

void os_host_name(char name[OS_HOST_NAME_SIZE]) {
    memset(name, 0, OS_HOST_NAME_SIZE);
    gethostname(name, OS_HOST_NAME_SIZE - 1);
}

// The folder has a link for each thread, and two more.
unsigned os_process_thread_count(void) {
    struct stat folder;
    return stat("/proc/self/task", &folder) ? 0 : (unsigned)folder.st_nlink - 2;
}

// The state follows the thread's name, which stands in parentheses and may hold any character.
bool os_thread_is_runnable(int id) {
    HOLD_CANCELLATION();
    char text[64] = "";
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", id);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const char *name_end =
        read(file, text, sizeof text) > 0 ? memrchr(text, ')', sizeof text - 2) : NULL;
    close(file);
    return name_end && name_end[2] != 'S';
}

size_t os_ask_command(const char *const arguments[], char *answer, size_t size) {
    static const char in_this_library;
    HOLD_CANCELLATION();
    Dl_info library;
    char command[PATH_MAX];
    int ends[2];
    if (!dladdr(&in_this_library, &library) || pipe2(ends, O_CLOEXEC)) return 0;
    const char *slash = strrchr(library.dli_fname, '/');
    snprintf(command, sizeof command, "%.*s../../bin/heddle",
             slash ? (int)(slash + 1 - library.dli_fname) : 0, library.dli_fname);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    int error = posix_spawn(&child, command, &actions, NULL, (char **)arguments, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    ssize_t length = 0;
    while (!error && (length = read(ends[0], answer, size)) < 0 && errno == EINTR) continue;
    close(ends[0]);
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
    return length > 0 ? (size_t)length : 0;
}
