// The part of <string.h> that target regions commonly call. The compiler expands most calls of the
// first three by itself.
#include "../gpu.h"

WEAK void *memmove(void *to, const void *from, size_t size) {
    return __builtin_memmove(to, from, size);
}
WEAK void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}
WEAK void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

WEAK int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}

WEAK int bcmp(const void *left, const void *right, size_t size) {
    return memcmp(left, right, size);
}

WEAK void *memchr(const void *memory, int byte, size_t size) {
    for (const char *at = memory; size--; at++)
        if (*at == (char)byte) return (void *)at;
    return NULL;
}

WEAK size_t strnlen(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    return length;
}

WEAK size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }

WEAK int strncmp(const char *left, const char *right, size_t limit) {
    return memcmp(left, right, MIN(strnlen(left, limit) + 1, limit));
}

WEAK int strcmp(const char *left, const char *right) { return strncmp(left, right, SIZE_MAX); }
WEAK char *strchr(const char *text, int byte) { return memchr(text, byte, strlen(text) + 1); }
WEAK char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }

WEAK char *strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

WEAK char *strcat(char *to, const char *from) {
    memcpy(to + strlen(to), from, strlen(from) + 1);
    return to;
}
