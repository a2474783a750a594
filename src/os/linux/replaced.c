// Finds the library that Heddle has replaced. Its name now leads to Heddle, so this follows the
// loader's search itself, and opens each candidate by its path.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/cancellation.h"
#include "os/library.h"

#ifndef __GLIBC__

// musl does not tell its search, and GCC's runtime has no devices there.
void *os_library_open_replaced(const struct os_replaced *library, const void *user) {
    (void)library, (void)user;
    return NULL;
}

#else

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static const char *needed_name(const struct link_map *user, const struct os_replaced *library) {
    uintptr_t names = 0;
    for (const ElfW(Dyn) *entry = user->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
    if (names < user->l_addr) names += user->l_addr; // The loader does so only where it may write.
    for (const ElfW(Dyn) *entry = user->l_ld; entry->d_tag != DT_NULL; entry++) {
        const char *name = (const char *)(names + entry->d_un.d_val);
        if (entry->d_tag == DT_NEEDED && starts_with(name, library->stem)) return name;
    }
    return library->usual_name;
}

// `heddle run` turns dlopen of a runtime into Heddle, but leaves dlmopen alone.
static void *try_path(const char *path, const struct os_replaced *library) {
    void *handle = access(path, R_OK) ? NULL : dlmopen(LM_ID_BASE, path, RTLD_LAZY | RTLD_LOCAL);
    void *symbol = handle ? dlsym(handle, library->symbol) : NULL;
    dlerror();
    return symbol && !os_is_own_code(symbol) ? handle : NULL;
}

// The loader's list has those of RPATH, LD_LIBRARY_PATH and RUNPATH, and then the system's.
static void *try_folders(struct link_map *user, const char *name, const struct os_replaced *library,
                         bool of_system) {
    Dl_serinfo size;
    if (dlinfo(user, RTLD_DI_SERINFOSIZE, &size)) return NULL;
    Dl_serinfo *list = allocate_zeroed(1, size.dls_size, "the folders of libraries");
    *list = size;
    void *handle = NULL;
    unsigned count = dlinfo(user, RTLD_DI_SERINFO, list) ? 0 : list->dls_cnt;
    const Dl_serpath *folders = list->dls_serpath;
    // The system's folders are the last ones that lie directly under /lib or /usr/lib.
    unsigned first_of_system = count;
    while (first_of_system && (starts_with(folders[first_of_system - 1].dls_name, "/lib") ||
                               starts_with(folders[first_of_system - 1].dls_name, "/usr/lib")))
        first_of_system--;
    for (unsigned i = of_system ? first_of_system : 0;
         !handle && i < (of_system ? count : first_of_system); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folders[i].dls_name, name);
        handle = try_path(path, library);
    }
    free(list);
    return handle;
}

// In every format of the loader's cache, the paths are there as strings.
static void *try_cache(const char *name, const struct os_replaced *library) {
    FILE *cache = fopen("/etc/ld.so.cache", "rce");
    if (!cache) return NULL;
    void *handle = NULL;
    char *text = NULL;
    size_t capacity = 0;
    while (!handle && getdelim(&text, &capacity, '\0', cache) > 0)
        if (text[0] == '/' && strcmp(strrchr(text, '/') + 1, name) == 0)
            handle = try_path(text, library);
    free(text);
    fclose(cache);
    return handle;
}

// NULL if there is nothing to hide. Other threads may go on reading the copy, so it is never freed.
static char **environment_without(const char *const *hidden) {
    size_t count = 0, kept = 0;
    while (environ && environ[count]) count++;
    char **copy = (char **)allocate_zeroed(count + 1, sizeof *copy, "a copy of the environment");
    for (size_t i = 0; i < count; i++) {
        const char *const *start = hidden;
        while (*start && !starts_with(environ[i], *start)) start++;
        if (!*start) copy[kept++] = environ[i];
    }
    if (kept < count) return copy;
    free((void *)copy);
    return NULL;
}

static void *search(struct link_map *user, const char *name, const struct os_replaced *library) {
    void *handle = try_folders(user, name, library, false);
    if (!handle) handle = try_cache(name, library);
    return handle ? handle : try_folders(user, name, library, true);
}

void *os_library_open_replaced(const struct os_replaced *library, const void *user) {
    HOLD_CANCELLATION();
    struct link_map *map = NULL;
    if (!dladdr1(user, &(Dl_info){0}, (void **)&map, RTLD_DL_LINKMAP)) map = _r_debug.r_map;
    char **whole = environ, **reduced = environment_without(library->hidden_variables);
    if (reduced) environ = reduced;
    void *handle = search(map, needed_name(map, library), library);
    if (!handle) handle = search(map, library->usual_name, library);
    if (reduced) environ = whole;
    return handle;
}

#endif
