// C11 atomics with the memory order in the name.
#pragma once

#include <stdatomic.h>

#define load_relaxed(object) atomic_load_explicit(object, memory_order_relaxed)
#define load_acquire(object) atomic_load_explicit(object, memory_order_acquire)
#define load_seq_cst(object) atomic_load_explicit(object, memory_order_seq_cst)

#define store_relaxed(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define store_release(object, value) atomic_store_explicit(object, value, memory_order_release)
#define store_seq_cst(object, value) atomic_store_explicit(object, value, memory_order_seq_cst)

// These return the value that the object had before.
#define add_relaxed(object, value) atomic_fetch_add_explicit(object, value, memory_order_relaxed)
#define add_acq_rel(object, value) atomic_fetch_add_explicit(object, value, memory_order_acq_rel)
#define add_seq_cst(object, value) atomic_fetch_add_explicit(object, value, memory_order_seq_cst)
#define sub_relaxed(object, value) atomic_fetch_sub_explicit(object, value, memory_order_relaxed)
#define sub_acq_rel(object, value) atomic_fetch_sub_explicit(object, value, memory_order_acq_rel)
#define sub_seq_cst(object, value) atomic_fetch_sub_explicit(object, value, memory_order_seq_cst)
#define or_seq_cst(object, value) atomic_fetch_or_explicit(object, value, memory_order_seq_cst)
#define and_seq_cst(object, value) atomic_fetch_and_explicit(object, value, memory_order_seq_cst)
#define exchange_seq_cst(object, value)                                                            \
    atomic_exchange_explicit(object, value, memory_order_seq_cst)
#define exchange_relaxed(object, value)                                                            \
    atomic_exchange_explicit(object, value, memory_order_relaxed)
#define exchange_acquire(object, value)                                                            \
    atomic_exchange_explicit(object, value, memory_order_acquire)
#define exchange_acq_rel(object, value)                                                            \
    atomic_exchange_explicit(object, value, memory_order_acq_rel)

// Strong compare-and-swap; on failure `*expected` receives the object's value.
#define CAS_(object, expected, value, success, failure)                                            \
    atomic_compare_exchange_strong_explicit(object, expected, value, memory_order_##success,       \
                                            memory_order_##failure)
#define cas_relaxed(object, expected, value) CAS_(object, expected, value, relaxed, relaxed)
#define cas_acquire(object, expected, value) CAS_(object, expected, value, acquire, relaxed)
#define cas_release(object, expected, value) CAS_(object, expected, value, release, relaxed)
#define cas_acq_rel(object, expected, value) CAS_(object, expected, value, acq_rel, acquire)
#define cas_seq_cst(object, expected, value) CAS_(object, expected, value, seq_cst, relaxed)

#define fence_seq_cst() atomic_thread_fence(memory_order_seq_cst)
#define fence_compiler() atomic_signal_fence(memory_order_seq_cst)
