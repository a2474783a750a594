#include "os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/cancellation.h"
#include "base/compiler.h"

const char os_path_separator[] = ":";

void *os_library_open(const char *path) {
    HOLD_CANCELLATION(); // Its constructors may do anything.
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

const char *os_library_error(void) { return dlerror(); }

static void *without_error(void *symbol) {
    if (!symbol) dlerror();
    return symbol;
}

void *os_symbol(void *library, const char *name) { return without_error(dlsym(library, name)); }
void *os_symbol_first(const char *name) { return os_symbol(RTLD_DEFAULT, name); }
void *os_symbol_next(const char *name) { return os_symbol(RTLD_NEXT, name); }

struct wanted_file {
    const char *start;
    char *path;
};

static int find_file(struct dl_phdr_info *object, UNUSED size_t size, void *argument) {
    struct wanted_file *wanted = argument;
    if (strncmp(basename(object->dlpi_name), wanted->start, strlen(wanted->start)) == 0)
        wanted->path = strdup(object->dlpi_name);
    return wanted->path != NULL;
}

// The file may have come with a plug-in, and so be missing from the process's search.
void *os_symbol_of_loaded(const char *start, const char *name) {
    struct wanted_file wanted = {start, NULL};
    if (!dl_iterate_phdr(find_file, &wanted)) return NULL;
    void *library = without_error(dlmopen(LM_ID_BASE, wanted.path, RTLD_LAZY | RTLD_NOLOAD));
    free(wanted.path);
    return library ? os_symbol(library, name) : NULL;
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

// glibc 2.35 has a call for this that takes no lock. The list of libraries, which is all that older
// ones offer, is locked while a thread walks it, and stays so in a child that is forked meanwhile.
struct found_object {
    uint64_t flags;
    const void *start, *end;
    const struct link_map *map;
    const void *frame_table;
    uint64_t more[7];
};
static int (*find_object)(const void *address, struct found_object *found);

__attribute__((constructor(103))) static void find_fast_search(void) {
    find_object = os_symbol_first("_dl_find_object");
}

struct list_search {
    uintptr_t address;
    struct os_module module;
    const void *frame_table;
};

static int find_in_list(struct dl_phdr_info *object, UNUSED size_t size, void *data) {
    struct list_search *search = data;
    *search = (struct list_search){search->address, {object->dlpi_name, object->dlpi_addr}, NULL};
    bool holds_address = false;
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME) search->frame_table = (const void *)start;
        holds_address |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
    }
    return holds_address;
}

bool os_module_at(const void *address, struct os_module *module) {
    struct list_search search = {.address = (uintptr_t)address};
    struct found_object found;
    if (find_object ? find_object(address, &found) : !dl_iterate_phdr(find_in_list, &search))
        return false;
    *module =
        find_object ? (struct os_module){found.map->l_name, found.map->l_addr} : search.module;
    return true;
}

bool os_module_search_takes_lock(void) { return !find_object; }

// The compiler's unwinder, which is linked in, calls this by glibc's name, for the table alone.
int find_frames(const void *address, struct found_object *found) __asm__("_dl_find_object");
__attribute__((used)) int find_frames(const void *address, struct found_object *found) {
    if (find_object) return find_object(address, found);
    struct list_search search = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(find_in_list, &search)) return -1;
    *found = (struct found_object){.frame_table = search.frame_table};
    return 0;
}

// The loader has no name for the program, and a relative one may be from another working directory.
char *os_module_path(const void *address) {
    struct os_module module;
    if (!os_module_at(address, &module)) return NULL;
    HOLD_CANCELLATION();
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
