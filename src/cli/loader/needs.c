#include "cli/loader/needs.h"

#include <dlfcn.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// One of the libraries that lead to the one that is looked for.
struct library {
    struct elf_file file;
    char path[PATH_MAX];
    const struct library *loader;
};

struct walk {
    struct needs_visitor *visitor;
    void *seen; // A tree of the names that were asked for.
};

static const char *first_text(const struct library *library, ElfW(Sxword) tag) {
    return elf_file_next_text(&library->file, tag, &(size_t){0});
}

// Opens `name` in a folder, which may start with $ORIGIN: the folder of the file `owner`.
static bool open_in(struct library *library, const char *folder, int length, const char *name,
                    const char *owner) {
    int token = 0;
    if (strncmp(folder, "$ORIGIN", strlen("$ORIGIN")) == 0) token = strlen("$ORIGIN");
    if (strncmp(folder, "${ORIGIN}", strlen("${ORIGIN}")) == 0) token = strlen("${ORIGIN}");
    const char *slash = strrchr(owner, '/');
    int size =
        snprintf(library->path, PATH_MAX, "%.*s%.*s%s%s", token && slash ? (int)(slash - owner) : 0,
                 owner, length - token, folder + token, !*name ? "" : (length ? "/" : "./"), name);
    return size < PATH_MAX && elf_file_open(&library->file, library->path);
}

static bool search(struct library *library, const char *folders, const char *name,
                   const char *owner) {
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        if (open_in(library, folders, length, name, owner)) return true;
        folders += length + (folders[length] == ':');
    }
    return false;
}

// In the order of ld.so(8).
static bool find_needed(struct library *library, const char *name) {
    const struct library *loader = library->loader;
    const char *runpath = first_text(loader, DT_RUNPATH);
    for (const struct library *each = loader; each && !runpath; each = each->loader)
        if (search(library, first_text(each, DT_RPATH), name, each->path)) return true;
    return search(library, getenv("LD_LIBRARY_PATH"), name, "") ||
           search(library, runpath, name, loader->path);
}

// The loader itself says where it looks on behalf of code that it has loaded.
static bool find_for(struct library *library, const char *name, struct link_map *caller) {
    Dl_serinfo size;
    if (!caller || dlinfo(caller, RTLD_DI_SERINFOSIZE, &size)) return false;
    Dl_serinfo *list = malloc(size.dls_size);
    if (!list) return false;
    *list = size;
    unsigned count = dlinfo(caller, RTLD_DI_SERINFO, list) ? 0 : list->dls_cnt;
    bool found = false;
    for (const Dl_serpath *each = list->dls_serpath; count-- && !found; each++)
        found = open_in(library, each->dls_name, (int)strlen(each->dls_name), name, "");
    free(list);
    return found;
}

static bool find(struct library *library, const char *name, const void *address) {
    Dl_info place = {.dli_fname = library->loader ? library->loader->path : ""};
    struct link_map *caller = NULL;
    if (address && name[0] != '/') dladdr1(address, &place, (void **)&caller, RTLD_DL_LINKMAP);
    if (strchr(name, '/')) return open_in(library, name, (int)strlen(name), "", place.dli_fname);
    return (library->loader && find_needed(library, name)) || find_for(library, name, caller);
}

static int compare_names(const void *one, const void *other) { return strcmp(one, other); }

static bool is_new(struct walk *walk, const char *name) {
    char *copy = strdup(name), **kept = copy ? tsearch(copy, &walk->seen, compare_names) : NULL;
    if (kept && *kept == copy) return true;
    free(copy);
    return false;
}

static void visit(struct walk *walk, const char *name, const struct library *loader,
                  const void *caller) {
    if (!is_new(walk, name) || !walk->visitor->wants(walk->visitor, name)) return;
    struct library *library = malloc(sizeof *library); // The caller's stack may be small.
    if (!library) return;
    library->loader = loader;
    if (find(library, name, caller)) {
        walk->visitor->reads(walk->visitor, library->path, &library->file);
        const char *needed;
        for (size_t at = 0; (needed = elf_file_next_text(&library->file, DT_NEEDED, &at));)
            visit(walk, needed, library, NULL);
        elf_file_close(&library->file);
    }
    free(library);
}

void needs_walk(struct needs_visitor *visitor, const char *name, const void *caller) {
    struct walk walk = {.visitor = visitor};
    visit(&walk, name, NULL, caller);
    tdestroy(walk.seen, free);
}
