// The error directive. Its text is the program's own output, which scripts and test suites match,
// so it keeps the words that libgomp gives it.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/export.h"
#include "base/cancellation.h"
#include "core/thread.h"

// `length` is SIZE_MAX for a C string.
static void report(bool is_fatal, const char *message, size_t length, const void *caller) {
    thread_current();
    EMIT(EVENT_ERROR, caller, &((struct error_directive){message, length, is_fatal}), 0);
    HOLD_CANCELLATION();
    const char *label = is_fatal ? "fatal error: " : "";
    fprintf(stderr, "\nlibgomp: %serror directive encountered%s%.*s\n", label, message ? ": " : "",
            message ? (int)strnlen(message, min_u64(length, INT_MAX)) : 0, message ? message : "");
}

GNU_ENTRY("GOMP_5.1", void, GOMP_warning, const char *message, size_t length) {
    report(false, message, length, CALLER);
}

GNU_ENTRY("GOMP_5.1", void, GOMP_error, const char *message, size_t length) {
    report(true, message, length, CALLER);
    exit(EXIT_FAILURE);
}
