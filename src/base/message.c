#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/cancellation.h"

static _Atomic bool warnings_off;

// One write per message, so that lines from different threads do not mix.
static void print_line(const char *label, const char *format, va_list arguments) {
    HOLD_CANCELLATION();
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    fprintf(stderr, "heddle: %s%s\n", label, text);
}

void inform(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line("", format, arguments);
    va_end(arguments);
}

void warn_user(const char *format, ...) {
    if (load_relaxed(&warnings_off)) return;
    va_list arguments;
    va_start(arguments, format);
    print_line("warning: ", format, arguments);
    va_end(arguments);
}

void fatal(const char *format, ...) {
    // The first thread to fail speaks and ends the process. Exit handlers are skipped: they may
    // use OpenMP, or free what the other threads still work on.
    static _Atomic bool failed;
    HOLD_CANCELLATION();
    while (exchange_relaxed(&failed, true)) pause();
    va_list arguments;
    va_start(arguments, format);
    print_line("error: ", format, arguments);
    va_end(arguments);
    fflush(stdout);
    _exit(EXIT_FAILURE);
}

void warnings_enable(bool enabled) { store_relaxed(&warnings_off, !enabled); }
