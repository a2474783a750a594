#include "os/windows/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

enum { LONGEST_PATH = 32768 };

wchar_t *to_wide(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = allocate_zeroed(length, sizeof *wide, "a text");
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

char *from_wide(const wchar_t *text) {
    int length = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = allocate_zeroed(length, 1, "a text");
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, length, NULL, NULL);
    return narrow;
}

const char *error_text(DWORD error) {
    static _Thread_local char text[160];
    DWORD length = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                                      FORMAT_MESSAGE_MAX_WIDTH_MASK,
                                  NULL, error, 0, text, sizeof text, NULL);
    while (length && strchr(". \r\n", text[length - 1])) text[--length] = '\0';
    if (!length) snprintf(text, sizeof text, "error %lu of Windows", error);
    return text;
}

wchar_t *module_file(HMODULE module) {
    wchar_t *path = allocate_zeroed(LONGEST_PATH, sizeof *path, "a path");
    if (GetModuleFileNameW(module, path, LONGEST_PATH)) return path;
    free(path);
    return NULL;
}

wchar_t *beside_own_image(const wchar_t *name) {
    wchar_t *own = module_file((HMODULE)&own_image);
    const wchar_t *last_separator = own ? wcsrchr(own, L'\\') : NULL;
    size_t folder_length = last_separator ? last_separator + 1 - own : 0;
    size_t name_size = wcslen(name) + 1;
    wchar_t *path = reallocate(own, folder_length + name_size, sizeof *path, "a path");
    memcpy(path + folder_length, name, name_size * sizeof *name);
    return path;
}

// The process's environment block has pointed to that lock from this offset in every release.
bool holds_loader_lock(void) {
    enum { LOADER_LOCK_OFFSET = 0x110 };
    const char *process = (const char *)NtCurrentTeb()->ProcessEnvironmentBlock;
    const CRITICAL_SECTION *lock = *(CRITICAL_SECTION *const *)(process + LOADER_LOCK_OFFSET);
    return (uintptr_t)lock->OwningThread == GetCurrentThreadId();
}
