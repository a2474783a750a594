// Turns a kernel's address into host memory, or reports why it is none.
#pragma once

#include "base/atomic.h"
#include "vgpu/machine/machine.h"

enum direction { READ, WRITE };

static inline uint64_t generic_address(const struct thread *thread, const struct instruction *in,
                                       unsigned operand) {
    return thread->windows[in->space] + sign_extend(source(thread, in, operand), in->address_bits);
}

static inline enum space space_of(uint64_t address) {
    if (address - STACK_WINDOWS < WINDOWS_SIZE) return SPACE_LOCAL;
    return address - SHARED_WINDOWS < WINDOWS_SIZE ? SPACE_SHARED : SPACE_GLOBAL;
}

// The host and other kernels may use the same memory at the same time, so a value of up to 8 bytes
// moves in one piece, and in program order.
static ALWAYS_INLINE unsigned __int128 read_memory(const void *bytes, unsigned size) {
    switch (size) {
    case 1: return load_acquire((const _Atomic uint8_t *)bytes);
    case 2: return load_acquire((const _Atomic uint16_t *)bytes);
    case 4: return load_acquire((const _Atomic uint32_t *)bytes);
    case 8: return load_acquire((const _Atomic uint64_t *)bytes);
    default:
        return (unsigned __int128)load_acquire((const _Atomic uint64_t *)bytes + 1) << 64 |
               load_acquire((const _Atomic uint64_t *)bytes);
    }
}

static ALWAYS_INLINE void write_memory(void *bytes, unsigned size, uint64_t value) {
    switch (size) {
    case 1: store_release((_Atomic uint8_t *)bytes, value); break;
    case 2: store_release((_Atomic uint16_t *)bytes, value); break;
    case 4: store_release((_Atomic uint32_t *)bytes, value); break;
    default: store_release((_Atomic uint64_t *)bytes, value);
    }
}

// These three take a generic address, and return NULL unless it is valid and theirs.

static ALWAYS_INLINE unsigned char *in_own_stack(const struct thread *thread, uint64_t address,
                                                 unsigned size) {
    uint64_t offset = address - thread->windows[SPACE_LOCAL];
    return offset < thread->stack_top && offset + size <= thread->stack_top ? thread->stack + offset
                                                                            : NULL;
}

static ALWAYS_INLINE unsigned char *in_own_shared(const struct thread *thread, uint64_t address,
                                                  unsigned size) {
    const struct launch *launch = thread->launch;
    uint64_t offset = address - thread->windows[SPACE_SHARED];
    if (offset >> SHARED_WINDOW_BITS) return NULL;
    if (offset >= DYNAMIC_SHARED_OFFSET)
        offset -= DYNAMIC_SHARED_OFFSET - launch->dynamic_shared_at;
    else if (offset >= launch->dynamic_shared_at)
        return NULL;
    bool is_valid = offset + size <= launch->shared_bytes && launch->shared_in_use[offset] &&
                    launch->shared_in_use[offset + size - 1];
    return is_valid ? thread->team->shared + offset : NULL;
}

static ALWAYS_INLINE unsigned char *in_range(const struct cached_range *range, uint64_t address,
                                             unsigned size) {
    uint64_t offset = address - range->address;
    return offset < range->size && offset + size <= range->size ? range->bytes + offset : NULL;
}

// Checks everything, and does not return if the access is invalid. `size` is a power of two.
unsigned char *locate_slowly(struct thread *thread, const struct instruction *in, uint64_t address,
                             unsigned size, enum direction direction);

// NULL if the access needs locate_slowly().
static ALWAYS_INLINE unsigned char *locate_quickly(struct thread *thread,
                                                   const struct instruction *in, uint64_t address,
                                                   unsigned size, enum direction direction) {
    if (unlikely(address & (size - 1))) return NULL;
    if (space_of(address) == SPACE_LOCAL)
        return in->space == SPACE_GENERIC || in->space == SPACE_LOCAL
                   ? in_own_stack(thread, address, size)
                   : NULL;
    if (space_of(address) == SPACE_SHARED)
        return in->space == SPACE_GENERIC || in->space == SPACE_SHARED
                   ? in_own_shared(thread, address, size)
                   : NULL;
    return in->space < SPACE_SHARED
               ? in_range(&thread->launch->cache[direction][in->site], address, size)
               : NULL;
}

static inline unsigned char *locate(struct thread *thread, const struct instruction *in,
                                    uint64_t address, unsigned size, enum direction direction) {
    unsigned char *bytes = locate_quickly(thread, in, address, size, direction);
    return bytes ? bytes : locate_slowly(thread, in, address, size, direction);
}

// Goes on after an access. Only those that other threads can see are points to switch at.
static ALWAYS_INLINE const struct instruction *after_access(struct thread *thread,
                                                            const struct instruction *in,
                                                            uint64_t address,
                                                            enum direction direction) {
    if (space_of(address) == SPACE_LOCAL) return in + 1;
    if (direction == WRITE) {
        thread->poll.in = NULL;
        thread->launch->progress++;
    } else {
        thread->last_read = address;
    }
    return likely(--thread->accesses_left) ? in + 1 : end_turn(thread, in + 1);
}

// Goes on after an atomic write, which may tell another thread that earlier ones are there.
static inline const struct instruction *
after_signal(struct thread *thread, const struct instruction *in, uint64_t address) {
    const struct instruction *next = after_access(thread, in, address, WRITE);
    return space_of(address) != SPACE_LOCAL && pause_at(thread, in) ? end_turn(thread, in + 1)
                                                                    : next;
}

// Whether the value that a polling thread last read may have changed.
bool poll_may_have_changed(struct thread *thread);

// Forgets the cached allocations that have been freed, or all of them.
void refresh_cache(struct launch *launch);
void clear_cache(struct launch *launch);
