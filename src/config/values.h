// The kinds of value that settings have.
#pragma once

#include "config/table.h"

// These fill the field at the row's `offset`.
extern const struct value_type switch_value;  // bool; the row's keywords add to true and false.
extern const struct value_type keyword_value; // An enum, by the row's keywords.
extern const struct value_type integer_value; // int or unsigned, in the row's range.
extern const struct value_type size_value;    // size_t
extern const struct value_type text_value;    // const char *
extern const struct value_type stack_value; // size_t; the row's `min` is the unit of a bare number.

// These know their own fields, or what else their value implies.
extern const struct value_type num_threads_value, nested_value, thread_limit_value;
extern const struct value_type library_value, reduction_method_value, wait_policy_value,
    spin_count_value, block_time_value;
extern const struct value_type binding_text_value, kmp_affinity_value, proc_bind_value;
extern const struct value_type schedule_value, schedule_variants_value, barrier_pattern_value,
    default_device_value;
