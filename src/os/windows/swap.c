// The loader fills in a table of addresses for each DLL that an image imports from. Where that DLL
// is an OpenMP runtime, this file writes Heddle's addresses over them, before the image's code has
// run. The other runtime stays loaded and idle.
#include "os/windows/swap.h"

#include <stdlib.h>
#include <string.h>

#include "base/atomic.h"
#include "base/message.h"
#include "os/windows/image.h"

// The core's other exports are numbered from here: see scripts/windows-exports.
enum { LLVM_ORDINAL_LIMIT = 4096 };

// How the names of a family of runtimes begin. Wheels add a hash, and Microsoft a version.
static const struct family {
    const char *stem;
    const char *prefix;   // Of the core's exports that are this family's own forms.
    bool has_usual_forms; // Its other names lead to the core's exports of the same name.
    bool has_ordinals;
} families[] = {
    {"vcomp", "vcomp_", false, false},
    {"libgomp", "", true, false},
    {"libomp", "llvm_", true, true},
    {"libiomp5", "llvm_", true, true},
};

static const struct family *family_of(const char *library) {
    for (const struct family *each = families; each < families + COUNT_OF(families); each++) {
        size_t length = strlen(each->stem);
        if (strncasecmp(library, each->stem, length) == 0 &&
            (strchr("-._0123456789", library[length]) || !strncasecmp(library + length, "md", 2)))
            return each;
    }
    return NULL;
}

static void *own_form(const struct family *family, HMODULE image, const IMAGE_THUNK_DATA *import) {
    HMODULE core = (HMODULE)&own_image;
    const char *name = import_name(image, import);
    if (!name) {
        unsigned ordinal = IMAGE_ORDINAL(import->u1.Ordinal);
        bool is_known = family->has_ordinals && ordinal < LLVM_ORDINAL_LIMIT;
        return is_known ? image_export_numbered(core, ordinal) : NULL;
    }
    char prefixed[128];
    snprintf(prefixed, sizeof prefixed, "%s%s", family->prefix, name);
    void *found = image_export(core, prefixed);
    return found || !family->has_usual_forms ? found : image_export(core, name);
}

static void write_address(IMAGE_THUNK_DATA *slot, void *address) {
    DWORD before;
    if (slot->u1.Function == (uintptr_t)address) return;
    // The page may hold code as well, which another thread could be running.
    if (!VirtualProtect(slot, sizeof *slot, PAGE_EXECUTE_READWRITE, &before) &&
        !VirtualProtect(slot, sizeof *slot, PAGE_READWRITE, &before))
        fatal("cannot put a DLL on Heddle: %s", error_text(GetLastError()));
    slot->u1.Function = (uintptr_t)address;
    VirtualProtect(slot, sizeof *slot, before, &before);
}

static void refuse(HMODULE image, const struct imports *imports, const IMAGE_THUNK_DATA *import) {
    wchar_t *path = module_file(image);
    char *narrow = from_wide(path ? path : L"a DLL"), numbered[32];
    const char *name = import_name(image, import);
    snprintf(numbered, sizeof numbered, "routine %u", (unsigned)IMAGE_ORDINAL(import->u1.Ordinal));
    warn_user("%s stays on %s, because Heddle lacks its %s", narrow, imports->library,
              name ? name : numbered);
    free(narrow);
    free(path);
}

// All of a runtime's routines or none: the two know nothing of each other's teams.
static void swap_runtime(HMODULE image, const struct imports *imports) {
    const struct family *family = family_of(imports->library);
    if (!family) return;
    for (const IMAGE_THUNK_DATA *each = imports->names; each->u1.Ordinal; each++) {
        if (own_form(family, image, each)) continue;
        refuse(image, imports, each);
        return;
    }
    for (size_t i = 0; imports->names[i].u1.Ordinal; i++)
        write_address(&imports->addresses[i], own_form(family, image, &imports->names[i]));
}

// Windows has no variable that makes child processes load a DLL, so the calls that start them are
// taken over too. A child that cannot have Heddle, such as a 32-bit one, runs as it would have.
static BOOL release_child(BOOL started, DWORD flags, const PROCESS_INFORMATION *child) {
    if (!started) return FALSE;
    wchar_t *core = module_file((HMODULE)&own_image);
    if (core) inject(child->hProcess, core);
    free(core);
    if (!(flags & CREATE_SUSPENDED)) ResumeThread(child->hThread);
    return started;
}

#define FOLLOW(kind, character)                                                                    \
    typedef character character_##kind;                                                            \
    static BOOL WINAPI create_process_##kind(                                                      \
        const character_##kind *program, character_##kind *line, SECURITY_ATTRIBUTES *of_process,  \
        SECURITY_ATTRIBUTES *of_thread, BOOL inherits, DWORD flags, void *environment,             \
        const character_##kind *folder, STARTUPINFO##kind *startup, PROCESS_INFORMATION *child) {  \
        return release_child(CreateProcess##kind(program, line, of_process, of_thread, inherits,   \
                                                 flags | CREATE_SUSPENDED, environment, folder,    \
                                                 startup, child),                                  \
                             flags, child);                                                        \
    }
FOLLOW(A, char)
FOLLOW(W, wchar_t)

static void follow_children(HMODULE image, const struct imports *imports) {
    for (size_t i = 0; imports->names[i].u1.Ordinal; i++) {
        const char *name = import_name(image, &imports->names[i]);
        if (name && strcmp(name, "CreateProcessA") == 0)
            write_address(&imports->addresses[i], (void *)create_process_A);
        if (name && strcmp(name, "CreateProcessW") == 0)
            write_address(&imports->addresses[i], (void *)create_process_W);
    }
}

// The real calls go on through the imports of this DLL, which is set before the first swap.
static HMODULE kernel;

// `has_run` is not NULL for an image whose code may already have used its own runtime.
static void *swap_image(HMODULE image, const void *has_run) {
    if (image == (HMODULE)&own_image || image == kernel) return NULL;
    struct imports imports;
    for (unsigned i = 0; image_imports(image, i, &imports); i++) {
        if (!has_run) swap_runtime(image, &imports);
        follow_children(image, &imports);
    }
    return NULL;
}

// Since Windows 8 the loader calls this when it has bound a DLL's imports, before the DllMain.
struct loaded_dll {
    ULONG flags;
    const UNICODE_STRING *path, *name;
    HMODULE image;
};

static void CALLBACK on_loader_event(ULONG reason, const struct loaded_dll *dll,
                                     UNUSED void *context) {
    enum { LOADED = 1 };
    if (reason == LOADED) swap_image(dll->image, NULL);
}

static void take_over(bool program_has_run) {
    static _Atomic bool has_begun;
    if (exchange_relaxed(&has_begun, true)) return;
    kernel = GetModuleHandleW(L"kernel32.dll");
    images_search(swap_image, program_has_run ? &kernel : NULL);
    typedef NTSTATUS NTAPI listen(ULONG flags, __typeof__(on_loader_event) *, void *, void **);
    listen *call = image_export(GetModuleHandleW(L"ntdll.dll"), "LdrRegisterDllNotification");
    void *cookie;
    if (!call || call(0, on_loader_event, NULL, &cookie))
        warn_user(
            "Windows does not report the DLLs that it loads, so they keep their own runtimes");
}

static void take_over_later_dlls(void) { take_over(true); }
VERSIONED_ALIAS(take_over_later_dlls, TAKE_OVER_EXPORT "@@HEDDLE", 0);

// No DllMain of the program's has run yet, since the core is its first import.
void swap_if_injected(void) {
    HMODULE program = GetModuleHandleW(NULL);
    struct imports first;
    if (!image_imports(program, 0, &first) || !first.names->u1.Ordinal) return;
    const char *name = import_name(program, first.names);
    if (name && strcmp(name, TAKE_OVER_EXPORT) == 0) take_over(false);
}

typedef void runtime_listener(HMODULE user, HMODULE runtime);

// An import that is bound on first use leads into its own image until then.
static void *tell_runtimes(HMODULE image, const void *listener) {
    struct imports imports;
    for (unsigned i = 0; image_imports(image, i, &imports); i++) {
        void *runtime = NULL;
        if (family_of(imports.library))
            RtlPcToFileHeader((void *)imports.addresses->u1.Function, &runtime);
        if (runtime && runtime != image) ((runtime_listener *)listener)(image, runtime);
    }
    return NULL;
}

// For heddle.info() in Python: the DLL that really serves each image that asks for a runtime.
static void list_runtimes(runtime_listener *listener) {
    images_search(tell_runtimes, (const void *)listener);
}
VERSIONED_ALIAS(list_runtimes, "heddle_list_runtimes@@HEDDLE", 0);
