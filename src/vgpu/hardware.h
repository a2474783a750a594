// What is the same on every GPU that the virtual GPU plays. The rest is in model.h.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    WARP_SIZE = 32,
    MAX_TEAM_THREADS = 1024,
    BARRIERS = 16,
    DEFAULT_TEAM_SHARED = 48 * 1024,
    REGISTERS_PER_MULTIPROCESSOR = 64 * 1024,
    MAX_STACK_BYTES = 512 * 1024,
    MAX_DEVICES = 16,
};

// Generic addresses. They lie where Linux maps nothing, so the host faults on a device pointer.
// Each team's shared memory and each thread's stack has a window of its own, unlike on hardware,
// so an address says whose memory it names.
enum { SHARED_WINDOW_BITS = 24, STACK_WINDOW_BITS = 20 };
#define WINDOWS_SIZE (UINT64_C(1) << 40)
#define SHARED_WINDOWS UINT64_C(0x1d0000000000)
#define STACK_WINDOWS UINT64_C(0x1e0000000000)
#define GLOBAL_START UINT64_C(0x200000000000)
#define GLOBAL_END UINT64_C(0x500000000000)

static inline bool is_device_address(uint64_t address) {
    return address >= SHARED_WINDOWS && address < GLOBAL_END;
}

// What fresh memory and registers hold: a NaN as float and as double, and no address.
#define POISON UINT64_C(0xfffbadadfffbadad)
