// The data-sharing stack: memory for locals that other threads may read.
//
// Each warp has a slot in shared memory; in generic mode the main thread, alone in its warp, has a
// larger one. A slot is cut into 32 equal units, and a word has a bit for each unit in use. Lanes
// that have diverged release their frames in no particular order, which bits allow and a stack
// pointer would not. What does not fit goes to the heap.
//
// A frame takes a power of two of units, at a multiple of that number, so it is aligned to its own
// size. That serves every type, since a type's size is a multiple of its alignment.
#include "team.h"

enum { UNITS = 32, MAIN_SLOT_SIZE = 256, WORKER_SLOTS_SIZE = 1024 };

static SHARED struct {
    _Alignas(MAX_FRAME_ALIGNMENT) char workers[WORKER_SLOTS_SIZE];
    char main[MAIN_SLOT_SIZE];
} slots;
// By warp. Only its own lanes set bits, but omp_free may clear them from any thread.
static SHARED uint32_t units_in_use[MAX_BLOCK_THREADS / WARP_SIZE];

// The kernel's first barrier comes before any other lane's use.
INLINED void sharing_start_warp(void) {
    if (lane_in_warp() == 0) units_in_use[warp_in_block()] = 0;
}

static ALWAYS_INLINE uint32_t power_of_two_above(uint32_t n) {
    return n <= 1 ? 1 : UINT32_C(1) << (32 - __builtin_clz(n - 1));
}

struct slot {
    uint32_t offset, size, warp;
};

static ALWAYS_INLINE struct slot main_slot(void) {
    return (struct slot){WORKER_SLOTS_SIZE, MAIN_SLOT_SIZE, main_thread() / WARP_SIZE};
}

static ALWAYS_INLINE uint32_t worker_slot_size(void) {
    return WORKER_SLOTS_SIZE / power_of_two_above(warps_for(team_capacity()));
}

static ALWAYS_INLINE struct slot worker_slot(uint32_t warp) {
    return (struct slot){warp * worker_slot_size(), worker_slot_size(), warp};
}

// Every size here is a power of two.
static ALWAYS_INLINE uint32_t units_in(struct slot slot, uint32_t bytes) {
    return bytes >> __builtin_ctz(slot.size / UNITS);
}

static ALWAYS_INLINE uint32_t units_for_frame(struct slot slot, size_t size) {
    return MAX(units_in(slot, power_of_two_above((uint32_t)size)), 1);
}

void *take_shared(size_t size) {
    bool is_main = !is_spmd && thread_in_block() == main_thread();
    struct slot slot = is_main ? main_slot() : worker_slot(warp_in_block());
    if (size > slot.size) return NULL;
    uint32_t units = units_for_frame(slot, size);
    IN_SHARED uint32_t *word = &units_in_use[slot.warp];
    // Each lane starts at a place of its own, so lanes that run together seldom collide.
    for (uint32_t tried = 0; tried < UNITS; tried += units) {
        uint32_t first = (lane_in_warp() * units + tried) % UNITS;
        uint32_t wanted = low_bits(units) << first;
        if (load_relaxed(word) & wanted) continue;
        uint32_t taken = or_relaxed(word, wanted) & wanted;
        if (!taken) {
            // Acquire: the last user of these units has finished with them.
            fence_block();
            return (char *)&slots + slot.offset + first * (slot.size / UNITS);
        }
        and_relaxed(word, ~wanted | taken);
    }
    return NULL;
}

bool give_back_shared(void *memory, size_t size) {
    uintptr_t offset = (uintptr_t)memory - (uintptr_t)(char *)&slots;
    if (offset >= sizeof slots) return false;
    struct slot slot = offset >= WORKER_SLOTS_SIZE
                           ? main_slot()
                           : worker_slot((uint32_t)offset >> __builtin_ctz(worker_slot_size()));
    uint32_t first = units_in(slot, (uint32_t)offset - slot.offset);
    // Release: pairs with the fence in take_shared.
    fence_block();
    and_relaxed(&units_in_use[slot.warp], ~(low_bits(units_for_frame(slot, size)) << first));
    return true;
}

// clang does not pass the alignment, so take the largest that the size allows. A frame that needs
// more than malloc gives is moved up in a larger block, whose address is kept just below it.
static ALWAYS_INLINE size_t padding_for(size_t size) {
    size_t alignment = frame_alignment(size);
    return alignment > MALLOC_ALIGNMENT ? alignment : 0;
}

NOINLINE void *__kmpc_alloc_shared(size_t size) {
    void *frame = take_shared(size);
    if (likely(frame)) return frame;
    size_t padding = padding_for(size);
    char *block = malloc_or_fail(size + padding);
    if (!padding) return block;
    void **aligned = (void **)__builtin_align_down(block + padding, padding);
    aligned[-1] = block;
    return aligned;
}

NOINLINE void __kmpc_free_shared(void *memory, size_t size) {
    if (likely(give_back_shared(memory, size))) return;
    free(padding_for(size) ? ((void **)memory)[-1] : memory);
}
