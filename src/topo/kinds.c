#include "topo/kinds.h"

// Estimates, in percent of the faster core, for what the system does not say.
enum {
    ATOM_WORK_PER_CYCLE = 80,
    UNMEASURED_SPEED = 67,
    SAME_TIER = 90, // Favoured cores of one design differ by less than this.
};

enum evidence { KERNEL_CAPACITY, CLOCK, RANK };

static uint64_t speed_of(const struct kind kinds[], unsigned index, enum evidence evidence) {
    const struct kind *kind = &kinds[index];
    bool atom = kind->intel_type == INTEL_ATOM;
    if (evidence == KERNEL_CAPACITY) return kind->kernel_capacity;
    if (evidence == CLOCK) return (uint64_t)kind->megahertz * (atom ? ATOM_WORK_PER_CYCLE : 100);
    bool slow = kind->intel_type ? atom : kind->ranked && index > 0;
    return slow ? UNMEASURED_SPEED : 100;
}

// The best evidence that covers every kind and tells some apart.
static enum evidence choose_evidence(const struct kind kinds[], unsigned count) {
    for (enum evidence evidence = KERNEL_CAPACITY; evidence < RANK; evidence++) {
        bool complete = true, differs = false;
        for (unsigned i = 0; i < count; i++) {
            complete &= speed_of(kinds, i, evidence) != 0;
            differs |= speed_of(kinds, i, evidence) != speed_of(kinds, 0, evidence);
        }
        if (complete && differs) return evidence;
    }
    return RANK;
}

static bool is_much_slower(unsigned capacity, unsigned than) {
    return capacity * 100 < than * SAME_TIER;
}

// The capacity just above the largest gap, or 0 when the kinds are alike. A small difference of
// clocks alone is no gap: uniform processors have favoured cores.
static unsigned slowest_performance_capacity(const struct kind kinds[], unsigned count,
                                             enum evidence evidence) {
    unsigned above = 0, largest = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned capacity = kinds[i].capacity, next = 0;
        for (unsigned j = 0; j < count; j++)
            if (kinds[j].capacity < capacity) next = max_u64(next, kinds[j].capacity);
        if (!next || (evidence == CLOCK && !is_much_slower(next, capacity))) continue;
        if (capacity - next < largest) continue;
        largest = capacity - next;
        above = capacity;
    }
    return above;
}

void kinds_classify(struct kind kinds[], unsigned count) {
    enum evidence evidence = choose_evidence(kinds, count);
    uint64_t fastest = 1;
    bool has_intel_core = false;
    for (unsigned i = 0; i < count; i++) {
        fastest = max_u64(fastest, speed_of(kinds, i, evidence));
        has_intel_core |= kinds[i].intel_type == INTEL_CORE;
    }
    for (unsigned i = 0; i < count; i++)
        kinds[i].capacity = max_u64(1, speed_of(kinds, i, evidence) * FULL_CAPACITY / fastest);

    unsigned threshold = slowest_performance_capacity(kinds, count, evidence);
    const struct kind *first_of_tier = kinds;
    for (struct kind *kind = kinds; kind < kinds + count; kind++) {
        bool slow = has_intel_core ? kind->intel_type == INTEL_ATOM : kind->capacity < threshold;
        kind->type = slow ? CORE_EFFICIENCY : CORE_PERFORMANCE;
        bool apart = kind->type != first_of_tier->type ||
                     is_much_slower(kind->capacity, first_of_tier->capacity);
        kind->tier = kind == kinds ? 0 : first_of_tier->tier + apart;
        if (apart) first_of_tier = kind;
    }
}
