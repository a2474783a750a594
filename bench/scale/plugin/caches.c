// Each line has a set of CPUs that hold it. Caches never fill, and a line's first use is free.
//
// Requests for a line are served in the order in which they were made. A write takes the line from
// the farthest holder, and keeps it busy for the whole transfer. A read is served by the nearest
// holder, and the next may start when a quarter of it is done. The access itself has happened when
// the request is made, which is the same order.
//
// After an atomic change the line stays for half a transfer, which the next request needs to reach
// it. That is what lets a failed compare-and-swap succeed when it is tried again. For that long the
// thread keeps its turn, though its clock is ahead of the others. Another miss ends this.
#include "caches.h"

#include "polling.h"
#include "threads.h"

enum {
    LINE_BITS = 6,
    PAGE_LINES = 64,
    BUCKET_BITS = 16,
    WORDS = MAX_CPUS / 64,
    OVERLAPPING_READS = 4,
};

struct cpu_set {
    uint64_t words[WORDS];
};

struct line {
    struct cpu_set holders;
    picoseconds free_at; // When the next request may start.
    picoseconds done_at; // When the last one ends.
    unsigned holder_count;
};

struct page {
    uint64_t number;
    struct page *next;
    struct line lines[PAGE_LINES];
};

static struct page *buckets[1 << BUCKET_BITS];
static struct cpu_set cache_of[MAX_CPUS], node_of[MAX_CPUS];

static bool has(const struct cpu_set *set, unsigned cpu) {
    return set->words[cpu / 64] >> cpu % 64 & 1;
}

static void add(struct cpu_set *set, unsigned cpu) { set->words[cpu / 64] |= 1UL << cpu % 64; }

static bool any_within(const struct cpu_set *set, const struct cpu_set *group) {
    uint64_t found = 0;
    for (int i = 0; i < WORDS; i++) found |= set->words[i] & group->words[i];
    return found;
}

static bool any_outside(const struct cpu_set *set, const struct cpu_set *group) {
    uint64_t found = 0;
    for (int i = 0; i < WORDS; i++) found |= set->words[i] & ~group->words[i];
    return found;
}

void caches_start(void) {
    for (int a = 0; a < machine.cpus; a++) {
        for (int b = 0; b < machine.cpus; b++) {
            if (a / machine.cpus_per_cache == b / machine.cpus_per_cache) add(&cache_of[a], b);
            if (a / machine.cpus_per_node == b / machine.cpus_per_node) add(&node_of[a], b);
        }
    }
}

static struct line *find_line(uint64_t index) {
    uint64_t number = index / PAGE_LINES;
    struct page **link = &buckets[number * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    while (*link && (*link)->number != number) link = &(*link)->next;
    if (!*link) {
        *link = model_allocate(sizeof **link);
        (*link)->number = number;
    }
    return &(*link)->lines[index % PAGE_LINES];
}

static picoseconds stores_done(void) { return running->stores.done[running->stores.newest]; }

void caches_fence(void) { running->now = later(running->now, stores_done()); }

static void join_holders(struct line *line) {
    add(&line->holders, running->cpu);
    line->holder_count++;
}

// Queues a request, and returns the time at which it ends.
static picoseconds request(struct line *line, enum distance distance, int overlap,
                           struct site *site) {
    picoseconds start = later(running->now, line->free_at), cost = machine.transfer[distance];
    line->done_at = later(start + cost, line->done_at + cost / overlap);
    line->free_at = line->done_at - cost + cost / overlap;
    count_transfer(site, distance, line->done_at - running->now);
    return line->done_at;
}

static void fetch_to_read(struct line *line, struct site *site) {
    running->keeps_turn_until = 0;
    thread_spend(0);
    if (has(&line->holders, running->cpu)) return;
    enum distance nearest = any_within(&line->holders, &cache_of[running->cpu])  ? SAME_CACHE
                            : any_within(&line->holders, &node_of[running->cpu]) ? OTHER_CACHE
                                                                                 : OTHER_NODE;
    running->now = request(line, nearest, OVERLAPPING_READS, site);
    join_holders(line);
    polling_missed();
}

static picoseconds fetch_to_write(struct line *line, enum access access, struct site *site) {
    bool in_order = running->now <= horizon;
    enum distance farthest = any_outside(&line->holders, &node_of[running->cpu])    ? OTHER_NODE
                             : any_outside(&line->holders, &cache_of[running->cpu]) ? OTHER_CACHE
                                                                                    : SAME_CACHE;
    for (int i = 0; i < WORDS; i++)
        for (uint64_t left = line->holders.words[i]; left; left &= left - 1)
            polling_disturb(64 * i + __builtin_ctzl(left));
    line->holders = (struct cpu_set){0};
    line->holder_count = 0;
    join_holders(line);
    picoseconds done = request(line, farthest, 1, site);
    running->polling.wrote_at = done;
    running->keeps_turn_until =
        access == ATOMIC && in_order ? done + machine.transfer[farthest] / 2 : 0;
    return done;
}

static void store(struct line *line, bool owned, struct site *site) {
    struct stores *stores = &running->stores;
    picoseconds visible = later(running->now, stores_done());
    if (!owned) {
        stores->newest = (stores->newest + 1) % PENDING_STORES;
        running->now = later(running->now, stores->done[stores->newest]);
        visible = stores->done[stores->newest] = later(visible, fetch_to_write(line, STORE, site));
    }
    line->free_at = later(line->free_at, visible);
}

static void change_atomically(struct line *line, bool owned, struct site *site) {
    if (!owned) running->now = fetch_to_write(line, ATOMIC, site);
    caches_fence();
    running->now += machine.atomic;
    running->polling.wrote_at = running->now;
    line->free_at = later(line->free_at, running->now);
}

void caches_access(uint64_t address, enum access access, struct site *site) {
    struct line *line = find_line(address >> LINE_BITS);
    if (!line->holder_count) join_holders(line);
    bool held = has(&line->holders, running->cpu), owned = held && line->holder_count == 1;
    switch (access) {
    case LOAD:
        running->polling.lines += address >> LINE_BITS;
        if (!held) fetch_to_read(line, site);
        break;
    case STORE: store(line, owned, site); break;
    case ATOMIC: change_atomically(line, owned, site); break;
    }
    thread_spend(0);
}
