// Calling LLVM's outlined regions, which take two pointers and then one word for each capture.
#pragma once

#include <stdarg.h>

#include "core/thread.h"

enum { KMP_MAX_CAPTURES = 1024 };

// How many words kmp_work needs as `spill`; at least 1.
size_t kmp_spill_words(int32_t count);

// `spill` holds the captures that the launch line has no room for, until the region ends.
struct work kmp_work(void (*microtask)(void), int32_t count, va_list captures, void **spill);

// The same for at most one capture.
struct work kmp_small_work(void (*microtask)(void), void *capture);
