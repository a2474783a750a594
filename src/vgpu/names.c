#include "vgpu/names.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/atomic.h"
#include "vgpu/alloc.h"

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);
static _Atomic(demangler *) demangle;

void prepare_to_demangle(void) {
    if (load_acquire(&demangle)) return;
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    if (library) store_release(&demangle, (demangler *)dlsym(library, "__cxa_demangle"));
}

// Each of these reads the start of `text`. It returns how much it took, or 0 if that is no name of
// its language.

// Compilers add suffixes of their own, so this takes the longest start that is a name.
static size_t read_cxx(const char *text, char buffer[NAME_SIZE]) {
    demangler *run = load_acquire(&demangle);
    if (!run || strncmp(text, "_Z", 2) != 0) return 0;
    char *start = copy_text(text, strlen(text));
    char *plain = NULL;
    size_t length = strlen(start);
    for (; length; length--) {
        if (isalnum((unsigned char)text[length])) continue;
        start[length] = '\0';
        plain = run(start, NULL, NULL, NULL);
        if (plain) break;
    }
    if (plain) snprintf(buffer, NAME_SIZE, "%s", plain);
    free(plain);
    free(start);
    return length;
}

// flang puts a capital before each of the module, the host procedures and the name: _QMgridPrelax.
static size_t read_flang(const char *text, char buffer[NAME_SIZE]) {
    if (strncmp(text, "_Q", 2) != 0 || !isupper((unsigned char)text[2])) return 0;
    size_t taken = 3;
    size_t used = 0;
    for (; text[taken] && used < NAME_SIZE - 3; taken++) {
        if (!isupper((unsigned char)text[taken]))
            buffer[used++] = text[taken];
        else if (used && buffer[used - 1] != ':')
            used = stpcpy(buffer + used, "::") - buffer;
    }
    buffer[used] = '\0';
    return taken;
}

static size_t read_gfortran(const char *text, char buffer[NAME_SIZE]) {
    const char *mark = strstr(text, "_MOD_");
    if (strncmp(text, "__", 2) != 0 || !mark || mark < text + 2) return 0;
    snprintf(buffer, NAME_SIZE, "%.*s::%s", (int)(mark - text - 2), text + 2,
             mark + strlen("_MOD_"));
    return strlen(text);
}

// clang names a region __omp_offloading_<device>_<file>_<function>_l<line>, and GCC
// <function>$_omp_fn$<number>. What follows the function is kept, in brackets.
const char *readable_name(const char *name, char buffer[NAME_SIZE]) {
    int prefix = 0;
    (void)sscanf(name, "__omp_offloading_%*[0-9a-f]_%*[0-9a-f]_%n", &prefix);
    const char *text = name + prefix;
    size_t taken = read_cxx(text, buffer);
    if (!taken) taken = read_flang(text, buffer);
    if (!taken) taken = read_gfortran(text, buffer);
    if (!taken) return name;
    size_t used = strlen(buffer);
    if (text[taken]) snprintf(buffer + used, NAME_SIZE - used, " [%s]", text + taken + 1);
    return buffer;
}
