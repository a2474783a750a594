// Calling LLVM's outlined regions, which take two pointers and then one word for each capture.
#pragma once

#include <stdarg.h>

#include "core/thread.h"

// For a microtask with at most one capture.
struct work kmp_work(void (*microtask)(void), void *capture);

// Gives it any number. `spill` has kmp_spill_words, and holds the captures that the launch line has
// no room for until the region ends.
void kmp_capture(struct work *work, int32_t count, va_list captures, void **spill);
size_t kmp_spill_words(int32_t count);
