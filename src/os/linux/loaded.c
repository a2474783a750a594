#include "os/linux/loaded.h"

#include <string.h>

#include "os/library.h"

// The loader orders these reads with its writes in ways that a sanitizer does not see.
#define UNWATCHED __attribute__((no_sanitize("thread", "address")))

// A library counts from the moment that it is relocated until it is unloaded.
static UNWATCHED bool is_loaded(const struct link_map *library) {
    struct os_module module;
    return os_module_at(library->l_ld, &module) && module.name == library->l_name;
}

// A link is followed only if its record was still in use after it was read.
UNWATCHED void loaded_libraries_visit(const char *part, const char *other_part,
                                      void (*visit)(const struct link_map *library)) {
    if (os_module_search_takes_lock()) return;
    for (const struct link_map *library = _r_debug.r_map, *next; library; library = next) {
        next = __atomic_load_n(&library->l_next, __ATOMIC_ACQUIRE);
        if (!is_loaded(library)) return;
        if (strstr(library->l_name, part) || strstr(library->l_name, other_part)) visit(library);
    }
}

// The loader relocates the entries, unless they are read-only.
static UNWATCHED const void *table_of(const struct link_map *library, ElfW(Sxword) tag) {
    const ElfW(Dyn) *entry = library->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
    if (entry->d_tag == DT_NULL) return NULL;
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(address < library->l_addr ? address + library->l_addr : address);
}

UNWATCHED void *loaded_symbol(const struct link_map *library, const char *name) {
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        ElfW(Addr) filter[];
    } *table = table_of(library, DT_GNU_HASH);
    if (!table) return NULL;
    const ElfW(Sym) *symbols = table_of(library, DT_SYMTAB);
    const char *names = table_of(library, DT_STRTAB);
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *chains = buckets + table->bucket_count;
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++) hash = hash * 33 + (uint8_t)*at;
    for (uint32_t i = buckets[hash % table->bucket_count]; i >= table->first_symbol; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0)
            return (void *)(library->l_addr + symbols[i].st_value);
        if (chains[i - table->first_symbol] & 1) break; // The last of its chain.
    }
    return NULL;
}
