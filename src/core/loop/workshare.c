// Workshares lie in a chain of blocks, which grows as far as the fastest member runs ahead under
// nowait. A member links the next block in before it leaves one, and the last to leave recycles it.
#include "core/loop/workshare.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "core/loop/progress.h"

enum { BLOCK_SLOTS = 16 };

struct workshare_block {
    struct workshare slots[BLOCK_SLOTS];
    _Atomic(struct workshare_block *) next;
    _Atomic unsigned leavers;
};

static void keep_spare(struct workshares *workshares, struct workshare_block *zeroed) {
    free(exchange_acq_rel(&workshares->spare, zeroed));
}

static struct workshare_block *follow(struct workshares *workshares,
                                      _Atomic(struct workshare_block *) *link) {
    struct workshare_block *block = load_acquire(link);
    if (block) return block;
    struct workshare_block *fresh = exchange_acq_rel(&workshares->spare, NULL);
    if (!fresh) fresh = allocate_lines(sizeof *fresh, "a worksharing construct");
    chaos_point();
    if (cas_acq_rel(link, &block, fresh)) return fresh;
    keep_spare(workshares, fresh);
    return block;
}

static NOINLINE void enter_next_block(struct member *member) {
    struct workshares *workshares = &member->team->loops.workshares;
    struct workshare_block *old = member->cursor.workshare.block;
    member->cursor.workshare.block = follow(workshares, old ? &old->next : &workshares->oldest);
    member->cursor.workshare.slot = 0;
    if (old && add_acq_rel(&old->leavers, 1) + 1 == member_team_size(member)) {
        store_release(&workshares->oldest, member->cursor.workshare.block);
        keep_spare(workshares, memset(old, 0, sizeof *old));
    }
}

struct workshare *workshare_next(struct member *member) {
    struct workshare_cursor *cursor = &member->cursor.workshare;
    if (!cursor->block || cursor->slot == BLOCK_SLOTS) enter_next_block(member);
    return &cursor->block->slots[cursor->slot++];
}

// From calloc, whose pages cost nothing until they are used.
static struct scratch *scratch_create(size_t size, size_t alignment, unsigned users) {
    alignment = max_u64(alignment, LINE_PAIR);
    size_t total = min_u64(size, SIZE_MAX / 2) + sizeof(struct scratch) + alignment;
    struct scratch *scratch = allocate_zeroed(1, total, "a worksharing construct");
    char *after = (char *)(scratch + 1);
    scratch->memory = after + (-(uintptr_t)after & (alignment - 1));
    store_relaxed(&scratch->users, users);
    return scratch;
}

// The first member to come makes it. The others wait for that, and do not queue for a lock.
struct scratch *scratch_acquire(struct member *member, size_t size, size_t alignment) {
    enum { NONE, CLAIMED, MADE };
    struct workshares *workshares = &member->team->loops.workshares;
    struct workshare *share = workshare_next(member);
    uint64_t stage = load_relaxed(&share->scratch_stage);
    if (stage != NONE || !cas_relaxed(&share->scratch_stage, &stage, CLAIMED)) {
        while (!progress_await(member, &share->scratch_stage, UINT64_MAX, MADE)) continue;
        return share->scratch;
    }
    struct scratch *scratch = share->scratch =
        scratch_create(size, alignment, member_team_size(member));
    lock_acquire(&workshares->lock);
    scratch->next = workshares->scratches;
    workshares->scratches = scratch;
    lock_release(&workshares->lock);
    store_seq_cst(&share->scratch_stage, MADE);
    progress_made(&share->scratch_stage);
    return scratch;
}

void scratch_release(struct member *member, struct scratch **held) {
    struct scratch *scratch = *held;
    if (!scratch) return;
    *held = NULL;
    if (sub_acq_rel(&scratch->users, 1) != 1) return;
    struct workshares *workshares = &member->team->loops.workshares;
    lock_acquire(&workshares->lock);
    struct scratch **link = &workshares->scratches;
    while (*link != scratch) link = &(*link)->next;
    *link = scratch->next;
    lock_release(&workshares->lock);
    free(scratch);
}

void workshares_clear(struct workshares *workshares) {
    for (struct workshare_block *block = load_relaxed(&workshares->oldest), *next; block;
         block = next) {
        next = load_relaxed(&block->next);
        free(block);
    }
    free(load_relaxed(&workshares->spare));
    for (struct scratch *scratch = workshares->scratches, *next; scratch; scratch = next) {
        next = scratch->next;
        free(scratch);
    }
    *workshares = (struct workshares){0};
}
