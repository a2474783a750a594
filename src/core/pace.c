#include "core/pace.h"

#include "base/cpu.h"
#include "os/clock.h"

enum {
    // The counter serves one thread at a time, so in a larger team each must come less often.
    CLAIM_TIME_PER_THREAD = 250,
    SHORTEST_CLAIM_TIME = MICROSECOND,
    // Pieces can turn long without warning, and those in one batch then run one after the other.
    LARGEST_BATCH_PER_THREAD = 4,
    LARGEST_BATCH_OF_FEW = 32,
    SLOW_IN_CLAIM_TIMES = 16,
    // A loop starts with batches once it has been tiny twice. One that was slow must first be tiny
    // many times.
    TRUSTED = 2,
    DISTRUSTED = -32,
};

static void measure(struct pace *pace, unsigned threads) {
    int64_t now = clock_ns();
    if (pace->claimed) {
        uint64_t target = max_u64((uint64_t)CLAIM_TIME_PER_THREAD * threads, SHORTEST_CLAIM_TIME);
        uint64_t largest =
            max_u64((uint64_t)LARGEST_BATCH_PER_THREAD * threads, LARGEST_BATCH_OF_FEW);
        uint64_t elapsed = max_u64(now - pace->since_ns, 1);
        uint64_t fitting = divide(target * pace->claimed, elapsed);
        pace->batch = min_u64(min_u64(fitting, largest), 2 * max_u64(pace->batch, 1));
        pace->was_slow |= elapsed > SLOW_IN_CLAIM_TIMES * target;
        pace->measured = true;
    }
    pace->since_ns = now;
}

unsigned pace_next(struct pace *pace, uint64_t remaining, unsigned threads) {
    measure(pace, threads);
    return pace->claimed = max_u64(min_u64(pace->batch, divide(remaining, threads)), 1);
}

static unsigned index_of(const void *site) { return (uintptr_t)site * 0x9e3779b97f4a7c15U >> 61; }

struct pace pace_recall(const struct pace_history *history, const void *site) {
    const struct pace_record *record = &history->records[index_of(site)];
    return (struct pace){.batch =
                             record->site == site && record->trust >= TRUSTED ? record->batch : 0};
}

void pace_remember(struct pace_history *history, const void *site, struct pace *pace,
                   unsigned threads) {
    if (pace->claimed) measure(pace, threads);
    if (!pace->measured) return;
    struct pace_record *record = &history->records[index_of(site)];
    if (record->site != site) *record = (struct pace_record){.site = site};
    record->batch = pace->batch;
    record->trust = pace->was_slow ? DISTRUSTED : record->trust + (record->trust < TRUSTED);
}
