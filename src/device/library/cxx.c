// What compiled C++ expects of its run-time library. The device has no exceptions, so whatever
// would throw stops the kernel.
#include "../lock.h"

// X(mangled name, parameters, what happened)
#define FAILURES(X)                                                                                \
    X(__cxa_pure_virtual, (void), "called a pure virtual function")                                \
    X(__cxa_deleted_virtual, (void), "called a deleted virtual function")                          \
    X(__cxa_throw_bad_array_new_length, (void), "would throw std::bad_array_new_length")           \
    X(_ZSt9terminatev, (void), "called std::terminate")                                            \
    X(_ZSt17__throw_bad_allocv, (void), "would throw std::bad_alloc")                              \
    X(_ZSt28__throw_bad_array_new_lengthv, (void), "would throw std::bad_array_new_length")        \
    X(_ZSt25__throw_bad_function_callv, (void), "would throw std::bad_function_call")              \
    X(_ZSt19__throw_logic_errorPKc, (const char *), "would throw std::logic_error")                \
    X(_ZSt20__throw_domain_errorPKc, (const char *), "would throw std::domain_error")              \
    X(_ZSt20__throw_length_errorPKc, (const char *), "would throw std::length_error")              \
    X(_ZSt24__throw_invalid_argumentPKc, (const char *), "would throw std::invalid_argument")      \
    X(_ZSt20__throw_out_of_rangePKc, (const char *), "would throw std::out_of_range")              \
    X(_ZSt24__throw_out_of_range_fmtPKcz, (const char *, ...), "would throw std::out_of_range")    \
    X(_ZSt21__glibcxx_assert_failPKciS0_S0_, (const char *, int, const char *, const char *),      \
      "failed an assertion of the C++ library")

#define DEFINE_FAILURE(name, parameters, event)                                                    \
    WEAK _Noreturn void name parameters { fail_plainly("a target region " event); }
FAILURES(DEFINE_FAILURE)

// The guard of a function's static variable. The compiler tests its first byte, which is set once
// the variable has its value. Its second word is a lock.
WEAK int __cxa_guard_acquire(uint32_t guard[2]) {
    lock_word(&guard[1]);
    if (load_relaxed(&guard[0]) == 0) return true;
    unlock_word(&guard[1]);
    return false;
}

WEAK void __cxa_guard_release(uint32_t guard[2]) {
    // Release: pairs with the compiler's acquiring test.
    fence_device();
    store_relaxed(&guard[0], 1);
    unlock_word(&guard[1]);
}

// The destructors of functions' static variables do not run: the variables go with the image.
WEAK void *__dso_handle;
WEAK int __cxa_atexit(void (*)(void *), void *, void *) { return 0; }
WEAK int atexit(void (*)(void)) { return 0; }

// new and delete for over-aligned types; clang's headers define the others. The block's address is
// kept just below the object.
static void *new_aligned(size_t size, size_t alignment) {
    alignment = MAX(alignment, MALLOC_ALIGNMENT);
    char *block = malloc_or_fail(size + alignment);
    void **object = (void **)__builtin_align_down(block + alignment, alignment);
    object[-1] = block;
    return object;
}

static void delete_aligned(void *object) {
    if (object) free(((void **)object)[-1]);
}

WEAK void *_ZnwmSt11align_val_t(size_t size, size_t align) { return new_aligned(size, align); }
WEAK void *_ZnamSt11align_val_t(size_t size, size_t align) { return new_aligned(size, align); }
WEAK void _ZdlPvSt11align_val_t(void *object, size_t) { delete_aligned(object); }
WEAK void _ZdaPvSt11align_val_t(void *object, size_t) { delete_aligned(object); }
WEAK void _ZdlPvmSt11align_val_t(void *object, size_t, size_t) { delete_aligned(object); }
WEAK void _ZdaPvmSt11align_val_t(void *object, size_t, size_t) { delete_aligned(object); }
