// Output. The driver has one stream, which it copies to the host's standard output when the kernel
// ends. clang turns most calls of printf into the driver's call by itself.
#include "../gpu.h"

#include <stdarg.h>

typedef struct stream FILE;
WEAK FILE *stdout, *stderr;

// A va_list points at the values, laid out as the driver wants them.
WEAK int vfprintf(FILE *, const char *format, va_list values) {
    return driver_printf(format, values);
}

WEAK int fprintf(FILE *stream, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int result = vfprintf(stream, format, values);
    va_end(values);
    return result;
}

WEAK int printf(const char *format, ...) {
    va_list values;
    va_start(values, format);
    int result = driver_printf(format, values);
    va_end(values);
    return result;
}

WEAK int puts(const char *text) { return driver_printf("%s\n", &text); }
WEAK int fputs(const char *text, FILE *) { return driver_printf("%s", &text); }

WEAK int putchar(int character) {
    driver_printf("%c", &character);
    return character;
}

WEAK int fputc(int character, FILE *) { return putchar(character); }
WEAK int putc(int character, FILE *) { return putchar(character); }
WEAK int fflush(FILE *) { return 0; }

// The compiler turns fputs, and fprintf without values, into this.
WEAK size_t fwrite(const void *data, size_t size, size_t count, FILE *) {
    enum { PIECE = 127 };
    for (size_t done = 0, total = size * count; done < total; done += PIECE) {
        char piece[PIECE + 1] = {0};
        __builtin_memcpy(piece, (const char *)data + done, MIN(total - done, PIECE));
        fputs(piece, stdout);
    }
    return count;
}
