// A new process's loader reads the program's list of imports from memory once its first thread
// runs. Until then the list can be replaced by a copy that has the core at its head.
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "os/windows/swap.h"

enum { GRANULE = 64 << 10, MOST_IMPORTS = 1024, PATH_ROOM = 1024 };

// What is added to the process. The image refers to its parts by offsets of 32 bits.
struct addition {
    IMAGE_THUNK_DATA names[2], addresses[2];
    WORD hint;
    char routine[sizeof TAKE_OVER_EXPORT];
    char path[PATH_ROOM];
    IMAGE_IMPORT_DESCRIPTOR imports[MOST_IMPORTS + 2];
};

struct target {
    HANDLE process;
    char *image, *headers_at; // Addresses in that process.
    IMAGE_NT_HEADERS headers;
};

static bool fetch(const struct target *target, const void *from, void *to, size_t size) {
    return ReadProcessMemory(target->process, from, to, size, NULL);
}

static bool read_headers(struct target *target) {
    enum { IMAGE_BASE_OFFSET = 0x10 }; // In the process's environment block.
    PROCESS_BASIC_INFORMATION basics;
    IMAGE_DOS_HEADER start;
    if (NtQueryInformationProcess(target->process, ProcessBasicInformation, &basics, sizeof basics,
                                  NULL) ||
        !fetch(target, (char *)basics.PebBaseAddress + IMAGE_BASE_OFFSET, (void *)&target->image,
               sizeof target->image) ||
        !fetch(target, target->image, &start, sizeof start))
        return false;
    target->headers_at = target->image + start.e_lfanew;
    return fetch(target, target->headers_at, &target->headers, sizeof target->headers);
}

// The loader reads the path in the system's code page.
static bool spell_path(const wchar_t *path, char text[PATH_ROOM]) {
    BOOL lossy = FALSE;
    bool is_unicode = GetACP() == CP_UTF8;
    return WideCharToMultiByte(CP_ACP, is_unicode ? 0 : WC_NO_BEST_FIT_CHARS, path, -1, text,
                               PATH_ROOM, NULL, is_unicode ? NULL : &lossy) &&
           !lossy;
}

// A short path is in ASCII, and so reads the same in a process with another code page.
static bool spell_core(const wchar_t *core, char text[PATH_ROOM]) {
    bool is_ascii = true;
    for (const wchar_t *at = core; *at; at++) is_ascii &= *at < 128;
    if (is_ascii) return spell_path(core, text);
    // The file keeps its own name, by which the other DLLs ask for it.
    wchar_t path[PATH_ROOM];
    const wchar_t *name = wcsrchr(core, L'\\');
    DWORD length = GetShortPathNameW(core, path, PATH_ROOM);
    if (!length || length + wcslen(name) >= PATH_ROOM) return spell_path(core, text);
    memcpy(wcsrchr(path, L'\\'), name, (wcslen(name) + 1) * sizeof *name);
    return spell_path(path, text);
}

static bool copy_imports(const struct target *target, struct addition *addition) {
    DWORD table =
        target->headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    const IMAGE_IMPORT_DESCRIPTOR *from = (const void *)(target->image + table);
    for (unsigned i = 0; table && i <= MOST_IMPORTS; i++) {
        if (!fetch(target, from + i, &addition->imports[i + 1], sizeof *from)) return false;
        if (!addition->imports[i + 1].Name) return true;
    }
    return false;
}

static char *allocate_above_image(const struct target *target) {
    char *at = target->image + align_up(target->headers.OptionalHeader.SizeOfImage, GRANULE);
    for (; at - target->image < INT32_MAX - GRANULE; at += GRANULE)
        if (VirtualAllocEx(target->process, at, sizeof(struct addition), MEM_RESERVE | MEM_COMMIT,
                           PAGE_READWRITE))
            return at;
    return NULL;
}

static bool write_headers(const struct target *target) {
    size_t size = sizeof target->headers;
    DWORD before;
    if (!VirtualProtectEx(target->process, target->headers_at, size, PAGE_READWRITE, &before))
        return false;
    BOOL written =
        WriteProcessMemory(target->process, target->headers_at, &target->headers, size, NULL);
    VirtualProtectEx(target->process, target->headers_at, size, before, &before);
    return written;
}

static bool add_import(struct target *target, struct addition *addition) {
    char *remote = copy_imports(target, addition) ? allocate_above_image(target) : NULL;
    if (!remote) return false;
#define OFFSET(field) (DWORD)(remote - target->image + offsetof(struct addition, field))
    memcpy(addition->routine, TAKE_OVER_EXPORT, sizeof addition->routine);
    addition->names[0].u1.AddressOfData = addition->addresses[0].u1.AddressOfData = OFFSET(hint);
    addition->imports[0] = (IMAGE_IMPORT_DESCRIPTOR){
        .OriginalFirstThunk = OFFSET(names), .Name = OFFSET(path), .FirstThunk = OFFSET(addresses)};
    IMAGE_DATA_DIRECTORY *tables = target->headers.OptionalHeader.DataDirectory;
    tables[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress = OFFSET(imports);
    tables[IMAGE_DIRECTORY_ENTRY_IMPORT].Size += sizeof *addition->imports;
    // The loader would trust addresses that were worked out ahead of time, and skip the list.
    tables[IMAGE_DIRECTORY_ENTRY_BOUND_IMPORT] = (IMAGE_DATA_DIRECTORY){0};
    return WriteProcessMemory(target->process, remote, addition, sizeof *addition, NULL) &&
           write_headers(target);
}

const char *inject(HANDLE process, const wchar_t *core) {
    struct target target = {.process = process};
    if (!read_headers(&target)) return "its memory cannot be read";
    if (target.headers.FileHeader.Machine != IMAGE_FILE_MACHINE_AMD64)
        return "it is not a program for x86-64";
    // Without this table the loader would take the new list's pages for the ones to make writable.
    if (!target.headers.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IAT].VirtualAddress)
        return "it has no table of imported addresses";
    struct addition *addition = allocate_zeroed(1, sizeof *addition, "a list of imports");
    const char *refusal = !spell_core(core, addition->path)
                              ? "the path of Heddle has characters that the loader cannot read"
                          : !add_import(&target, addition) ? "its imports cannot be changed"
                                                           : NULL;
    free(addition);
    return refusal;
}
