// The __kmpc_atomic_* family, which code from Intel's compilers calls.
//
// A name reads __kmpc_atomic_TYPE_OPERATION[_cpt][_rev][_OPERAND]. `cpt` returns the old or the new
// value, `rev` swaps the operands, and OPERAND is the type of the right side where it is wider. The
// five hundred entry points only name an operation and jump to the one worker for their two types.
#include <string.h>

#include "abi/export.h"
#include "base/atomic.h"
#include "base/quad.h"
#include "core/mutex.h"

// The types, as the names spell them. The number is the size in bytes of a real part.
typedef int8_t fixed1;
typedef int16_t fixed2;
typedef int32_t fixed4;
typedef int64_t fixed8;
typedef uint8_t fixed1u;
typedef uint16_t fixed2u;
typedef uint32_t fixed4u;
typedef uint64_t fixed8u;
typedef float float4;
typedef double float8;
typedef long double float10;
typedef quad float16;
typedef _Complex float cmplx4;
typedef _Complex double cmplx8;
typedef _Complex long double cmplx10;
typedef complex_quad cmplx16;

// Operations. `x` is the shared object's value, and `y` the right side.

enum operation {
    OP_rd,
    OP_wr,
    OP_add,
    OP_sub,
    OP_sub_rev,
    OP_mul,
    OP_div,
    OP_div_rev,
    OP_min,
    OP_max,
    OP_andb,
    OP_orb,
    OP_xor,
    OP_eqv,
    OP_neqv,
    OP_andl,
    OP_orl,
    OP_shl,
    OP_shl_rev,
    OP_shr,
    OP_shr_rev,
};

#define ARITHMETIC_CASES                                                                           \
    case OP_wr: return y;                                                                          \
    case OP_add: return x + y;                                                                     \
    case OP_sub: return x - y;                                                                     \
    case OP_sub_rev: return y - x;                                                                 \
    case OP_mul: return x * y;                                                                     \
    case OP_div: return x / y;                                                                     \
    case OP_div_rev: return y / x;

#define ORDER_CASES                                                                                \
    case OP_min: return y < x ? y : x;                                                             \
    case OP_max: return y > x ? y : x;

static fixed8u apply_fixed8u(enum operation operation, fixed8u x, fixed8u y) {
    switch (operation) {
        ARITHMETIC_CASES
    case OP_andb: return x & y;
    case OP_orb: return x | y;
    case OP_xor:
    case OP_neqv: return x ^ y;
    case OP_eqv: return ~(x ^ y);
    case OP_andl: return x && y;
    case OP_orl: return x || y;
    case OP_shl: return x << y;
    case OP_shl_rev: return y << x;
    case OP_shr: return x >> y;
    case OP_shr_rev: return y >> x;
    default: return x;
    }
}

// The operations in which the sign plays no part are unsigned, so that they wrap around.
static fixed8 apply_fixed8(enum operation operation, fixed8 x, fixed8 y) {
    switch (operation) {
        ORDER_CASES
    case OP_div: return x / y;
    case OP_div_rev: return y / x;
    case OP_shr: return x >> y;
    case OP_shr_rev: return y >> x;
    default: return (fixed8)apply_fixed8u(operation, (fixed8u)x, (fixed8u)y);
    }
}

#define DEFINE_APPLY(type, cases)                                                                  \
    static type apply_##type(enum operation operation, type x, type y) {                           \
        switch (operation) {                                                                       \
        default: return x; cases                                                                   \
        }                                                                                          \
    }

DEFINE_APPLY(float4, ARITHMETIC_CASES ORDER_CASES)
DEFINE_APPLY(float8, ARITHMETIC_CASES ORDER_CASES)
DEFINE_APPLY(float10, ARITHMETIC_CASES ORDER_CASES)
DEFINE_APPLY(float16, ARITHMETIC_CASES ORDER_CASES)
DEFINE_APPLY(cmplx4, ARITHMETIC_CASES)
DEFINE_APPLY(cmplx8, ARITHMETIC_CASES)
DEFINE_APPLY(cmplx10, ARITHMETIC_CASES)
DEFINE_APPLY(cmplx16, ARITHMETIC_CASES)

// An update is update_begin, then update_commit until it succeeds. An aligned word takes a
// compare-and-swap, as it does in compiled code. Anything else takes the lock of GOMP_atomic_start.

static NOINLINE void lock_fallback(const void *caller) {
    mutex_acquire(&atomic_fallback, MUTEX_ATOMIC, caller);
}

static NOINLINE void unlock_fallback(const void *caller) {
    mutex_release(&atomic_fallback, MUTEX_ATOMIC, caller);
}

static ALWAYS_INLINE bool is_word(const void *object, size_t size) {
    return size <= sizeof(uint64_t) && (uintptr_t)object % size == 0;
}

#define FOR_WORD_OF(size, ACTION)                                                                  \
    switch (size) {                                                                                \
    case 1: ACTION(uint8_t) break;                                                                 \
    case 2: ACTION(uint16_t) break;                                                                \
    case 4: ACTION(uint32_t) break;                                                                \
    default: ACTION(uint64_t) break;                                                               \
    }

#define LOAD_WORD(word)                                                                            \
    {                                                                                              \
        word bits = load_acquire((_Atomic word *)object);                                          \
        memcpy(old, &bits, sizeof bits);                                                           \
    }

#define REPLACE_WORD(word)                                                                         \
    {                                                                                              \
        word expected, desired;                                                                    \
        memcpy(&expected, old, sizeof expected);                                                   \
        memcpy(&desired, new, sizeof desired);                                                     \
        replaced = cas_acq_rel((_Atomic word *)object, &expected, desired);                        \
        memcpy(old, &expected, sizeof expected);                                                   \
    }

static ALWAYS_INLINE void update_begin(void *object, void *old, size_t size) {
    if (is_word(object, size)) {
        FOR_WORD_OF(size, LOAD_WORD)
        return;
    }
    lock_fallback(NULL);
    memcpy(old, object, size);
}

// On failure `old` receives the object's value. A NULL `new` ends an update that only read.
static ALWAYS_INLINE bool update_commit(void *object, void *old, const void *new, size_t size) {
    bool replaced = true;
    if (!is_word(object, size)) {
        if (new) memcpy(object, new, size);
        unlock_fallback(NULL);
    } else if (new) {
        FOR_WORD_OF(size, REPLACE_WORD)
    }
    return replaced;
}

// A worker computes in `domain`. Its first two parameters take the places of the entry points'
// location and thread number, so that the others stay in their registers.
#define WORKER(type, operand, domain)                                                              \
    static NOINLINE type update_##type##_##operand(enum operation operation, int return_new,       \
                                                   type *object, operand y) {                      \
        type old, new;                                                                             \
        update_begin(object, &old, sizeof old);                                                    \
        do new = (type)apply_##domain(operation, (domain)old, (domain)y);                          \
        while (!update_commit(object, &old, operation == OP_rd ? NULL : &new, sizeof old));        \
        return return_new ? new : old;                                                             \
    }

// The forms of an entry point.

#define ATOMIC(result, name, ...)                                                                  \
    LLVM_ENTRY(result, __kmpc_atomic_##name, UNUSED void *location, UNUSED int32_t gtid,           \
               __VA_ARGS__)

#define UPDATE(name, type, operand, operation)                                                     \
    ATOMIC(void, name, type *x, operand y) { update_##type##_##operand(operation, 0, x, y); }

#define CAPTURE(name, type, operand, operation)                                                    \
    ATOMIC(type, name, type *x, operand y, int return_new) {                                       \
        return update_##type##_##operand(operation, return_new, x, y);                             \
    }

#define SWAP(type)                                                                                 \
    ATOMIC(type, type##_swp, type *x, type y) { return update_##type##_##type(OP_wr, 0, x, y); }

// cmplx4 gives its captured value through a parameter.
#define CAPTURE_OUT(name, type, operand, operation)                                                \
    ATOMIC(void, name, type *x, operand y, type *out, int return_new) {                            \
        *out = update_##type##_##operand(operation, return_new, x, y);                             \
    }

#define SWAP_OUT(type)                                                                             \
    ATOMIC(void, type##_swp, type *x, type y, type *out) {                                         \
        *out = update_##type##_##type(OP_wr, 0, x, y);                                             \
    }

#define READ_AND_WRITE(type)                                                                       \
    ATOMIC(type, type##_rd, type *x) { return update_##type##_##type(OP_rd, 0, x, 0); }            \
    UPDATE(type##_wr, type, type, OP_wr)

// An operation and its capturing form; and those with the reversed two as well.
#define OPERATION(CAPTURE_, type, operand, suffix, name)                                           \
    UPDATE(type##_##name##suffix, type, operand, OP_##name)                                        \
    CAPTURE_(type##_##name##_cpt##suffix, type, operand, OP_##name)

#define REVERSIBLE(CAPTURE_, type, operand, suffix, name)                                          \
    OPERATION(CAPTURE_, type, operand, suffix, name)                                               \
    UPDATE(type##_##name##_rev##suffix, type, operand, OP_##name##_rev)                            \
    CAPTURE_(type##_##name##_cpt_rev##suffix, type, operand, OP_##name##_rev)

// The families of entry points.

#define ARITHMETIC(CAPTURE_, type, operand, suffix)                                                \
    OPERATION(CAPTURE_, type, operand, suffix, add)                                                \
    OPERATION(CAPTURE_, type, operand, suffix, mul)                                                \
    REVERSIBLE(CAPTURE_, type, operand, suffix, sub)                                               \
    REVERSIBLE(CAPTURE_, type, operand, suffix, div)

#define COMPLEX(type, CAPTURE_, SWAP_)                                                             \
    WORKER(type, type, type) READ_AND_WRITE(type) SWAP_(type) ARITHMETIC(CAPTURE_, type, type, )

#define REAL(type, domain)                                                                         \
    WORKER(type, type, domain)                                                                     \
    READ_AND_WRITE(type)                                                                           \
    SWAP(type)                                                                                     \
    ARITHMETIC(CAPTURE, type, type, )                                                              \
    OPERATION(CAPTURE, type, type, , min)                                                          \
    OPERATION(CAPTURE, type, type, , max)

#define WITH_QUAD(type) WORKER(type, float16, float16) ARITHMETIC(CAPTURE, type, float16, _fp)

#define WITH_WIDER(type, operand)                                                                  \
    WORKER(type, operand, operand)                                                                 \
    UPDATE(type##_mul_##operand, type, operand, OP_mul)                                            \
    UPDATE(type##_div_##operand, type, operand, OP_div)

#define WITH_WIDER_SUMS(type, operand)                                                             \
    WITH_WIDER(type, operand)                                                                      \
    UPDATE(type##_add_##operand, type, operand, OP_add)                                            \
    UPDATE(type##_sub_##operand, type, operand, OP_sub)

#define SIGNED(type)                                                                               \
    REAL(type, fixed8)                                                                             \
    WITH_QUAD(type)                                                                                \
    WITH_WIDER(type, float8)                                                                       \
    OPERATION(CAPTURE, type, type, , andb)                                                         \
    OPERATION(CAPTURE, type, type, , orb)                                                          \
    OPERATION(CAPTURE, type, type, , xor)                                                          \
    OPERATION(CAPTURE, type, type, , eqv)                                                          \
    OPERATION(CAPTURE, type, type, , neqv)                                                         \
    OPERATION(CAPTURE, type, type, , andl)                                                         \
    OPERATION(CAPTURE, type, type, , orl)                                                          \
    REVERSIBLE(CAPTURE, type, type, , shl)                                                         \
    REVERSIBLE(CAPTURE, type, type, , shr)

#define UNSIGNED(type)                                                                             \
    WORKER(type, type, fixed8u)                                                                    \
    WITH_QUAD(type)                                                                                \
    REVERSIBLE(CAPTURE, type, type, , div)                                                         \
    REVERSIBLE(CAPTURE, type, type, , shr)

// `seen` receives the object's value: after the operation from `val`, on failure from `bool`.
#define COMPARE_AND_SWAP(size, type)                                                               \
    ATOMIC(bool, bool_##size##_cas, _Atomic type *x, type expected, type desired) {                \
        return cas_acq_rel(x, &expected, desired);                                                 \
    }                                                                                              \
    ATOMIC(type, val_##size##_cas, _Atomic type *x, type expected, type desired) {                 \
        cas_acq_rel(x, &expected, desired);                                                        \
        return expected;                                                                           \
    }                                                                                              \
    ATOMIC(bool, bool_##size##_cas_cpt, _Atomic type *x, type expected, type desired,              \
           type *seen) {                                                                           \
        bool replaced = cas_acq_rel(x, &expected, desired);                                        \
        if (!replaced) *seen = expected;                                                           \
        return replaced;                                                                           \
    }                                                                                              \
    ATOMIC(type, val_##size##_cas_cpt, _Atomic type *x, type expected, type desired, type *seen) { \
        *seen = cas_acq_rel(x, &expected, desired) ? desired : expected;                           \
        return expected;                                                                           \
    }

// Any operation on a word of `size` bytes, as a function of the compiler's.
#define BY_CALLBACK(size)                                                                          \
    ATOMIC(void, size, void *x, void *y, void (*apply)(void *new, void *old, void *y)) {           \
        _Alignas(max_align_t) char old[size], new[size];                                           \
        update_begin(x, old, size);                                                                \
        do apply(new, old, y);                                                                     \
        while (!update_commit(x, old, new, size));                                                 \
    }

// The same on a wider object, in place: its true size may hold padding that `size` leaves out.
#define BY_LOCKED_CALLBACK(size)                                                                   \
    ATOMIC(void, size, void *x, void *y, void (*apply)(void *new, void *old, void *y)) {           \
        lock_fallback(CALLER);                                                                     \
        apply(x, x, y);                                                                            \
        unlock_fallback(CALLER);                                                                   \
    }

LLVM_ENTRY(void, __kmpc_atomic_start, void) { lock_fallback(CALLER); }
LLVM_ENTRY(void, __kmpc_atomic_end, void) { unlock_fallback(CALLER); }

// The table.

// clang-format off
SIGNED(fixed1)  UNSIGNED(fixed1u)  COMPARE_AND_SWAP(1, fixed1)  BY_CALLBACK(1)
SIGNED(fixed2)  UNSIGNED(fixed2u)  COMPARE_AND_SWAP(2, fixed2)  BY_CALLBACK(2)
SIGNED(fixed4)  UNSIGNED(fixed4u)  COMPARE_AND_SWAP(4, fixed4)  BY_CALLBACK(4)
SIGNED(fixed8)  UNSIGNED(fixed8u)  COMPARE_AND_SWAP(8, fixed8)  BY_CALLBACK(8)

REAL(float4, float4)    WITH_QUAD(float4)   WITH_WIDER_SUMS(float4, float8)
REAL(float8, float8)    WITH_QUAD(float8)
REAL(float10, float10)  WITH_QUAD(float10)  BY_LOCKED_CALLBACK(10)
REAL(float16, float16)                      BY_LOCKED_CALLBACK(16)

COMPLEX(cmplx4, CAPTURE_OUT, SWAP_OUT)      WITH_WIDER_SUMS(cmplx4, cmplx8)
COMPLEX(cmplx8, CAPTURE, SWAP)
COMPLEX(cmplx10, CAPTURE, SWAP)             BY_LOCKED_CALLBACK(20)
COMPLEX(cmplx16, CAPTURE, SWAP)             BY_LOCKED_CALLBACK(32)
    // clang-format on
