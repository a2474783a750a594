// One library of OpenMP routines, as each of three compilers builds it.
#pragma once

struct part {
    void (*open_region)(int threads, void (*body)(void *), void *argument);
    int (*thread_number)(void);
    void (*barrier)(void);
    void (*add_up_to)(int count, int *sum);
    void (*count_once)(int *count);
    void (*count_in_critical)(int *count);
    void (*append_digit_in_task)(int *number, int digit);
    void (*taskwait)(void);
    // Only the C parts have these.
    void (*in_critical)(void (*body)(void *), void *argument);
    void (*in_named_critical)(void (*body)(void *), void *argument);
    int (*test_nest_lock)(void *lock);
};

extern const struct part gcc_part, clang_part;

// The name of the table that this compilation of part.c defines.
#ifdef __clang__
#define PART clang_part
#else
#define PART gcc_part
#endif
