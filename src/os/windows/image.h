// The tables of a program or DLL that the loader has mapped.
#pragma once

#include "os/windows/system.h"

static inline void *image_at(HMODULE image, DWORD offset) { return (char *)image + offset; }

static inline IMAGE_NT_HEADERS *image_headers(HMODULE image) {
    return image_at(image, ((const IMAGE_DOS_HEADER *)image)->e_lfanew);
}

// One of IMAGE_DIRECTORY_ENTRY_*, or NULL when the image has none.
void *image_table(HMODULE image, unsigned which);

// What the image itself defines under an exported name; NULL also for a name that it forwards.
// Unlike GetProcAddress, this never makes the loader start a DLL before its turn.
void *image_export(HMODULE image, const char *name);
void *image_export_numbered(HMODULE image, unsigned ordinal);

// What an image takes from one DLL. The two lists end with a zero.
struct imports {
    const char *library;
    const IMAGE_THUNK_DATA *names;
    IMAGE_THUNK_DATA *addresses;
};

// Fills in the imports from the image's DLL of that number, from 0; false after the last. Those
// that are bound on first use come after the others.
bool image_imports(HMODULE image, unsigned number, struct imports *imports);

// NULL for a routine that is imported by its ordinal.
const char *import_name(HMODULE image, const IMAGE_THUNK_DATA *name);

// Calls `visit` for the program and then for each DLL, until it returns something other than NULL.
void *images_search(void *(*visit)(HMODULE image, const void *argument), const void *argument);
