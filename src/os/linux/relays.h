// The code of the relays of imports.c. A relay calls relay_announce, and then jumps to the function
// that this returns. The function so finds the caller's own arguments, stack and return address;
// dlopen reads that address to learn where to search.
#pragma once

#include "base/compiler.h"

#define RELAYS 256
#define RELAY_BYTES 16

typedef void any_function(void);

// imports.c defines it. The function must take no floating-point argument.
any_function *relay_announce(unsigned index, long first_argument)
    __attribute__((visibility("hidden"), used));

extern const char relay_table[] __attribute__((visibility("hidden")));

static inline any_function *relay_code(size_t index) {
    return (any_function *)(relay_table + index * RELAY_BYTES);
}
