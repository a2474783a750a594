// The two variables of the loader that put a program on Heddle: see loader/loader.h.
#pragma once

#include <stdbool.h>

enum { NUM_LOADER_VARIABLES = 2 };

struct loader_variables {
    struct {
        const char *name, *value; // An empty value stands for none.
    } at[NUM_LOADER_VARIABLES];
};

// The values that this process has, with Heddle's entries or without. Those of any other Heddle go.
struct loader_variables loader_variables(bool with_heddle);

// Such as "glibc 2.36"; empty if this command was built for musl.
const char *glibc_version(void);

// The text in single quotes, for a shell.
char *shell_word(const char *text);
