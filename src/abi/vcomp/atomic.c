// Microsoft's atomic updates, and its reductions, in which each thread adds its part atomically.
// In a name, `i` is a signed integer, `u` or `ui` an unsigned one and `r` a real, of so many bytes.
#include "abi/vcomp/entry.h"

typedef int8_t i1;
typedef int16_t i2;
typedef int32_t i4;
typedef int64_t i8;
typedef uint8_t ui1;
typedef uint16_t ui2;
typedef uint32_t ui4;
typedef uint64_t ui8;
typedef float r4;
typedef double r8;

// Replaces *shared, whose value is `x`, with `result`.
#define UPDATE(type, result)                                                                       \
    for (type x = load_relaxed(shared); !cas_seq_cst(shared, &x, (type)(result));) continue

#define BY_EXCHANGE(name, type, operand, result)                                                   \
    VCOMP_ENTRY(void, _vcomp_atomic_##name##_##type, _Atomic type *shared, operand y) {            \
        UPDATE(type, result);                                                                      \
    }

#define BY_INSTRUCTION(name, type)                                                                 \
    VCOMP_ENTRY(void, _vcomp_atomic_##name##_##type, _Atomic type *shared, type y) {               \
        atomic_fetch_##name(shared, y);                                                            \
    }

// The processor takes a shift's count modulo the width, which is at least 32 bits.
#define COUNT(type) (y & (sizeof(type) == 8 ? 63 : 31))

#define INTEGER_ENTRIES(type)                                                                      \
    BY_INSTRUCTION(add, type)                                                                      \
    BY_INSTRUCTION(sub, type)                                                                      \
    BY_INSTRUCTION(and, type)                                                                      \
    BY_INSTRUCTION(or, type)                                                                       \
    BY_INSTRUCTION(xor, type)                                                                      \
    BY_EXCHANGE(mul, type, type, (ui8)x *y)                                                        \
    BY_EXCHANGE(div, type, type, x / y)                                                            \
    BY_EXCHANGE(div, u##type, u##type, x / y)                                                      \
    BY_EXCHANGE(shl, type, ui1, (ui8)x << COUNT(type))                                             \
    BY_EXCHANGE(shr, type, ui1, x >> COUNT(type))                                                  \
    BY_EXCHANGE(shr, u##type, ui1, x >> COUNT(type))

#define REAL_ENTRIES(type)                                                                         \
    BY_EXCHANGE(add, type, type, x + y)                                                            \
    BY_EXCHANGE(sub, type, type, x - y)                                                            \
    BY_EXCHANGE(mul, type, type, x *y)                                                             \
    BY_EXCHANGE(div, type, type, x / y)

INTEGER_ENTRIES(i1)
INTEGER_ENTRIES(i2)
INTEGER_ENTRIES(i4)
INTEGER_ENTRIES(i8)
REAL_ENTRIES(r4)
REAL_ENTRIES(r8)

// The second byte of a reduction's flags. The parts of a difference are added, and every later
// value means `||`, which keeps a result that is already true as it is.
enum operation { ADD, SUBTRACT, MULTIPLY, BIT_AND, BIT_OR, BIT_XOR, LOGICAL_AND };

static enum operation operation_of(unsigned flags) { return flags >> 8 & 0xf; }

#define REDUCTION(type, other_cases)                                                               \
    VCOMP_ENTRY(void, _vcomp_reduction_##type, unsigned flags, _Atomic type *shared, type y) {     \
        switch (operation_of(flags)) {                                                             \
        other_cases case ADD:                                                                      \
        case SUBTRACT: entry__vcomp_atomic_add_##type(shared, y); break;                           \
        case MULTIPLY: entry__vcomp_atomic_mul_##type(shared, y); break;                           \
        case LOGICAL_AND: UPDATE(type, x != 0 && y != 0); break;                                   \
        default: UPDATE(type, x != 0 ? x : y != 0);                                                \
        }                                                                                          \
    }

#define BIT_CASES                                                                                  \
    case BIT_AND: atomic_fetch_and(shared, y); break;                                              \
    case BIT_OR: atomic_fetch_or(shared, y); break;                                                \
    case BIT_XOR: atomic_fetch_xor(shared, y); break;

#define INTEGER_REDUCTION(type, unsigned_name)                                                     \
    REDUCTION(type, BIT_CASES)                                                                     \
    EXPORT_VCOMP(entry__vcomp_reduction_##type, _vcomp_reduction_##unsigned_name);

INTEGER_REDUCTION(i1, u1)
INTEGER_REDUCTION(i2, u2)
INTEGER_REDUCTION(i4, u4)
INTEGER_REDUCTION(i8, u8)
REDUCTION(r4, )
REDUCTION(r8, )
