// Finds a construct's totals from its address, and says which file the address is in. That is done
// when the construct is first met, since its library may be gone when the program ends.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/library.h"
#include "tools/profile/recorder.h"

bool is_program_code(const void *address) { return address && !os_is_own_code(address); }

static uint32_t record_module(struct record *record, const char *name, const void *address) {
    for (uint32_t i = SITE_KINDS; i < record->site_count; i++) {
        uint32_t module = record->sites[i].module;
        if (module && strcmp(record->text + module, name) == 0) return module;
    }
    uint32_t module = record_text(record, name, strlen(name));
    int error = errno;
    char *path = module ? os_module_path(address) : NULL;
    bool has_path = path && record_text(record, path, strlen(path));
    free(path);
    errno = error;
    return has_path ? module : 0;
}

// A library that is loaded again finds its old sites.
static COLD uint16_t resolve(struct record *record, const struct slot *key) {
    struct site site = {.kind = key->kind, .region = key->region};
    struct os_module module;
    if (os_module_at(key->address, &module))
        site.module = record_module(record, module.name, key->address);
    site.address = (uintptr_t)key->address - (site.module ? module.bias : 0);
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
    struct os_module module;
    const struct site *site = &record->sites[slot->site];
    if (site->module && os_module_at(address, &module) &&
        strcmp(record->text + site->module, module.name) != 0)
        slot->site = resolve(record, slot);
    return slot->site;
}

COLD void site_set_entry(struct site *site, const void *entry, const void *caller) {
    site->flags |= SITE_IS_ENTRY;
    struct os_module calling, called;
    if (site->module && os_module_at(caller, &calling) && os_module_at(entry, &called) &&
        calling.name == called.name)
        site->caller = site->address + ((uintptr_t)caller - (uintptr_t)entry);
}
