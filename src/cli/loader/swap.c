// Sends every request for an OpenMP runtime to Heddle's files, whatever the search path says.
#include <link.h>

#include "base/compiler.h"
#include "cli/loader/strings.h"

#define CORE "libomp-heddle.so"
#define OFFLOAD_LIBRARY "libomptarget.so"
#define SHARED_STUB "stub-libother.so"

static const char *const runtime_stems[] = {"libgomp", "libomp", "libiomp5", "libomp-heddle"};

// The names that have a stub of their own, with that SONAME.
#define STUB(name) {name, "stub-" name}
static const struct {
    const char *name, *file;
} stubs[] = {STUB("libgomp.so.1"), STUB("libomp.so.5"), STUB("libomp.so"), STUB("libiomp5.so")};

// This module's folder, then a file name. The loader's lock orders the writers, and the loader is
// done with one answer before it asks for the next.
static char answer[AUDIT_PATH_LIMIT + 32];
static char *answer_file_name;

__attribute__((constructor)) static void find_own_folder(UNUSED int argc, UNUSED char **argv,
                                                         char **environment) {
    const char *entry = *find_variable(environment, "LD_AUDIT=");
    for (entry = entry ? find_or_end(entry, '=') : ""; *entry++;) {
        char *end = answer;
        while (*entry && *entry != ':' && end < answer + AUDIT_PATH_LIMIT) *end++ = *entry++;
        *end = '\0';
        char *name = answer + (file_name_of(answer) - answer);
        if (same_text(name, AUDIT_MODULE)) {
            answer_file_name = name;
            return;
        }
    }
}

static const char *own_file(const char *name) {
    append(answer_file_name, name);
    return answer;
}

static bool is_decimal(char character) { return character >= '0' && character <= '9'; }

static bool is_hash(char character) {
    return is_decimal(character) || (character >= 'a' && character <= 'f') || character == '-';
}

// Whether `name` is STEM[-HASH...].so[.NUMBER...]. Wheels add the hash to what they bundle.
static bool names_library(const char *name, const char *stem) {
    const char *rest = after(name, stem);
    if (!rest) return false;
    if (*rest == '-')
        while (is_hash(*rest)) rest++;
    if (!(rest = after(rest, ".so"))) return false;
    while (*rest == '.' || is_decimal(*rest)) rest++;
    return !*rest;
}

// The file that may stand for the library `name` and others like it, or NULL.
static const char *shared_file_for(const char *name) {
    if (names_library(name, "libomptarget")) return OFFLOAD_LIBRARY;
    for (size_t i = 0; i < COUNT_OF(runtime_stems); i++)
        if (names_library(name, runtime_stems[i])) return SHARED_STUB;
    return NULL;
}

// Whether the namespace of `object` holds this file of Heddle's.
static bool is_loaded(const struct link_map *object, const char *file) {
    while (object->l_prev) object = object->l_prev;
    for (; object; object = object->l_next)
        if (same_text(file_name_of(object->l_name), file)) return true;
    return false;
}

LOADER_CALLS unsigned la_version(unsigned version) { return answer_file_name ? version : 0; }

// The loader asks first about the name as it was written (LA_SER_ORIG), then about each path that
// it tries. It must end up knowing the library under the written name, or it aborts when it checks
// symbol versions. If the first answer is a file that it has loaded already, it forgets that name;
// after a later answer it keeps it. So a loaded file is given only in a later answer, or for a
// path, about which the loader asks once.
static const char *redirect(const char *path, const struct link_map *requester, bool first_answer) {
    const char *name = file_name_of(path);
    if (same_text(name, CORE)) return own_file(CORE);
    const char *file = shared_file_for(name);
    if (!file) return path;
    if (!first_answer) return own_file(file);
    for (size_t i = 0; i < COUNT_OF(stubs); i++)
        if (same_text(name, stubs[i].name) && !is_loaded(requester, stubs[i].file))
            return own_file(stubs[i].file);
    return name == path && is_loaded(requester, file) ? path : own_file(file);
}

// An object's cookie is its link map, unless the module changes it.
LOADER_CALLS char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    return (char *)redirect(name, (const struct link_map *)*cookie, flag == LA_SER_ORIG);
}
