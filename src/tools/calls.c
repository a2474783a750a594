#include "tools/calls.h"

#include <string.h>

#include "os/library.h"

// These stand in place of a size.
enum { SIZE_UNKNOWN, SIZE_VARIES, SIZE_OF_LAST, LEAST_SIZE };

// A slot whose key is 0 is free. The size of a frame may depend on who called it: clang's entry
// point for a region has an array of the region's variables.
static struct call_step *find_step(struct call_cache *cache, const void *caller,
                                   const void *return_address, uint64_t *key) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    *key = ((uintptr_t)caller * odd + (uintptr_t)return_address) * odd | 1;
    for (uint64_t at = *key >> 40;; at++) {
        struct call_step *step = &cache->steps[at % CALL_STEPS];
        if (step->key == *key || !step->key) return step;
    }
}

static void remember(struct call_cache *cache, const void *caller, const void *return_address,
                     uint32_t size, uint32_t slot) {
    if (cache->used == CALL_STEPS / 4 * 3) {
        memset(cache->steps, 0, sizeof cache->steps);
        cache->used = 0;
    }
    uint64_t key;
    struct call_step *step = find_step(cache, caller, return_address, &key);
    cache->used += !step->key;
    if (size == SIZE_UNKNOWN && step->key) return;
    bool differs = step->size != SIZE_UNKNOWN && (step->size != size || step->slot != slot);
    *step = (struct call_step){key, differs ? SIZE_VARIES : size, slot};
}

static bool is_on_stack(const struct call_cache *cache, const char *address) {
    return address > cache->stack.low && address <= cache->stack.high;
}

// On x86 a return address is the first word of a frame, and on other processors it may be any.
// One that is kept in a signed form is not found.
const void *const *calls_find_slot(const struct call_cache *cache, struct os_call inner,
                                   struct os_call call) {
    if (!is_on_stack(cache, inner.frame) || !is_on_stack(cache, call.frame)) return NULL;
    for (const void *const *slot = (const void *const *)call.frame;
         (const char *)slot > inner.frame;)
        if (*--slot == call.return_address) return slot;
    return NULL;
}

static void learn_step(struct call_cache *cache, const void *caller, struct os_call call,
                       struct os_call next) {
    const char *slot = (const char *)calls_find_slot(cache, call, next);
    size_t size = next.frame - call.frame;
    bool is_usable = slot && size <= UINT32_MAX;
    remember(cache, caller, call.return_address, is_usable ? size : SIZE_VARIES,
             is_usable ? next.frame - slot : 0);
}

static bool is_wanted(const struct call_query *query, struct os_call call) {
    return !query->top || call.frame < (const char *)query->top;
}

static COLD unsigned read_tables(struct call_cache *cache, const struct call_query *query,
                                 struct os_call calls[MAX_CALLS]) {
    if (!cache->knows_stack) cache->stack = os_stack_bounds();
    cache->knows_stack = true;
    unsigned found = os_stack_calls(calls[0].frame, calls, MAX_CALLS), program_calls = 0;
    for (unsigned i = 0; i < found; i++) {
        bool is_last = i + 1 == found;
        if (!is_last) learn_step(cache, query->caller, calls[i], calls[i + 1]);
        if (is_last)
            remember(cache, query->caller, calls[i].return_address,
                     found < MAX_CALLS ? SIZE_OF_LAST : SIZE_UNKNOWN, 0);
        if (!is_wanted(query, calls[i])) return i;
        program_calls += !os_is_own_code(calls[i].return_address);
        if (program_calls == query->program_calls) return i + 1;
    }
    return found;
}

// Only a word that has been a return address before is believed to be one.
NOINLINE unsigned calls_find(struct call_cache *cache, const struct call_query *query,
                             struct os_call calls[MAX_CALLS]) {
    struct os_call call = calls[0] =
        (struct os_call){__builtin_return_address(0), __builtin_dwarf_cfa()};
    if (cache->knows_stack && !is_on_stack(cache, call.frame) && !query->is_thorough) return 1;
    unsigned count = 0, program_calls = 0;
    while (is_on_stack(cache, call.frame)) {
        uint64_t key;
        const struct call_step *step = find_step(cache, query->caller, call.return_address, &key);
        if (!step->key) break;
        if (!is_wanted(query, call)) return count;
        calls[count++] = call;
        program_calls += !os_is_own_code(call.return_address);
        if (program_calls == query->program_calls || count == MAX_CALLS ||
            step->size == SIZE_OF_LAST || (step->size == SIZE_VARIES && !query->is_thorough))
            return count;
        call.frame += step->size;
        if (step->size < LEAST_SIZE || !is_on_stack(cache, call.frame)) break;
        call.return_address = *(const void *const *)(call.frame - step->slot);
    }
    count = read_tables(cache, query, calls);
    __asm__ volatile("" ::: "memory"); // No tail call: this frame is the first of the list.
    return count;
}
