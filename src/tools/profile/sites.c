// Finds a construct's totals from its address, and says which file the address is in. That is done
// when the construct is first met, since its library may be gone when the program ends.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/library.h"
#include "tools/profile/recorder.h"

bool is_program_code(const void *address) { return address && !os_is_own_code(address); }

static const char *text_at(const struct recorder *recorder, uint32_t offset) {
    return recorder->record->text + min_u64(offset, recorder->text_size);
}

static uint32_t record_module(struct recorder *recorder, const char *name, const void *address) {
    for (unsigned i = 0; i < recorder->module_count; i++)
        if (strcmp(text_at(recorder, recorder->modules[i]), name) == 0) return recorder->modules[i];
    if (recorder->module_count == MAX_MODULES) return 0;
    uint32_t module = record_text(recorder, name, strlen(name));
    int error = errno;
    char *path = module ? os_module_path(address) : NULL;
    bool has_path = path && record_text(recorder, path, strlen(path));
    free(path);
    errno = error;
    return has_path ? recorder->modules[recorder->module_count++] = module : 0;
}

static struct place place_of(struct recorder *recorder, const void *address) {
    struct os_module module;
    uint32_t name = address && os_module_at(address, &module)
                        ? record_module(recorder, module.name, address)
                        : 0;
    return (struct place){name, (uintptr_t)address - (name ? module.bias : 0)};
}

static bool is_same_place(struct place a, struct place b) {
    return a.address == b.address && a.module == b.module;
}

// A library that is loaded again finds its old sites. `callers` is NULL but for a region.
static COLD uint16_t resolve(struct recorder *recorder, const struct slot *key,
                             const void *const callers[]) {
    struct site site = {.kind = key->kind, .region = key->region};
    site.place = place_of(recorder, key->address);
    site.check = site_check(&site);
    unsigned caller_count = callers ? PROFILED_CALLERS : 0;
    for (unsigned i = 0; i < caller_count; i++) site.callers[i] = place_of(recorder, callers[i]);
    for (uint32_t i = SITE_KINDS; i < recorder->site_count; i++) {
        const struct site *known = site_at(recorder, i);
        bool is_same = known->check == site.check;
        for (unsigned k = 0; k < caller_count && is_same; k++)
            is_same = is_same_place(known->callers[k], site.callers[k]);
        if (is_same) return i;
    }
    if (recorder->site_count == MAX_SITES) return key->kind;
    *site_at(recorder, recorder->site_count) = site;
    recorder->record->site_count = ++recorder->site_count;
    return recorder->site_count - 1;
}

// NULL when the index is full. A quarter of it stays empty, so a search ends soon.
static ALWAYS_INLINE struct slot *find_slot(struct recorder *recorder, struct slot key,
                                            const void *const callers[]) {
    for (uint64_t hash = mix(key.chain + key.region, (uintptr_t)key.address) >> 32;; hash++) {
        struct slot *slot = &recorder->index[hash % INDEX_SLOTS];
        if (likely(slot->address == key.address && slot->chain == key.chain &&
                   slot->kind == key.kind && slot->region == key.region))
            return slot;
        if (slot->kind) continue;
        if (recorder->slots_used == INDEX_SLOTS / 4 * 3) return NULL;
        recorder->slots_used++;
        *slot = key;
        slot->site = resolve(recorder, slot, callers);
        return slot;
    }
}

NOINLINE uint32_t site_find(struct recorder *recorder, enum site_kind kind, uint32_t region,
                            const void *address) {
    const struct slot *slot = find_slot(recorder, (struct slot){address, 0, kind, region, 0}, NULL);
    return slot ? slot->site : kind;
}

uint32_t site_find_region(struct recorder *recorder, enum site_kind kind, const void *address,
                          const struct chain *chain, bool afresh) {
    struct slot key = {address, chain->hash, kind, 0, 0};
    struct slot *slot = find_slot(recorder, key, chain->callers);
    if (!slot) return kind;
    uint32_t known = site_at(recorder, slot->site)->place.module;
    struct os_module module;
    if (afresh && known && os_module_at(address, &module) &&
        strcmp(text_at(recorder, known), module.name) != 0)
        slot->site = resolve(recorder, slot, chain->callers);
    return slot->site;
}

COLD void site_set_caller(struct recorder *recorder, struct site *site, const void *caller) {
    if (is_program_code(caller)) site->callers[0] = place_of(recorder, caller);
}
