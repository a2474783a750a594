// Before glibc 2.34, threads and dlopen are in libraries of their own. Heddle's libraries do not
// name those as needed: a program that carries its own old glibc would get the system's, and not
// start. So their functions are bound on first use, and this loads them from beside the C library.
#pragma once

// The core's first constructor calls it. With any other C library it does nothing.
void split_glibc_complete(void);
