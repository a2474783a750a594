// The hardware: thread numbers, barriers, atomics and the driver's services. Needs sm_70, where the
// lanes of a warp make progress independently, so that one may wait for another.
//
// Atomic read-modify-writes are relaxed and are ordered by explicit fences, because LLVM's NVPTX
// back end drops the memory order of most of them.
#pragma once

#include "compiler.h"
#include "launch.h"

#include <stdbool.h>

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define INLINED __attribute__((always_inline)) // For functions that other files call.
#define NOINLINE __attribute__((noinline))
#define WEAK __attribute__((weak))
// A variable of which each team has its own. It has no initial value.
#define SHARED __attribute__((address_space(3), loader_uninitialized))
#define IN_SHARED __attribute__((address_space(3)))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define MIN(a, b) __builtin_elementwise_min((a), (__typeof__(a))(b))
#define MAX(a, b) __builtin_elementwise_max((a), (__typeof__(a))(b))

static ALWAYS_INLINE uint32_t thread_in_block(void) { return __nvvm_read_ptx_sreg_tid_x(); }
static ALWAYS_INLINE uint32_t block_size(void) { return __nvvm_read_ptx_sreg_ntid_x(); }
static ALWAYS_INLINE uint32_t block_in_grid(void) { return __nvvm_read_ptx_sreg_ctaid_x(); }
static ALWAYS_INLINE uint32_t grid_size(void) { return __nvvm_read_ptx_sreg_nctaid_x(); }
static ALWAYS_INLINE uint32_t lane_in_warp(void) { return thread_in_block() % WARP_SIZE; }
static ALWAYS_INLINE uint32_t warp_in_block(void) { return thread_in_block() / WARP_SIZE; }

// This reads the number anew. What is derived from it then stays where it is used, and is not
// hoisted out of the workers' loop to occupy registers through every region.
static ALWAYS_INLINE uint32_t fresh_thread_in_block(void) {
    uint32_t thread;
    __asm__ volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
    return thread;
}

static ALWAYS_INLINE uint32_t warps_for(uint32_t threads) {
    return (threads + WARP_SIZE - 1) / WARP_SIZE;
}

// How many of the block's first `threads` threads are in the caller's warp; the caller is one.
static ALWAYS_INLINE uint32_t lanes_among(uint32_t threads) {
    return MIN(threads - warp_in_block() * WARP_SIZE, WARP_SIZE);
}

// `count` is 1 to 32.
static ALWAYS_INLINE uint32_t low_bits(uint32_t count) { return UINT32_MAX >> (32 - count); }

// Every barrier below orders memory among the threads that take part, and counts a thread that has
// exited as arrived.
enum { BLOCK_BARRIER, TEAM_BARRIER };

// All threads must reach this very instruction. The linker removes those that order nothing.
static ALWAYS_INLINE void sync_block_aligned(void) { __syncthreads(); }

// All threads, from anywhere in the code.
static ALWAYS_INLINE void sync_block(void) { __nvvm_barrier_sync(BLOCK_BARRIER); }

// All live threads of `warps` warps. The hardware cannot count a part of a warp.
static ALWAYS_INLINE void sync_warps(uint32_t warps) {
    __nvvm_barrier_sync_cnt(TEAM_BARRIER, warps * WARP_SIZE);
}

static ALWAYS_INLINE void sync_lanes(uint32_t mask) { __nvvm_bar_warp_sync(mask); }

#define load_relaxed(object) __atomic_load_n(object, __ATOMIC_RELAXED)
#define store_relaxed(object, value) __atomic_store_n(object, value, __ATOMIC_RELAXED)
#define add_relaxed(object, value) __atomic_fetch_add(object, value, __ATOMIC_RELAXED)
#define or_relaxed(object, bits) __atomic_fetch_or(object, bits, __ATOMIC_RELAXED)
#define and_relaxed(object, bits) __atomic_fetch_and(object, bits, __ATOMIC_RELAXED)
#define cas_relaxed(object, expected, value)                                                       \
    __atomic_compare_exchange_n(object, expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

// Sequentially consistent fences, among the block's threads or all of the device's. C's own fences
// would reach as far as the host, at many times the cost.
static ALWAYS_INLINE void fence_block(void) { __nvvm_membar_cta(); }
static ALWAYS_INLINE void fence_device(void) { __nvvm_membar_gl(); }

// Lets other lanes and warps run; every loop that waits calls it.
void nvvm_nanosleep(uint32_t nanoseconds) __asm__("llvm.nvvm.nanosleep");
static ALWAYS_INLINE void relax(void) { nvvm_nanosleep(32); }

// The driver supplies these. `leaf` tells the optimizer that they touch none of the team's state.
enum { MALLOC_ALIGNMENT = 16 };
__attribute__((leaf)) void *malloc(size_t size);
__attribute__((leaf)) void free(void *memory);
// `arguments` holds the values one after another, each at its natural alignment.
__attribute__((leaf)) int driver_printf(const char *format, void *arguments) __asm__("vprintf");

// Prints a message, in which up to two `%s` or `%lld` stand for the values, and stops the kernel.
#define fail(format, ...) fail_with("heddle: " format "\n", (int64_t[2]){__VA_ARGS__})
#define fail_plainly(message) fail_with("heddle: " message "\n", NULL)
static ALWAYS_INLINE _Noreturn void fail_with(const char *format, int64_t values[2]) {
    driver_printf(format, values);
    __builtin_trap();
}

static ALWAYS_INLINE void *malloc_or_fail(size_t size) {
    void *memory = malloc(size);
    if (unlikely(!memory)) fail("the device's heap has no room for %lld more bytes", size);
    return memory;
}
