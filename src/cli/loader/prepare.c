// Gets ready for a dlopen, so that it finds Heddle wherever it asks for a runtime.
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "base/cancellation.h"
#include "base/compiler.h"
#include "cli/loader/aliases.h"
#include "cli/loader/loader.h"
#include "cli/loader/names.h"
#include "cli/loader/needs.h"

// In the core: see tools/ompt/foresight.h.
void heddle_expect_openmp(bool is_gomp);
void heddle_expect_tool(const char *path);

struct preparation {
    struct needs_visitor visitor;
    bool has_rival;
};

// dlmopen goes straight to the C library, and a handle is a link map.
static struct link_map *find_core(void) {
    // It must not be a jump, since $ORIGIN is the folder of the calling code.
    struct link_map *volatile map =
        dlmopen(LM_ID_BASE, "$ORIGIN/../libomp-heddle.so", RTLD_LAZY | RTLD_LOCAL);
    return map;
}

static bool answer_name(struct needs_visitor *visitor, const char *name) {
    enum library_kind kind = library_kind(name);
    ((struct preparation *)visitor)->has_rival |= kind == LIBRARY_RIVAL;
    if (kind != LIBRARY_RUNTIME) return kind == LIBRARY_ORDINARY;
    struct link_map *stand_in = find_core();
    if (!stand_in) return false;
    alias_add(stand_in, name);
    alias_add(stand_in, basename(name));
    heddle_expect_openmp(strstr(basename(name), "gomp"));
    return false;
}

static void look_for_tool(UNUSED struct needs_visitor *visitor, const char *path,
                          const struct elf_file *file) {
    if (elf_file_defines(file, "ompt_start_tool")) heddle_expect_tool(path);
}

// Returns whether the libraries bring a runtime that Heddle does not replace.
static bool prepare(const char *name, const void *caller) {
    HOLD_CANCELLATION();
    int error = errno;
    struct preparation preparation = {.visitor = {answer_name, look_for_tool}};
    needs_walk(&preparation.visitor, name, caller);
    errno = error;
    return preparation.has_rival;
}

void heddle_prepare_for(const char *path) { prepare(path, __builtin_return_address(0)); }

// The stubs come before the core, and nothing there is ever unloaded.
static bool was_asked_for(const struct link_map *core, const char *name) {
    for (const struct link_map *each = core; each; each = each->l_prev)
        if (alias_exists(each, name)) return true;
    return false;
}

const char *heddle_before_dlopen(const char *file, int *flags, const void *caller) {
    enum library_kind kind = library_kind(file);
    if (*flags & RTLD_NOLOAD) {
        if (kind != LIBRARY_RUNTIME) return file;
        // MKL picks its threading layer by asking which runtime is loaded. A stub that nobody has
        // used must not count.
        const struct link_map *core = find_core();
        bool is_loaded = was_asked_for(core, basename(file));
        return core && is_loaded ? core->l_name : NULL;
    }
    // Heddle's names would otherwise come before the rival's, and its callers would get a mixture.
    if (prepare(file, caller)) *flags |= RTLD_DEEPBIND;
    struct link_map *stand_in = kind == LIBRARY_RUNTIME ? find_core() : NULL;
    return stand_in ? stand_in->l_name : file;
}
