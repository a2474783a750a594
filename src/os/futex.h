// Sleeping on a word. These touch no thread-local data, such as errno.
#pragma once

#include <stdint.h>

// Sleeps if `*word` is `value`, for at most `limit_ns` (under a second; 0 for no limit).
// It may return early for any reason.
void futex_wait(_Atomic uint32_t *word, uint32_t value, long limit_ns);

// Wakes one thread. The word's memory may have been freed.
void futex_wake(_Atomic uint32_t *word);
