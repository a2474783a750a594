// The part of tests/host/check.c that is particular to Windows.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "check.h"
#include "include/posix.h"

enum { STATUS_HUNG = 128 + 14 };

void errx(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(status);
}

// A runtime that the loader finds first is used in silence, so every program looks.
__attribute__((constructor)) static void require_heddle(void) {
    static const char *const others[] = {"libgomp-1", "libomp", "libiomp5md", "vcomp140"};
    bool on_heddle = GetModuleHandleA("libomp-heddle.dll");
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (GetModuleHandleA(others[i]) && on_heddle == !!getenv("CHECK_ANY_RUNTIME"))
            errx(EXIT_FAILURE, "%s.dll is %sHeddle's", others[i], on_heddle ? "" : "not ");
}

static _Atomic ULONGLONG deadline;

static DWORD WINAPI watch(void *ready) {
    SetEvent(ready);
    while (!deadline || GetTickCount64() < deadline) Sleep(1000);
    fflush(stdout);
    return TerminateProcess(GetCurrentProcess(), STATUS_HUNG);
}

// The watching thread must have begun before a case takes the loader's lock.
unsigned check_alarm(unsigned seconds) {
    static HANDLE ready;
    if (!ready) {
        ready = CreateEventA(NULL, TRUE, FALSE, NULL);
        CloseHandle(CreateThread(NULL, 0, watch, ready, 0, NULL));
        WaitForSingleObject(ready, INFINITE);
    }
    fflush(stdout); // Windows has no buffering by lines.
    ULONGLONG now = GetTickCount64(), before = deadline;
    deadline = seconds ? now + seconds * 1000ULL : 0;
    return before > now ? (unsigned)((before - now) / 1000 + 1) : 0;
}

// The settings come first in the block, and so hide any others of their names.
static char *environment_with(const char *const *settings) {
    static char block[1 << 16];
    char *end = block;
    for (; *settings; settings++) end += sprintf(end, "%s", *settings) + 1;
    const char *added_end = end;
    for (char **entry = _environ; *entry; entry++) {
        bool is_hidden = false;
        for (const char *added = block; added < added_end; added += strlen(added) + 1)
            is_hidden |= _strnicmp(added, *entry, strcspn(added, "=") + 1) == 0;
        if (!is_hidden && strlen(*entry) + 2 < (size_t)(block + sizeof block - end))
            end += sprintf(end, "%s", *entry) + 1;
    }
    *end = '\0';
    return block;
}

static void read_without_returns(HANDLE from, char *text, size_t room) {
    char byte;
    for (DWORD count; ReadFile(from, &byte, 1, &count, NULL) && count;) {
        if (byte == '\r' || room == 1) continue;
        *text++ = byte;
        room--;
    }
}

struct outcome check_spawn(const char *scenario, const char *const *settings) {
    char self[MAX_PATH], line[2 * MAX_PATH];
    GetModuleFileNameA(NULL, self, sizeof self);
    snprintf(line, sizeof line, "\"%s\" --here %s", self, scenario);
    HANDLE output, input;
    CHECK(CreatePipe(&input, &output, &(SECURITY_ATTRIBUTES){.bInheritHandle = TRUE}, 0));
    STARTUPINFOA startup = {sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = output,
                            .hStdError = output};
    PROCESS_INFORMATION child;
    unsigned remaining = check_alarm(0); // The child has its own limit.
    CHECK(CreateProcessA(self, line, NULL, NULL, TRUE, 0, environment_with(settings), NULL,
                         &startup, &child));
    CloseHandle(output);
    struct outcome outcome = {0};
    read_without_returns(input, outcome.output, sizeof outcome.output);
    WaitForSingleObject(child.hProcess, INFINITE);
    DWORD status;
    GetExitCodeProcess(child.hProcess, &status);
    outcome.status = (int)status;
    CloseHandle(input);
    CloseHandle(child.hProcess);
    CloseHandle(child.hThread);
    check_alarm(remaining);
    return outcome;
}
