// Between gfortran's integers of 8 bytes and C's int.
#pragma once

#include <limits.h>
#include <stdint.h>
#include <string.h>

// The nearest int, which keeps a logical's truth and an invalid number invalid.
static inline int narrow(int64_t value) {
    return value > INT_MAX ? INT_MAX : value < INT_MIN ? INT_MIN : (int)value;
}

// Spreads out the `count` ints that a C routine wrote at the start of `array`.
static inline void widen_in_place(int64_t array[], int count) {
    while (count-- > 0) {
        int value;
        memcpy(&value, (char *)array + count * sizeof value, sizeof value);
        array[count] = value;
    }
}
