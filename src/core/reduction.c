// In a large team the parts are combined up the team's tree, in an order that the tree alone
// decides. Each thread combines its children's parts with its own, and *offers* the sum to its
// parent. A part lies on its thread's stack, so the thread waits until its parent has used it.
//
// Under nowait a teammate may be waiting for this thread to go on, so no such wait lasts for ever.
// A parent that gives up closes the child's offer before it is made, and a child that gives up
// closes its own. Either way the child adds its sum to the result itself. Offering, taking and
// giving up are each a compare-and-swap of the same word, so each part is added exactly once.
#include "core/reduction.h"

#include "core/task/schedule.h"
#include "os/clock.h"

enum {
    // Up to this size, threads add to the result themselves: that is fewer hand-offs than a tree.
    DIRECT_REDUCTION_SIZE = 4,
    // Giving up changes the order of the additions, so it takes long at first. The time halves for
    // a thread that has had to give up several times in a row.
    PATIENCE = 500 * MILLISECOND,
    MOST_HALVINGS = 12,
};

// An offer is the number of its reduction times STAGES, plus one of these.
enum stage { OFFERED = 1, TAKEN, CLOSED, STAGES };

struct gathering {
    struct thread *self;
    uint64_t base;
    int64_t patience_ns; // 0 for a thread that never gives up.
    int64_t deadline_ns; // 0 until it first waits for long.
    bool has_given_up;
};

// Waits until the offer has reached the stage, or one of a later reduction.
static bool await_stage(struct gathering *gathering, const struct member *member,
                        enum stage stage) {
    struct waiting wait = wait_begin(&gathering->self->waiter);
    bool reached;
    while (!(reached = epoch_reached(&member->reduction.offer, gathering->base + stage))) {
        if (gathering->patience_ns && !wait.polls_left) {
            int64_t now = clock_ns();
            if (!gathering->deadline_ns) gathering->deadline_ns = now + gathering->patience_ns;
            if (now >= gathering->deadline_ns) break;
            wait.nap_ns = (int32_t)(gathering->deadline_ns - now);
        }
        work_or_pause(gathering->self, &wait, NULL);
    }
    wait_end(&wait);
    gathering->has_given_up |= !reached;
    return reached;
}

// Gives an offer its first stage in this reduction. Fails if the other side has done that already.
static bool open_offer(const struct gathering *gathering, struct member *member, enum stage stage) {
    uint64_t seen = gathering->base - STAGES + CLOSED; // What the last reduction usually leaves.
    chaos_point();
    while (!cas_seq_cst(&member->reduction.offer, &seen, gathering->base + stage))
        if (seen > gathering->base) return false;
    return true;
}

// Takes or closes an offer that has been made. Fails if the other side has done that already.
static bool advance_offer(const struct gathering *gathering, struct member *member,
                          enum stage stage) {
    uint64_t offered = gathering->base + OFFERED;
    chaos_point();
    return cas_acq_rel(&member->reduction.offer, &offered, gathering->base + stage);
}

// Returns whether the parent has taken the member's sum.
static bool gather(struct gathering *gathering, const struct contribution *own) {
    struct member *member = gathering->self->member;
    const struct seat *seat = &member->seat;
    for (unsigned i = 0; i < seat->child_count; i++)
        prefetch_for_writing(&member_of(seat->children[i])->reduction.offer, 1);
    for (unsigned i = 0; i < seat->child_count; i++) {
        struct member *child = member_of(seat->children[i]);
        if (!await_stage(gathering, child, OFFERED) && open_offer(gathering, child, CLOSED))
            continue;
        if (advance_offer(gathering, child, TAKEN))
            own->combine(own->data, child->reduction.contribution);
    }
    member->reduction.contribution = own->data;
    bool has_offered = seat->parent && open_offer(gathering, member, OFFERED);
    if (has_offered) seat_wake(seat->parent);
    for (unsigned i = 0; i < seat->child_count; i++) {
        _Atomic uint64_t *offer = &member_of(seat->children[i])->reduction.offer;
        if (load_relaxed(offer) != gathering->base + TAKEN) continue;
        store_seq_cst(offer, gathering->base + CLOSED);
        seat_wake(seat->children[i]);
    }
    if (!has_offered) return false;
    if (await_stage(gathering, member, CLOSED)) return true;
    if (advance_offer(gathering, member, CLOSED)) return false;
    gathering->patience_ns = 0; // The parent has taken it, and will close it.
    return await_stage(gathering, member, CLOSED);
}

static bool reduce_by_tree(struct thread *self, const struct contribution *own) {
    struct member *member = self->member;
    unsigned *times_given_up = &member->reduction.times_given_up;
    struct gathering gathering = {.self = self, .base = member->cursor.reductions++ * STAGES};
    if (own->nowait && !settings.deterministic_reduction)
        gathering.patience_ns = PATIENCE >> *times_given_up;
    bool taken = gather(&gathering, own);
    if (own->nowait)
        *times_given_up = gathering.has_given_up ? min_u64(*times_given_up + 1, MOST_HALVINGS) : 0;
    return taken;
}

// In a tree a thread lends its stack to its parent, which a cancelled region cannot allow. Tools
// see each thread add its own part, under the lock.
static bool uses_tree(const struct member *member) {
    if (settings.deterministic_reduction) return !member->alone && !settings.cancellation;
    return member->plain && member_team_size(member) > DIRECT_REDUCTION_SIZE &&
           !settings.direct_reduction;
}

// NULL when no other thread adds to the result. The initial threads of a league are one reduction.
static struct lock *result_lock(const struct member *member) {
    struct team *team = member->team;
    if (team->is_initial && team->group->league) return &team->group->league->reduction_lock;
    return member->alone ? NULL : &team->reduction_lock;
}

enum reduction_duty reduction_begin(struct thread *self, const struct contribution *own,
                                    const void *caller) {
    struct member *member = self->member;
    struct lock *lock = result_lock(member);
    if (uses_tree(member)) {
        if (reduce_by_tree(self, own)) return REDUCTION_TAKEN;
    } else if (lock && own->has_atomic_form && likely(!hooks_exact)) {
        return REDUCTION_ATOMIC;
    }
    if (lock) lock_acquire(lock);
    member->reduction.adding = true;
    EMIT(EVENT_SYNC_BEGIN, caller, NULL, SYNC_REDUCTION);
    return REDUCTION_PLAIN;
}

void reduction_end(struct thread *self, const void *caller) {
    if (!self->member->reduction.adding) return;
    self->member->reduction.adding = false;
    struct lock *lock = result_lock(self->member);
    EMIT(EVENT_SYNC_END, caller, NULL, SYNC_REDUCTION);
    if (lock) lock_release(lock);
}
