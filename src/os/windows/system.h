// Windows' headers, and what the files of this folder share.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#include <winternl.h>

#include "base/compiler.h"

// The linker's name for the start of the DLL or program that this code is part of.
extern IMAGE_DOS_HEADER own_image __asm__("__ImageBase");

// Between the UTF-8 of the portable code and Windows' UTF-16. Release the result with free().
wchar_t *to_wide(const char *text);
char *from_wide(const wchar_t *text);

// Windows' words for an error, in a buffer that the calling thread keeps until its next call.
const char *error_text(DWORD error);

// The full path of a loaded module, or NULL. Release it with free().
wchar_t *module_file(HMODULE module);

// The path of the file `name` in the folder of this DLL or program. Release it with free().
wchar_t *beside_own_image(const wchar_t *name);

// Whether the caller runs inside the loader: in a DllMain, or in a DLL's constructor or destructor.
// No thread can begin or end until it has left.
bool holds_loader_lock(void);

// Windows starts a thread on the process's CPUs, in one processor group. A new thread calls this
// with its creator's CPUs, which it would have inherited on Linux.
struct cpu_mask;
void affinity_inherit(const struct cpu_mask *cpus);
