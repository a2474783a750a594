// Finds the chain of calls that has led to a region.
//
// A region is nearly always reached as it was before. So a thread remembers where on its stack each
// chain's return addresses lay, and walks the stack only if they are not there again.
#include "tools/profile/recorder.h"

static uint64_t hash_of(const struct chain *chain) {
    uint64_t hash = 0;
    for (unsigned i = 0; i < PROFILED_CALLERS; i++) hash = mix(hash, (uintptr_t)chain->callers[i]);
    return hash | 1;
}

// Half of the sites are kept for constructs that have yet to be met.
static bool admit_chain(struct recorder *recorder, uint64_t chain) {
    for (uint64_t at = chain >> 32;; at++) {
        uint64_t *slot = &recorder->chains[at % CHAIN_SLOTS];
        if (likely(*slot == chain)) return true;
        if (*slot) continue;
        if (recorder->chain_count == CHAIN_SLOTS / 4 * 3 || recorder->site_count > MAX_SITES / 2)
            return false;
        recorder->chain_count++;
        *slot = chain;
        return true;
    }
}

// A chain that cannot have sites of its own is cut down to its first call.
static NOINLINE void walk(struct recorder *recorder, const void *caller,
                          struct sighting *sighting) {
    struct call_query query = {.caller = caller, .program_calls = PROFILED_CALLERS};
    struct os_call calls[MAX_CALLS];
    unsigned count = calls_find(&recorder->calls, &query, calls), kept = 0;
    struct chain *chain = &sighting->chain;
    for (unsigned i = 1; i < count; i++) {
        if (!is_program_code(calls[i].return_address)) continue;
        sighting->slots[kept] = calls_find_slot(&recorder->calls, calls[i - 1], calls[i]);
        if (!sighting->slots[kept]) break;
        chain->callers[kept++] = calls[i].return_address;
    }
    chain->hash = hash_of(chain);
    if (chain->callers[0] == caller && admit_chain(recorder, chain->hash)) return;
    *chain = (struct chain){.callers = {is_program_code(caller) ? caller : NULL}};
    chain->hash = hash_of(chain);
    // Another chain may come the same way, and be admitted.
    sighting->frame = NULL;
}

static bool is_seen_again(const struct sighting *sighting) {
    for (unsigned i = 0; i < PROFILED_CALLERS && sighting->slots[i]; i++)
        if (*sighting->slots[i] != sighting->chain.callers[i]) return false;
    return true;
}

const struct chain *chain_find(struct recorder *recorder, const void *caller) {
    const void *frame = __builtin_dwarf_cfa();
    struct sighting *sighting =
        &recorder->sightings[mix((uintptr_t)frame << 24, (uintptr_t)caller) % SIGHTINGS];
    if (unlikely(sighting->frame != frame || sighting->chain.callers[0] != caller ||
                 !is_seen_again(sighting))) {
        *sighting = (struct sighting){.frame = frame};
        walk(recorder, caller, sighting);
    }
    return &sighting->chain;
}
