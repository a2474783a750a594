// Turns the symbols of a program into names that people can read.
#pragma once

#include <stddef.h>

// The caller owns these.
struct name {
    char *whole;    // Demangled, with nothing left out.
    char *function; // Without template arguments, parameters and the compiler's suffixes.
    // If it is a template that was made for a lambda: the function that has the lambda. Else NULL.
    char *owner;
};

struct name name_of_symbol(const char *symbol);

// The columns that text takes on a terminal, if each character takes one.
size_t text_width(const char *text);

// A copy of at most `width` characters. It drops outer namespaces first, and then the middle.
char *name_shorten(const char *name, size_t width);
