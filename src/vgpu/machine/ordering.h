// Weak memory. Memory always holds the newest value, which is what atomics, the host and other
// kernels get. But a launch remembers what its latest stores overwrote, and a load may still be
// given that older value unless the store happens before it.
//
// Stores and releases tick a clock. A store counts as happening before a load if its thread has
// released it and the loading thread has then acquired, each at a scope that holds both threads.
// That is true whenever the PTX manual orders the two, so a correct kernel never sees an old value.
// It is also true of some pairs that the manual leaves unordered, and those races go unnoticed.
#pragma once

#include "vgpu/machine/machine.h"

enum { WORD_BYTES = 4 };

static inline struct recent_store *recent_store_at(struct launch *launch, uint64_t address) {
    return &launch->recent_stores[(address / WORD_BYTES + (address >> 13) * 821) % RECENT_STORES];
}

// Whether another thread has lately stored to the word that holds `address`.
static inline bool is_contested(struct thread *thread, uint64_t address) {
    const struct recent_store *recent = recent_store_at(thread->launch, address);
    return (recent->address ^ address) < WORD_BYTES &&
           (recent->writer != thread->view || recent->time <= thread->view->started);
}

// Notes that `size` bytes, at most 8, have changed from `old` to `new`.
static ALWAYS_INLINE void note_store(struct thread *thread, uint64_t address, unsigned size,
                                     uint64_t old, uint64_t new, bool is_atomic) {
    uint64_t time = ++thread->launch->memory_time;
    for (unsigned offset = 0; offset < size; offset += WORD_BYTES)
        *recent_store_at(thread->launch, address + offset) =
            (struct recent_store){.address = address + offset,
                                  .time = time,
                                  .writer = thread->view,
                                  .old = old >> 8 * offset,
                                  .new = new >> 8 * offset,
                                  .size = min_u64(size, WORD_BYTES),
                                  .is_atomic = is_atomic};
}

// What a load of at most 8 bytes gives when memory holds `newest`.
uint64_t value_seen(struct thread *thread, uint64_t address, unsigned size, uint64_t newest);

// Whether a store of at most 8 bytes arrives before another thread's earlier one, and so is lost.
bool overtakes(struct thread *thread, uint64_t address, unsigned size, uint64_t newest,
               uint64_t value);

// An atomic has read the newest value, so nobody may be given an older one.
void note_newest_seen(struct thread *thread, uint64_t address, unsigned size);

void release(struct thread *thread, enum scope scope);
void acquire(struct thread *thread, enum scope scope);

static inline enum scope scope_of(const struct instruction *in) {
    return in->flags & FLAG_TEAM_SCOPE ? SCOPE_TEAM : SCOPE_DEVICE;
}
