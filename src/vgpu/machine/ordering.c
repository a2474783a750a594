#include "vgpu/machine/ordering.h"

static void add_release(struct releases *releases, uint64_t time) {
    memmove(releases->times + 1, releases->times, sizeof releases->times - sizeof time);
    releases->times[0] = time;
}

// The first release from `time` on, or UINT64_MAX. One that is no longer known is taken to be at
// once.
static uint64_t first_release(const struct releases *releases, uint64_t time) {
    uint64_t first = UINT64_MAX;
    for (unsigned i = 0; i < KEPT_RELEASES; i++) {
        if (releases->times[i] < time) return first;
        first = releases->times[i];
    }
    return time;
}

// A release also passes on what the thread's warp or team has released to it, and what it has seen.
void release(struct thread *thread, enum scope scope) {
    struct view *view = thread->view;
    struct warp *warp = view->warp;
    struct team *team = view->team;
    uint64_t now = ++thread->launch->memory_time;
    add_release(&view->releases, now);
    for (enum scope wider = SCOPE_TEAM; wider <= SCOPE_DEVICE; wider++)
        warp->acquired[wider] = max_u64(warp->acquired[wider], view->acquired[wider]);
    if (scope == SCOPE_WARP) return;
    add_release(&warp->releases, now);
    team->acquired = max_u64(team->acquired, warp->acquired[SCOPE_DEVICE]);
    if (scope == SCOPE_DEVICE) add_release(&team->releases, now);
}

void acquire(struct thread *thread, enum scope scope) {
    struct view *view = thread->view;
    for (enum scope each = SCOPE_WARP; each <= SCOPE_DEVICE; each++)
        view->acquired[each] = each <= scope
                                   ? thread->launch->memory_time
                                   : max_u64(view->acquired[each], view->warp->acquired[each]);
    if (scope == SCOPE_TEAM)
        view->acquired[SCOPE_DEVICE] = max_u64(view->acquired[SCOPE_DEVICE], view->team->acquired);
}

static bool happens_before(const struct recent_store *store, const struct view *reader) {
    const struct view *writer = store->writer;
    // If the writer's team has made way for another, what it released is no longer known.
    if (store->time <= writer->started) return reader->acquired[SCOPE_DEVICE] >= store->time;
    if (writer == reader) return true;
    uint64_t time = first_release(&writer->releases, store->time);
    if (writer->warp == reader->warp) return reader->acquired[SCOPE_WARP] >= time;
    time = first_release(&writer->warp->releases, time);
    if (writer->team == reader->team) return reader->acquired[SCOPE_TEAM] >= time;
    return reader->acquired[SCOPE_DEVICE] >= first_release(&writer->team->releases, time);
}

// Three stores in four are slow, as the seed has it. One stays hidden to the end of the first turn
// in which it is missed, so a thread that waits for it does not wait long.
static bool is_on_its_way(const struct launch *launch, const struct recent_store *store) {
    return scramble(launch->request.seed ^ store->time << 8) % 4 &&
           (!store->missed_at || store->missed_at == launch->turn);
}

// Moves a value of the store to where its bytes lie in an access, and drops those outside it.
static uint64_t as_part_of(const struct recent_store *store, uint32_t value, uint64_t address,
                           unsigned size) {
    uint64_t bytes = zero_extend(value, 8 * store->size);
    return zero_extend(store->address < address ? bytes >> 8 * (address - store->address)
                                                : bytes << 8 * (store->address - address),
                       8 * size);
}

// The stores to the one or two words of an access that do not happen before it.
struct unordered {
    struct recent_store *stores[2];
    unsigned count;
    bool may_be_missed; // Every word has one that is on its way, so the value does not tear.
};

static struct unordered find_unordered(struct thread *thread, uint64_t address, unsigned size,
                                       uint64_t newest) {
    struct unordered found = {.may_be_missed = true};
    for (unsigned offset = 0; offset < size; offset += WORD_BYTES) {
        struct recent_store *store = recent_store_at(thread->launch, address + offset);
        if (!store->size || store->address >= address + offset + min_u64(size, WORD_BYTES) ||
            address + offset >= store->address + store->size ||
            happens_before(store, thread->view)) {
            found.may_be_missed = false;
            continue;
        }
        found.stores[found.count++] = store;
        // The host or another kernel may have stored there since.
        found.may_be_missed &= is_on_its_way(thread->launch, store) &&
                               (newest & as_part_of(store, UINT32_MAX, address, size)) ==
                                   as_part_of(store, store->new, address, size);
    }
    return found;
}

static void forget_all(struct unordered found) {
    for (unsigned i = 0; i < found.count; i++) *found.stores[i] = (struct recent_store){0};
}

uint64_t value_seen(struct thread *thread, uint64_t address, unsigned size, uint64_t newest) {
    struct unordered found = find_unordered(thread, address, size, newest);
    if (!found.may_be_missed) {
        forget_all(found);
        return newest;
    }
    for (unsigned i = 0; i < found.count; i++) {
        struct recent_store *store = found.stores[i];
        store->missed_at = thread->launch->turn;
        newest ^= as_part_of(store, store->old ^ store->new, address, size);
    }
    return newest;
}

void note_newest_seen(struct thread *thread, uint64_t address, unsigned size) {
    forget_all(find_unordered(thread, address, size, 0));
}

// Nothing gets between the read and the write of an atomic.
bool overtakes(struct thread *thread, uint64_t address, unsigned size, uint64_t newest,
               uint64_t value) {
    struct unordered found = find_unordered(thread, address, size, newest);
    if (!found.may_be_missed) return false;
    for (unsigned i = 0; i < found.count; i++)
        if (found.stores[i]->is_atomic || found.stores[i]->size != min_u64(size, WORD_BYTES) ||
            found.stores[i]->time != found.stores[0]->time)
            return false;
    for (unsigned i = 0; i < found.count; i++) {
        found.stores[i]->old = value >> 8 * WORD_BYTES * i;
        found.stores[i]->missed_at = thread->launch->turn;
    }
    return true;
}
