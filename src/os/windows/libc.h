// The functions of POSIX that the portable code calls and Windows' C library lacks, or has with
// another meaning. The build puts this header before every source; libc.c and heap.c define them.
#pragma once

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int posix_memalign(void **block, size_t alignment, size_t size);
char *strndup(const char *text, size_t most);

#define flockfile _lock_file
#define funlockfile _unlock_file

// Never returns, since Windows has no signal to end it.
int pause(void);

// Windows' own _exit still runs the destructors of every DLL.
_Noreturn void exit_at_once(int status);
#define _exit exit_at_once

// Takes a path in UTF-8, and the letter 'e' for a file that child processes do not inherit.
FILE *open_stream(const char *path, const char *mode);
#define fopen open_stream

// A process may hold several C libraries, each with an aging copy of the environment. These read
// the one that Windows itself keeps, in UTF-8, and with the names in capitals.
char **os_environment(void);
char *current_variable(const char *name);
#undef environ
#define environ os_environment()
#define getenv current_variable
