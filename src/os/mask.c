// The part of affinity.h that is the same on every system.
#include <limits.h>
#include <stdio.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/alloc.h"
#include "os/affinity.h"

enum { WORD_BITS = sizeof(unsigned long) * CHAR_BIT };

static unsigned long bit_of(unsigned cpu) { return 1UL << (cpu % WORD_BITS); }
static unsigned long word_at(const struct cpu_mask *mask, unsigned index) {
    return index < mask->num_words ? mask->words[index] : 0;
}

struct cpu_mask *mask_create(unsigned limit) {
    unsigned num_words = (limit + WORD_BITS - 1) / WORD_BITS;
    struct cpu_mask *mask =
        allocate_zeroed(1, sizeof *mask + num_words * sizeof *mask->words, "a CPU mask");
    mask->num_words = num_words;
    return mask;
}

unsigned mask_limit(const struct cpu_mask *mask) { return mask->num_words * WORD_BITS; }

void mask_add(struct cpu_mask *mask, unsigned cpu) { mask->words[cpu / WORD_BITS] |= bit_of(cpu); }

void mask_remove(struct cpu_mask *mask, unsigned cpu) {
    if (cpu < mask_limit(mask)) mask->words[cpu / WORD_BITS] &= ~bit_of(cpu);
}

bool mask_has(const struct cpu_mask *mask, unsigned cpu) {
    return word_at(mask, cpu / WORD_BITS) & bit_of(cpu);
}

unsigned mask_count(const struct cpu_mask *mask) {
    unsigned count = 0;
    for (unsigned i = 0; i < mask->num_words; i++) count += __builtin_popcountl(mask->words[i]);
    return count;
}

bool mask_equal(const struct cpu_mask *a, const struct cpu_mask *b) {
    for (unsigned i = 0; i < a->num_words || i < b->num_words; i++)
        if (word_at(a, i) != word_at(b, i)) return false;
    return true;
}

int mask_next(const struct cpu_mask *mask, int previous) {
    unsigned first = (unsigned)(previous + 1);
    unsigned long wanted = ~(bit_of(first) - 1);
    for (unsigned i = first / WORD_BITS; i < mask->num_words; i++, wanted = ~0UL)
        if (mask->words[i] & wanted)
            return (int)(i * WORD_BITS) + __builtin_ctzl(mask->words[i] & wanted);
    return -1;
}

char *mask_text(const struct cpu_mask *mask) {
    size_t size = mask_count(mask) * sizeof "2147483647" + 1, length = 0;
    char *text = allocate_zeroed(size, 1, "a list of CPUs");
    FOR_EACH_CPU(cpu, mask) {
        int first = cpu;
        while (mask_has(mask, cpu + 1)) cpu++;
        length += snprintf(text + length, size - length, length ? ",%d" : "%d", first);
        if (cpu > first) length += snprintf(text + length, size - length, "-%d", cpu);
    }
    return text;
}

bool processor_has_core_types(void) {
#ifdef __x86_64__
    enum { FEATURES_LEAF = 7, HYBRID_BIT = 1 << 15 };
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(FEATURES_LEAF, 0, &eax, &ebx, &ecx, &edx) && (edx & HYBRID_BIT);
#else
    return false;
#endif
}
