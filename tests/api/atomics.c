// The __kmpc_atomic_* family, called as Intel's compilers call it.
#include <omp.h>

#include "base/quad.h"
#include "check.h"

#include <complex.h>
#include <dlfcn.h>
#include <stdint.h>

static void *entry(const char *name) {
    void *function = dlvsym(RTLD_DEFAULT, name, "VERSION");
    if (!function) check_fail(__FILE__, __LINE__, "there is no %s", name);
    return function;
}

#define CALL(result, name, x, y, ...)                                                              \
    ((result(*)(void *, int, void *, __typeof__(y) __VA_OPT__(, __typeof__(__VA_ARGS__))))entry(   \
        "__kmpc_atomic_" name))(NULL, 0, x, y __VA_OPT__(, ) __VA_ARGS__)

// Checks an operation and its capturing form against the same expression in C.
#define AGREES(name, capturing, type, start, operand, expression)                                  \
    do {                                                                                           \
        __typeof__(operand) y = operand;                                                           \
        type x = start, expected = (type)(expression), object = x;                                 \
        CALL(void, name, &object, y);                                                              \
        CHECK(object == expected);                                                                 \
        for (int new = 0; new <= 1; new ++) {                                                      \
            object = x;                                                                            \
            CHECK(CALL(type, capturing, &object, y, new) == (new ? expected : x));                 \
            CHECK(object == expected);                                                             \
        }                                                                                          \
    } while (0)

#define FORWARD(prefix, operation, suffix, ...)                                                    \
    AGREES(prefix "_" operation suffix, prefix "_" operation "_cpt" suffix, __VA_ARGS__)
#define REVERSED(prefix, operation, suffix, ...)                                                   \
    AGREES(prefix "_" operation "_rev" suffix, prefix "_" operation "_cpt_rev" suffix, __VA_ARGS__)

#define ARITHMETIC(prefix, suffix, type, start, operand)                                           \
    FORWARD(prefix, "add", suffix, type, start, operand, x + y);                                   \
    FORWARD(prefix, "sub", suffix, type, start, operand, x - y);                                   \
    FORWARD(prefix, "mul", suffix, type, start, operand, x *y);                                    \
    FORWARD(prefix, "div", suffix, type, start, operand, x / y);                                   \
    REVERSED(prefix, "sub", suffix, type, start, operand, y - x);                                  \
    REVERSED(prefix, "div", suffix, type, start, operand, y / x)

TEST(signed_integers_keep_their_sign) {
    ARITHMETIC("fixed1", "", int8_t, -100, (int8_t)7);
    FORWARD("fixed2", "shr", "", int16_t, -64, (int16_t)2, x >> y);
    REVERSED("fixed4", "shl", "", int32_t, 3, 5, y << x);
    FORWARD("fixed8", "min", "", int64_t, 1, INT64_MIN, y);
    FORWARD("fixed4", "max", "", int32_t, 1, -1, x);
    FORWARD("fixed4", "eqv", "", int32_t, 12, 10, ~(x ^ y));
    FORWARD("fixed4", "andl", "", int32_t, 4, 2, 1);
    FORWARD("fixed4", "andb", "", int32_t, 6, 3, 2);
}

TEST(unsigned_integers_have_no_sign) {
    FORWARD("fixed1u", "div", "", uint8_t, 200, (uint8_t)3, x / y);
    FORWARD("fixed8u", "shr", "", uint64_t, UINT64_MAX, (uint64_t)60, 15);
    REVERSED("fixed4u", "div", "", uint32_t, 2, UINT32_MAX, y / x);
}

TEST(real_and_complex_numbers_of_every_width) {
    ARITHMETIC("float4", "", float, 1.5F, 0.25F);
    ARITHMETIC("float10", "", long double, 1.0L / 3, 7.0L);
    FORWARD("float16", "div", "", quad, 1, (quad)3, x / y);
    FORWARD("float8", "max", "", double, -2.5, -1.5, y);
    FORWARD("cmplx8", "mul", "", double complex, 1 + 2 * I, 3.0 - I, 5 + 5 * I);
    REVERSED("cmplx10", "sub", "", long double complex, I, 3.0L + I, 3);
    FORWARD("cmplx16", "add", "", complex_quad, I, (complex_quad)2, 2 + I);
}

TEST(a_wider_operand_is_not_narrowed_first) {
    ARITHMETIC("fixed4", "_fp", int32_t, 10, (quad)2.5);
    int16_t object = 10;
    CALL(void, "fixed2_mul_float8", &object, 0.5);
    CHECK_EQ(object, 5);
}

TEST(single_precision_complex_captures_through_a_parameter) {
    float complex object = 1 + I, old = 0;
    CALL(void, "cmplx4_swp", &object, 2.0F * I, &old);
    CHECK(old == 1 + I && object == 2 * I);
    CHECK(CALL(float complex, "cmplx4_rd", &object, 0) == 2 * I);
}

TEST(compare_and_swap_reports_what_it_found) {
    int object = 1;
    CHECK(!CALL(bool, "bool_4_cas", &object, 0, 5) && CALL(bool, "bool_4_cas", &object, 1, 5));
    CHECK(CALL(int, "val_4_cas", &object, 5, 6) == 5 && object == 6);
}

static void add_halves(void *sum, void *a, void *b) { *(short *)sum = *(short *)a + *(short *)b; }

TEAM_TEST(no_update_is_lost) {
    enum { ROUNDS = 500 };
    struct {
        _Alignas(8) short by_callback;
        float complex unaligned;
        double word;
        long double wide;
    } sums = {0};
#pragma omp parallel for schedule(static, 1)
    for (int round = 0; round < ROUNDS; round++) {
        CALL(void, "2", &sums.by_callback, &(short){1}, &add_halves);
        CALL(void, "cmplx4_add", &sums.unaligned, 1.0F + I);
        CALL(void, "float8_add", &sums.word, 1.0);
#pragma omp atomic
        sums.word += 1;
        CALL(void, "float10_add", &sums.wide, 1.0L);
    }
    CHECK(sums.by_callback == ROUNDS && sums.unaligned == ROUNDS * (1 + I));
    CHECK(sums.word == 2 * ROUNDS && sums.wide == ROUNDS);
}
