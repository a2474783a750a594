#include "os/windows/libc.h"

#include <string.h>

#include "base/alloc.h"
#include "os/windows/system.h"

char *strndup(const char *text, size_t most) {
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

// The C library's own would return a block that heap.c cannot free.
char *strdup(const char *_Src) { return strndup(_Src, SIZE_MAX); }

int pause(void) {
    for (;;) Sleep(INFINITE);
}

// A program from Microsoft's compiler keeps its unwritten output in a C library of its own.
void exit_at_once(int status) {
    HMODULE other = GetModuleHandleW(L"ucrtbase.dll");
    void *(*stream)(unsigned) = other ? (void *)GetProcAddress(other, "__acrt_iob_func") : NULL;
    int (*flush)(void *) = other ? (void *)GetProcAddress(other, "fflush") : NULL;
    if (stream && flush) flush(stream(STDOUT_FILENO));
    fflush(stderr);
    for (;;) TerminateProcess(GetCurrentProcess(), status);
}

FILE *open_stream(const char *path, const char *mode) {
    wchar_t *wide_path = to_wide(path), *wide_mode = to_wide(mode);
    wchar_t *private = wcschr(wide_mode, L'e');
    if (private) *private = L'N';
    FILE *stream = _wfopen(wide_path, wide_mode);
    free(wide_path);
    free(wide_mode);
    return stream;
}

// The result is never released, as `environ` is not.
char **os_environment(void) {
    wchar_t *block = GetEnvironmentStringsW();
    size_t count = 0;
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1) count++;
    char **entries = allocate_zeroed(count + 1, sizeof *entries, "the environment");
    const wchar_t *entry = block;
    for (size_t i = 0; i < count; i++, entry += wcslen(entry) + 1) {
        entries[i] = from_wide(entry);
        for (char *at = entries[i]; *at && *at != '='; at++)
            if (*at >= 'a' && *at <= 'z') *at += 'A' - 'a';
    }
    if (block) FreeEnvironmentStringsW(block);
    return entries;
}

// The result is never released, as that of getenv is not.
char *current_variable(const char *name) {
    wchar_t *wide_name = to_wide(name);
    DWORD size = GetEnvironmentVariableW(wide_name, NULL, 0);
    wchar_t *wide = allocate_zeroed(size, sizeof *wide, "the environment");
    GetEnvironmentVariableW(wide_name, wide, size);
    char *value = size ? from_wide(wide) : NULL;
    free(wide);
    free(wide_name);
    return value;
}
