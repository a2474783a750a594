// How Heddle takes the place of a program's own runtime. docs/usage.md gives the outline.
//
// The loader does not search for a library if a loaded one already answers to the name. So stubs
// with the usual names are preloaded, and other names, such as a wheel's libgomp-HASH.so, are given
// to the core just before a dlopen asks for them.
//
//     heddle-preload.so    stub-NAME  ->  libutil.heddle.so  ->  libomp-heddle.so
//     (preload.c)          (empty)        (the other files here)
//
// The library in the middle has two more uses. It puts the core behind the program's own libraries,
// so a runtime that Heddle does not replace keeps its callers. And musl takes any name that starts
// with "libutil." for its own C library, so a musl program loads nothing that is built for glibc.
#pragma once

#define EXPORTED __attribute__((visibility("default")))

// Makes Heddle answer to each name by which the library at `path`, or one that it needs, asks for a
// runtime. The Python package calls it too.
EXPORTED void heddle_prepare_for(const char *path);

// The same for a dlopen that is made at `caller`. Returns the file to open, or NULL if the call is
// to fail, and may add to its flags.
EXPORTED const char *heddle_before_dlopen(const char *file, int *flags, const void *caller);

// Takes over from any runtime that was loaded with the program under a name that no stub has.
EXPORTED void heddle_displace_runtimes(void);
