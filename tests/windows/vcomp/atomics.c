#include "calls.h"

// The variable stands between two others, which must keep their values.
#define TRY(type, call, start, expected)                                                           \
    do {                                                                                           \
        type cells[3] = {7, (type)(start), 7}, *shared = &cells[1];                                \
        call;                                                                                      \
        CHECK(cells[0] == 7 && cells[1] == (type)(expected) && cells[2] == 7);                     \
    } while (0)

#define ATOMIC(name, type, start, operator, operand)                                               \
    do {                                                                                           \
        void _vcomp_atomic_##name(type *, type);                                                   \
        TRY(type, _vcomp_atomic_##name(shared, operand), start, (type)(start) operator(operand));  \
    } while (0)

#define ARITHMETIC(suffix, type)                                                                   \
    ATOMIC(add_##suffix, type, -100, +, 7);                                                        \
    ATOMIC(sub_##suffix, type, -100, -, 7);                                                        \
    ATOMIC(mul_##suffix, type, -10, *, 7);                                                         \
    ATOMIC(div_##suffix, type, -100, /, 8)

#define REDUCE(suffix, type, operation, start, part, expected)                                     \
    do {                                                                                           \
        void _vcomp_reduction_##suffix(unsigned, type *, type);                                    \
        TRY(type, _vcomp_reduction_##suffix((operation) << 8, shared, part), start, expected);     \
    } while (0)

#define COMMON_REDUCTIONS(suffix, type)                                                            \
    REDUCE(suffix, type, 0, 6, 3, 9);                                                              \
    REDUCE(suffix, type, 1, 6, 3, 9);                                                              \
    REDUCE(suffix, type, 2, 6, 3, 18);                                                             \
    REDUCE(suffix, type, 6, 6, 3, 1);                                                              \
    REDUCE(suffix, type, 6, 6, 0, 0);                                                              \
    REDUCE(suffix, type, 7, 0, 3, 1);                                                              \
    REDUCE(suffix, type, 7, 6, 0, 6);                                                              \
    REDUCE(suffix, type, 7, 0, 0, 0)

#define INTEGER_REDUCTIONS(suffix, type)                                                           \
    COMMON_REDUCTIONS(suffix, type);                                                               \
    REDUCE(suffix, type, 3, 6, 3, 2);                                                              \
    REDUCE(suffix, type, 4, 6, 3, 7);                                                              \
    REDUCE(suffix, type, 5, 6, 3, 5)

#define INTEGER_CASE(bytes, bits)                                                                  \
    TEST(updates_and_reductions_of_##bytes##_byte_integers) {                                      \
        ARITHMETIC(i##bytes, int##bits##_t);                                                       \
        ATOMIC(and_i##bytes, int##bits##_t, -100, &, 29);                                          \
        ATOMIC(or_i##bytes, int##bits##_t, -100, |, 29);                                           \
        ATOMIC(xor_i##bytes, int##bits##_t, -100, ^, 29);                                          \
        ATOMIC(shl_i##bytes, int##bits##_t, 3, <<, bits - 3);                                      \
        ATOMIC(shr_i##bytes, int##bits##_t, -100, >>, 3);                                          \
        ATOMIC(shr_ui##bytes, uint##bits##_t, -100, >>, 3);                                        \
        ATOMIC(div_ui##bytes, uint##bits##_t, -100, /, 8);                                         \
        INTEGER_REDUCTIONS(i##bytes, int##bits##_t);                                               \
        INTEGER_REDUCTIONS(u##bytes, uint##bits##_t);                                              \
    }

INTEGER_CASE(1, 8)
INTEGER_CASE(2, 16)
INTEGER_CASE(4, 32)
INTEGER_CASE(8, 64)

TEST(updates_and_reductions_of_reals) {
    ARITHMETIC(r4, float);
    ARITHMETIC(r8, double);
    COMMON_REDUCTIONS(r4, float);
    COMMON_REDUCTIONS(r8, double);
}

static void add_often(int *count, double *sum) {
    for (int i = 0; i < 20000; i++) {
        _vcomp_atomic_add_i4(count, 1);
        _vcomp_reduction_r8(0x48, sum, 0.5);
    }
}

TEAM_TEST(no_update_is_lost) {
    int count = 0;
    double sum = 0;
    _vcomp_fork(true, 2, add_often, &count, &sum);
    CHECK_EQ(count, 20000 * check_threads);
    CHECK(sum == 10000.0 * check_threads);
}
