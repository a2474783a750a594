#include "os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

const char os_path_separator[] = ":";

void *os_library_open(const char *path) { return dlopen(path, RTLD_LAZY | RTLD_LOCAL); }
const char *os_library_error(void) { return dlerror(); }

static void *without_error(void *symbol) {
    if (!symbol) dlerror();
    return symbol;
}

void *os_symbol(void *library, const char *name) { return without_error(dlsym(library, name)); }
void *os_symbol_first(const char *name) { return os_symbol(RTLD_DEFAULT, name); }
void *os_symbol_next(const char *name) { return os_symbol(RTLD_NEXT, name); }

void *os_symbol_versioned(const char *name, const char *version) {
    return without_error(dlvsym(RTLD_DEFAULT, name, version));
}

static bool holds(const char *names, size_t size, const char *part) {
    return memmem(names, size, part, strlen(part));
}

static int has_name(struct dl_phdr_info *object, UNUSED size_t size, void *part) {
    const ElfW(Dyn) *entry = NULL;
    for (unsigned i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    uintptr_t table = 0, length = 0;
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB) table = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) length = entry->d_un.d_val;
    }
    // The loader relocates the entry, unless it is read-only.
    const char *names =
        (const char *)(table < object->dlpi_addr ? table + object->dlpi_addr : table);
    // Heddle's own libraries are those that define the version of libgomp's plugin interface.
    return length && !holds(names, length, "GOMP_PLUGIN_1.4") && holds(names, length, part);
}

bool os_loaded_code_names(const char *part) { return dl_iterate_phdr(has_name, (void *)part); }

// The linker's names for the two ends of this library's code.
extern const char code_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char code_end[] __asm__("etext") __attribute__((visibility("hidden")));

bool os_is_own_code(const void *address) {
    return (uintptr_t)address - (uintptr_t)code_start < (uintptr_t)code_end - (uintptr_t)code_start;
}

bool os_module_at(const void *address, struct os_module *module) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0) return false;
    *module = (struct os_module){found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr};
    return true;
}

// The loader has no name for the program, and a relative one may be from another working directory.
char *os_module_path(const void *address) {
    struct os_module module;
    if (!os_module_at(address, &module)) return NULL;
    FILE *maps = module.name[0] == '/' ? NULL : fopen("/proc/self/maps", "rce");
    if (!maps) return strdup(module.name);
    char *line = NULL, *path = NULL;
    size_t capacity = 0;
    while (!path && getline(&line, &capacity, maps) > 0) {
        char *rest;
        uintptr_t begin = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if ((uintptr_t)address - begin < end - begin) path = strchr(rest, '/');
    }
    path = path ? strndup(path, strcspn(path, "\n")) : strdup(module.name);
    free(line);
    fclose(maps);
    return path;
}
