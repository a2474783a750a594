// Finds a construct's totals from its address, and says which file the address is in. That is done
// when the construct is first met, since its library may be gone when the program ends.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/profile/recorder.h"

// The linker's bounds of this library's code.
extern const char library_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char library_end[] __asm__("etext") __attribute__((visibility("hidden")));

bool is_program_code(const void *address) {
    return address && ((uintptr_t)address < (uintptr_t)library_start ||
                       (uintptr_t)address >= (uintptr_t)library_end);
}

static const struct link_map *module_at(const void *address) {
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

// The loader has no name for the program, and a relative one may be from another working directory.
static bool record_mapped_path(struct record *record, const void *address) {
    FILE *maps = fopen("/proc/self/maps", "rce");
    if (!maps) return false;
    char *line = NULL, *path = NULL;
    size_t capacity = 0;
    while (!path && getline(&line, &capacity, maps) > 0) {
        char *rest;
        uintptr_t begin = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if ((uintptr_t)address - begin < end - begin) path = strchr(rest, '/');
    }
    bool recorded = path && record_text(record, path, strcspn(path, "\n"));
    free(line);
    fclose(maps);
    return recorded;
}

static uint32_t record_module(struct record *record, const char *name, const void *address) {
    for (uint32_t i = SITE_KINDS; i < record->site_count; i++) {
        uint32_t module = record->sites[i].module;
        if (module && strcmp(record->text + module, name) == 0) return module;
    }
    uint32_t module = record_text(record, name, strlen(name));
    int error = errno;
    bool has_path = module && ((name[0] != '/' && record_mapped_path(record, address)) ||
                               record_text(record, name, strlen(name)));
    errno = error;
    return has_path ? module : 0;
}

// A library that is loaded again finds its old sites.
static COLD uint16_t resolve(struct record *record, const struct slot *key) {
    struct site site = {.kind = key->kind, .region = key->region};
    const struct link_map *module = module_at(key->address);
    if (module) site.module = record_module(record, module->l_name, key->address);
    site.address = (uintptr_t)key->address - (site.module ? module->l_addr : 0);
    for (uint32_t i = SITE_KINDS; i < record->site_count; i++) {
        const struct site *known = &record->sites[i];
        if (known->address == site.address && known->module == site.module &&
            known->kind == site.kind && known->region == site.region)
            return i;
    }
    if (record->site_count == MAX_SITES) return key->kind;
    record->sites[record->site_count] = site;
    return record->site_count++;
}

// NULL when the index is full. A quarter of it stays empty, so a search ends soon.
static struct slot *find_slot(struct recorder *recorder, enum site_kind kind, uint32_t region,
                              const void *address) {
    uint64_t hash = ((uintptr_t)address + region) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (;; hash++) {
        struct slot *slot = &recorder->index[hash % INDEX_SLOTS];
        if (likely(slot->address == address && slot->kind == kind && slot->region == region))
            return slot;
        if (slot->kind) continue;
        if (recorder->slots_used == INDEX_SLOTS / 4 * 3) return NULL;
        recorder->slots_used++;
        *slot = (struct slot){address, kind, region, 0};
        slot->site = resolve(recorder->record, slot);
        return slot;
    }
}

NOINLINE uint32_t site_find(struct recorder *recorder, enum site_kind kind, uint32_t region,
                            const void *address) {
    const struct slot *slot = find_slot(recorder, kind, region, address);
    return slot ? slot->site : kind;
}

NOINLINE uint32_t site_find_afresh(struct recorder *recorder, enum site_kind kind,
                                   const void *address) {
    struct record *record = recorder->record;
    struct slot *slot = find_slot(recorder, kind, 0, address);
    if (!slot) return kind;
    const struct link_map *module = module_at(address);
    const struct site *site = &record->sites[slot->site];
    if (module && site->module && strcmp(record->text + site->module, module->l_name) != 0)
        slot->site = resolve(record, slot);
    return slot->site;
}

COLD void site_set_entry(struct site *site, const void *entry, const void *caller) {
    site->flags |= SITE_IS_ENTRY;
    if (site->module && caller && module_at(caller) == module_at(entry))
        site->caller = site->address + ((uintptr_t)caller - (uintptr_t)entry);
}
