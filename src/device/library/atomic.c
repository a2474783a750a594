// Atomic operations on objects that no instruction covers, such as a double complex. Each takes one
// of a set of locks, chosen by the object's address.
#include "../lock.h"

enum { LOCKS = 256, BYTES_PER_LOCK = 16 };
static uint32_t locks[LOCKS];

static uint32_t *lock_object(const void *object) {
    uint32_t *lock = &locks[(uintptr_t)object / BYTES_PER_LOCK % LOCKS];
    lock_word(lock);
    return lock;
}

// C reserves the real names for its built-in functions.
WEAK void load(size_t size, const void *object, void *value, int) __asm__("__atomic_load");
WEAK void store(size_t size, void *object, const void *value, int) __asm__("__atomic_store");
WEAK void exchange(size_t size, void *object, const char *value, char *old,
                   int) __asm__("__atomic_exchange");
WEAK bool compare_exchange(size_t size, void *object, void *expected, const void *value, int,
                           int) __asm__("__atomic_compare_exchange");

void load(size_t size, const void *object, void *value, int) {
    uint32_t *lock = lock_object(object);
    __builtin_memcpy(value, object, size);
    unlock_word(lock);
}

void store(size_t size, void *object, const void *value, int) {
    uint32_t *lock = lock_object(object);
    __builtin_memcpy(object, value, size);
    unlock_word(lock);
}

// `value` and `old` may be the same.
void exchange(size_t size, void *object, const char *value, char *old, int) {
    uint32_t *lock = lock_object(object);
    for (char *byte = object; size--; byte++) {
        char before = *byte;
        *byte = *value++;
        *old++ = before;
    }
    unlock_word(lock);
}

bool compare_exchange(size_t size, void *object, void *expected, const void *value, int, int) {
    uint32_t *lock = lock_object(object);
    bool equal = true;
    for (size_t i = 0; i < size; i++) equal &= ((char *)object)[i] == ((char *)expected)[i];
    __builtin_memcpy(equal ? object : expected, equal ? value : object, size);
    unlock_word(lock);
    return equal;
}
