#include "os/library.h"

#include <stdlib.h>
#include <string.h>

#include "os/windows/image.h"

const char os_path_separator[] = ";";

static _Thread_local DWORD open_error;

// A bare name is looked for beside Heddle first. What the DLL needs is looked for beside the DLL.
void *os_library_open(const char *path) {
    wchar_t *wide = to_wide(path);
    for (wchar_t *at = wide; (at = wcschr(at, L'/'));) *at = L'\\';
    bool is_bare = !wcspbrk(wide, L"\\:");
    bool is_absolute = wide[0] == L'\\' || (wide[0] && wide[1] == L':');
    wchar_t *beside = is_bare ? beside_own_image(wide) : NULL;
    HMODULE library = beside ? LoadLibraryExW(beside, NULL, LOAD_WITH_ALTERED_SEARCH_PATH) : NULL;
    if (!library)
        library = LoadLibraryExW(wide, NULL, is_absolute ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
    open_error = GetLastError();
    free(beside);
    free(wide);
    return library;
}

const char *os_library_error(void) { return error_text(open_error); }

void *os_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

static void *foreign_export(HMODULE image, const void *name) {
    return image == (HMODULE)&own_image ? NULL : image_export(image, name);
}

// Windows has no search through the whole process, so Heddle's own definitions count as the last.
void *os_symbol_first(const char *name) {
    void *found = images_search(foreign_export, name);
    return found ? found : image_export((HMODULE)&own_image, name);
}

void *os_symbol_next(UNUSED const char *name) { return NULL; }

static void *if_imports_name(HMODULE image, const void *part) {
    struct imports imports;
    for (unsigned i = 0; image_imports(image, i, &imports); i++)
        for (const IMAGE_THUNK_DATA *each = imports.names; each->u1.Ordinal; each++) {
            const char *name = import_name(image, each);
            if (name && strstr(name, part)) return image;
        }
    return NULL;
}

bool os_loaded_code_names(const char *part) { return images_search(if_imports_name, part); }

bool os_is_own_code(const void *address) {
    return (uintptr_t)address - (uintptr_t)&own_image <
           image_headers((HMODULE)&own_image)->OptionalHeader.SizeOfImage;
}

static HMODULE image_holding(const void *address) {
    void *image = NULL;
    return RtlPcToFileHeader((void *)address, &image);
}

// The addresses that tools show for Windows count from the start of the image.
bool os_module_at(const void *address, struct os_module *module) {
    HMODULE image = image_holding(address);
    if (!image) return false;
    const IMAGE_EXPORT_DIRECTORY *table = image_table(image, IMAGE_DIRECTORY_ENTRY_EXPORT);
    *module = (struct os_module){table ? image_at(image, table->Name) : "", (uintptr_t)image};
    return true;
}

// With forward slashes, which Windows takes too, so that callers find the file's name in one way.
char *os_module_path(const void *address) {
    HMODULE image = image_holding(address);
    wchar_t *wide = image ? module_file(image) : NULL;
    char *path = wide ? from_wide(wide) : NULL;
    for (char *at = path; at && (at = strchr(at, '\\'));) *at = '/';
    free(wide);
    return path;
}
