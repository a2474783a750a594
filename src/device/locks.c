// Critical regions and the lock routines.
#include "lock.h"
#include "team.h"

#include <omp.h>

void __kmpc_critical(location, int32_t, uint32_t *name) { lock_word(name); }
void __kmpc_critical_with_hint(location, int32_t, uint32_t *name, uint32_t) { lock_word(name); }
void __kmpc_end_critical(location, int32_t, uint32_t *name) { unlock_word(name); }

// With these clang lets the lanes that reach a critical region together enter it one by one.
uint64_t __kmpc_warp_active_thread_mask(void) { return __nvvm_activemask(); }
void __kmpc_syncwarp(uint64_t lanes) { sync_lanes((uint32_t)lanes); }

void omp_init_lock(omp_lock_t *lock) { *(uint32_t *)lock = 0; }
void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t) { omp_init_lock(lock); }
void omp_destroy_lock(omp_lock_t *) {}
void omp_set_lock(omp_lock_t *lock) { lock_word((uint32_t *)lock); }
void omp_unset_lock(omp_lock_t *lock) { unlock_word((uint32_t *)lock); }
int omp_test_lock(omp_lock_t *lock) { return try_lock_word((uint32_t *)lock); }

// A nestable lock is one word: zero, or its owner above the nesting count. The owner is a task,
// which is named by its thread and by how many tasks and regions that thread is inside.
enum { COUNT_BITS = 16, DEPTH_BITS = 7, THREAD_BITS = 10 };
#define COUNT_MASK ((UINT64_C(1) << COUNT_BITS) - 1)

static uint64_t as_owner(void) {
    uint64_t depth = omp_get_level() + task_depth();
    uint64_t thread = (uint64_t)block_in_grid() << THREAD_BITS | thread_in_block();
    return (thread << DEPTH_BITS | depth % (1 << DEPTH_BITS)) << COUNT_BITS;
}

void omp_init_nest_lock(omp_nest_lock_t *lock) { *(uint64_t *)lock = 0; }

void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, omp_sync_hint_t) {
    omp_init_nest_lock(lock);
}
void omp_destroy_nest_lock(omp_nest_lock_t *) {}

int omp_test_nest_lock(omp_nest_lock_t *lock) {
    uint64_t *word = (uint64_t *)lock;
    uint64_t owner = as_owner(), seen = load_relaxed(word);
    if (seen == 0) {
        if (!cas_relaxed(word, &seen, owner + 1)) return 0;
        // Acquire, as for a simple lock.
        fence_device();
        return 1;
    }
    if ((seen & ~COUNT_MASK) != owner) return 0;
    if ((seen & COUNT_MASK) == COUNT_MASK) fail("a lock is nested more than %lld deep", COUNT_MASK);
    store_relaxed(word, seen + 1);
    return (int)(seen & COUNT_MASK) + 1;
}

void omp_set_nest_lock(omp_nest_lock_t *lock) {
    while (!omp_test_nest_lock(lock)) relax();
}

void omp_unset_nest_lock(omp_nest_lock_t *lock) {
    uint64_t *word = (uint64_t *)lock;
    uint64_t seen = load_relaxed(word);
    bool last = (seen & COUNT_MASK) == 1;
    // Release, as for a simple lock.
    if (last) fence_device();
    store_relaxed(word, last ? 0 : seen - 1);
}
