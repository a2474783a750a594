#include "os/windows/image.h"

#include <psapi.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

void *image_table(HMODULE image, unsigned which) {
    const IMAGE_OPTIONAL_HEADER *header = &image_headers(image)->OptionalHeader;
    if (header->Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC || which >= header->NumberOfRvaAndSizes ||
        !header->DataDirectory[which].VirtualAddress)
        return NULL;
    return image_at(image, header->DataDirectory[which].VirtualAddress);
}

// A forwarded export leads to a text within the table itself.
void *image_export_numbered(HMODULE image, unsigned ordinal) {
    const IMAGE_EXPORT_DIRECTORY *table = image_table(image, IMAGE_DIRECTORY_ENTRY_EXPORT);
    if (!table || ordinal - table->Base >= table->NumberOfFunctions) return NULL;
    const DWORD *offsets = image_at(image, table->AddressOfFunctions);
    DWORD offset = offsets[ordinal - table->Base];
    IMAGE_DATA_DIRECTORY extent =
        image_headers(image)->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT];
    return !offset || offset - extent.VirtualAddress < extent.Size ? NULL : image_at(image, offset);
}

// The names are sorted.
void *image_export(HMODULE image, const char *name) {
    const IMAGE_EXPORT_DIRECTORY *table = image_table(image, IMAGE_DIRECTORY_ENTRY_EXPORT);
    if (!table) return NULL;
    const DWORD *names = image_at(image, table->AddressOfNames);
    const WORD *indices = image_at(image, table->AddressOfNameOrdinals);
    for (DWORD low = 0, high = table->NumberOfNames; low < high;) {
        DWORD middle = (low + high) / 2;
        int order = strcmp(name, image_at(image, names[middle]));
        if (order == 0) return image_export_numbered(image, table->Base + indices[middle]);
        if (order < 0) high = middle;
        if (order > 0) low = middle + 1;
    }
    return NULL;
}

bool image_imports(HMODULE image, unsigned number, struct imports *imports) {
    static const IMAGE_THUNK_DATA no_names;
    const IMAGE_IMPORT_DESCRIPTOR *early = image_table(image, IMAGE_DIRECTORY_ENTRY_IMPORT);
    for (; early && early->Name; early++) {
        if (number--) continue;
        // Some old linkers keep no second list, so the loader has written over the names.
        *imports = (struct imports){
            image_at(image, early->Name),
            early->OriginalFirstThunk ? image_at(image, early->OriginalFirstThunk) : &no_names,
            image_at(image, early->FirstThunk)};
        return true;
    }
    const IMAGE_DELAYLOAD_DESCRIPTOR *late = image_table(image, IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT);
    for (; late && late->DllNameRVA && late->Attributes.RvaBased; late++) {
        if (number--) continue;
        *imports = (struct imports){image_at(image, late->DllNameRVA),
                                    image_at(image, late->ImportNameTableRVA),
                                    image_at(image, late->ImportAddressTableRVA)};
        return true;
    }
    return false;
}

const char *import_name(HMODULE image, const IMAGE_THUNK_DATA *name) {
    if (IMAGE_SNAP_BY_ORDINAL(name->u1.Ordinal)) return NULL;
    return (const char *)((IMAGE_IMPORT_BY_NAME *)image_at(image, name->u1.AddressOfData))->Name;
}

// Each image is held while it is read, since another thread may unload it.
void *images_search(void *(*visit)(HMODULE image, const void *argument), const void *argument) {
    HMODULE *images = NULL;
    DWORD size = 0, needed = 256 * sizeof(HMODULE);
    while (needed > size) {
        images = reallocate(images, size = needed, 1, "the list of DLLs");
        if (!EnumProcessModules(GetCurrentProcess(), images, size, &needed)) needed = 0;
    }
    void *found = NULL;
    for (size_t i = 0; i < needed / sizeof(HMODULE) && !found; i++) {
        HMODULE held;
        if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (void *)images[i], &held))
            continue;
        found = visit(held, argument);
        FreeLibrary(held);
    }
    free(images);
    return found;
}
