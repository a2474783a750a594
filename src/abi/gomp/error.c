// The error directive. Its text is the program's own output, which scripts and test suites match,
// so it keeps the words that libgomp gives it.
#include "abi/export.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

// `length` is SIZE_MAX for a C string.
static void report(const char *label, const char *message, size_t length) {
    fprintf(stderr, "\nlibgomp: %serror directive encountered%s%.*s\n", label, message ? ": " : "",
            (int)min_u64(length, INT_MAX), message ? message : "");
}

GNU_ENTRY("GOMP_5.1", void, GOMP_warning, const char *message, size_t length) {
    report("", message, length);
}

GNU_ENTRY("GOMP_5.1", void, GOMP_error, const char *message, size_t length) {
    report("fatal error: ", message, length);
    exit(EXIT_FAILURE);
}
