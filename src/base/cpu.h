// What differs between processors.
#pragma once

#include "base/compiler.h"

#if defined(__x86_64__)

#include <cpuid.h>

static inline void cpu_relax(void) { __builtin_ia32_pause(); }

// How often to relax between two looks at a word that another thread is about to write. On Xeons
// since Sapphire Rapids, which are those with CLDEMOTE, a pause is short, and a look takes the
// line from the writer, who then has to fetch it again.
static inline unsigned cpu_relaxes_per_poll(void) {
    unsigned unused, features = 0;
    __get_cpuid_count(7, 0, &unused, &unused, &features, &unused);
    return features & bit_CLDEMOTE ? 4 : 1;
}

#define FP_MODE_DEFAULT ((uint64_t)0x37f << 32 | 0x1f80)

// The rounding, denormal and trap settings of the calling thread, without its exception flags.
static inline uint64_t fp_mode_get(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & ~0x3fU);
}

static inline void fp_mode_set(uint64_t mode) {
    uint16_t x87 = mode >> 32;
    __asm__ volatile("fnclex; fldcw %0" : : "m"(x87));
    __builtin_ia32_ldmxcsr((uint32_t)mode);
}

#ifdef _WIN32
#define DROP_VECTOR_REGISTERS(...)
#else
// Before glibc 2.40 the slow path of a TLS descriptor may overwrite vector registers. An access
// that has this on both sides keeps nothing in them.
#define DROP_VECTOR_REGISTERS(...)                                                                 \
    __asm__ volatile(""                                                                            \
                     : __VA_ARGS__                                                                 \
                     :                                                                             \
                     : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",     \
                       "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15")
#endif

#elif defined(__aarch64__)

// `yield` takes no time on most cores, so it would not slow a polling loop down.
static inline void cpu_relax(void) { __asm__ volatile("isb"); }
static inline unsigned cpu_relaxes_per_poll(void) { return 1; }

#define FP_MODE_DEFAULT 0

static inline uint64_t fp_mode_get(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void fp_mode_set(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }

#define DROP_VECTOR_REGISTERS(...)

#else
#error "Heddle runs on x86-64 and AArch64"
#endif

// A 64-bit division takes three times as long as a 32-bit one on many processors.
static inline uint64_t divide(uint64_t dividend, uint64_t divisor) {
    if (divisor == 1) return dividend;
    return (dividend | divisor) >> 32 ? dividend / divisor : (uint32_t)dividend / (uint32_t)divisor;
}

static inline uint64_t divide_up(uint64_t dividend, uint64_t divisor) {
    return dividend ? divide(dividend - 1, divisor) + 1 : 0;
}
