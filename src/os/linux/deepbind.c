// Undoes for this library what RTLD_DEEPBIND does to it when a plugin that needs it is opened so.
//
// It is then bound straight to the C library, although the C library itself uses the program's
// copies of its variables, and the program's allocator. So `environ` would seem empty, and memory
// from strdup would go to the wrong free.
#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/compiler.h"

static const char *const shared_names[] = {
    "environ",        "__environ", "program_invocation_short_name",
    "stdout",         "stderr",    "malloc",
    "calloc",         "realloc",   "aligned_alloc",
    "posix_memalign", "free"};

extern char own_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const ElfW(Dyn) own_entries[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

// The loader adds the library's address to some entries, and not to others.
static uintptr_t entry(ElfW(Sxword) tag, bool is_address) {
    const ElfW(Dyn) *each = own_entries;
    while (each->d_tag != tag && each->d_tag != DT_NULL) each++;
    uintptr_t value = each->d_un.d_val, start = (uintptr_t)own_start;
    return is_address && value < start ? value + start : value;
}

static void rebind(void *program, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag) {
    const ElfW(Rela) *table = (const void *)entry(table_tag, true);
    const ElfW(Sym) *symbols = (const void *)entry(DT_SYMTAB, true);
    const char *names = (const char *)entry(DT_STRTAB, true);
    for (size_t i = 0; i < entry(size_tag, false) / sizeof *table; i++) {
        const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        for (size_t known = 0; known < COUNT_OF(shared_names); known++) {
            if (strcmp(name, shared_names[known]) != 0) continue;
            char *slot = own_start + table[i].r_offset;
            size_t page = (size_t)getpagesize();
            if (!mprotect(slot - (uintptr_t)slot % page, page, PROT_READ | PROT_WRITE))
                *(void **)slot = dlsym(program, name);
        }
    }
}

// Under dlmopen the program has another C library than this one, and nothing is shared.
__attribute__((constructor(102))) static void bind_as_the_program_does(void) {
    void *program = dlopen(NULL, RTLD_LAZY);
    bool differs = dlsym(program, "environ") != (void *)&environ || dlsym(program, "free") != free;
    if (!differs || dlsym(program, "getppid") != getppid) return;
    rebind(program, DT_RELA, DT_RELASZ);
    rebind(program, DT_JMPREL, DT_PLTRELSZ);
}
