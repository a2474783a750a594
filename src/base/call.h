// A call whose number of arguments is a variable, which C cannot make.
#pragma once

#include <stddef.h>

// Calls function(first, second, words[0], ..., words[count - 1]). `count` is even and at least 8.
void call_with_words(void *first, void *second, void *const words[], size_t count,
                     void (*function)(void));
