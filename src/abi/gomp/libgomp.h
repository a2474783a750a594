// The program's own libgomp, which Heddle loads beside itself to run GCC's device code and OpenACC.
// It is asked only for work that ends before the call returns, so it has no threads and no tasks.
#pragma once

#include "base/atomic.h"
#include "base/compiler.h"

// Loads the libgomp that the code at `user` would have got, unless one has been loaded. Returns
// false if there is none.
bool libgomp_load(const void *user);
bool libgomp_is_loaded(void);

// NULL if libgomp is not loaded or lacks the name. `known` keeps the answer.
void *libgomp_find(const char *name, _Atomic(void *) *known);

// libgomp's function of that name, as a pointer to `type`.
#define LIBGOMP(name, type)                                                                        \
    ({                                                                                             \
        static _Atomic(void *) known;                                                              \
        (__typeof__(type) *)libgomp_find(#name, &known);                                           \
    })

// As libgomp_find, but loads libgomp, and ends the program if the function cannot be had.
void *libgomp_require(const char *name, _Atomic(void *) *known, const void *user);

// Defines `forward_NAME`, which calls libgomp's function of that name. None has more than ten
// parameters, and each of them and the result is at most a word. So it passes ten words on,
// whatever the rest of them hold.
#define TEN_WORDS(type)                                                                            \
    type a, type b, type c, type d, type e, type f, type g, type h, type i, type j
#define FORWARD_TO_LIBGOMP(name)                                                                   \
    static uintptr_t forward_##name(TEN_WORDS(uintptr_t)) {                                        \
        static _Atomic(void *) known;                                                              \
        __typeof__(forward_##name) *own = libgomp_require(#name, &known, CALLER);                  \
        return own(TEN_WORDS());                                                                   \
    }

// libgomp_devices.c

// Lets the device routines reach libgomp's devices. It must be loaded.
void libgomp_attach_devices(void);

// A program may have data constructs and no region, and so no image, because it hands device
// addresses to a library such as cuBLAS. This attaches the devices if the loaded code is of that
// kind. It looks only once for each `has_looked`.
void libgomp_attach_if_only_data(_Atomic bool *has_looked, const void *user);

// 0 unless they are attached.
int libgomp_device_count(void);
