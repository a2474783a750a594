// What programs expect of <assert.h> and <stdlib.h> beyond the driver's malloc and free. Everything
// in this folder is weak, so that a program's own definition wins.
#include "../gpu.h"

// The driver's: it prints the message and fails the launch.
void __assertfail(const char *condition, const char *file, uint32_t line, const char *function,
                  size_t character_size);

WEAK _Noreturn void __assert_fail(const char *condition, const char *file, uint32_t line,
                                  const char *function) {
    __assertfail(condition, file, line, function, sizeof(char));
    __builtin_trap();
}

WEAK _Noreturn void abort(void) { fail("a target region called abort"); }
WEAK _Noreturn void exit(int status) { fail("a target region called exit(%lld)", status); }

WEAK void *calloc(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) return NULL;
    void *memory = malloc(total);
    return memory ? __builtin_memset(memory, 0, total) : NULL;
}

// The driver's blocks have this alignment, and only those can go to its free.
WEAK void *aligned_alloc(size_t alignment, size_t size) {
    return alignment <= MALLOC_ALIGNMENT ? malloc(size) : NULL;
}

// A linear congruential generator with Knuth's constants, whose top 31 bits are used. All threads
// draw from one sequence.
static uint64_t random_state = 1;

WEAK void srand(unsigned seed) { store_relaxed(&random_state, seed); }

WEAK int rand(void) {
    uint64_t state = load_relaxed(&random_state), next;
    do next = state * 6364136223846793005U + 1442695040888963407U;
    while (!cas_relaxed(&random_state, &state, next));
    return (int)(next >> 33);
}
