// The same C gives the same results on the host and on the virtual GPU, whichever instructions the
// compiler picks for it.
#include <omp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "check.h"

#pragma STDC FP_CONTRACT OFF

enum { SAMPLES = 600 };

#pragma omp begin declare target

static uint64_t mix(uint64_t hash, uint64_t value) {
    return __builtin_rotateleft64(hash, 23) * 0x9e3779b97f4a7c15 + value;
}

// The signed operations are those that cannot overflow.
#define INTEGER_OPERATIONS(type, other)                                                            \
    do {                                                                                           \
        type x = (type)a;                                                                          \
        type y = (type)b;                                                                          \
        type wrapped;                                                                              \
        type divisor = (type)(y | 2) & ~1;                                                         \
        uint64_t results[] = {x / divisor,                                                         \
                              x % divisor,                                                         \
                              x / 7,                                                               \
                              x >> b % (8 * sizeof x),                                             \
                              x<y, x> y ? x : y,                                                   \
                              (other)x,                                                            \
                              (x ^ y) & ~(x >> 3 & 0x1f),                                          \
                              __builtin_mul_overflow(x, y, &wrapped),                              \
                              wrapped,                                                             \
                              __builtin_add_overflow(x, y, &wrapped),                              \
                              wrapped,                                                             \
                              __builtin_elementwise_sub_sat(x, y)};                                \
        for (size_t i = 0; i < sizeof results / sizeof *results; i++)                              \
            hash = mix(hash, results[i]);                                                          \
    } while (0)

static uint64_t integers(uint64_t a, uint64_t b) {
    uint64_t hash = 0;
    INTEGER_OPERATIONS(int8_t, uint16_t);
    INTEGER_OPERATIONS(uint8_t, int8_t);
    INTEGER_OPERATIONS(int16_t, uint8_t);
    INTEGER_OPERATIONS(uint16_t, int16_t);
    INTEGER_OPERATIONS(int32_t, int8_t);
    INTEGER_OPERATIONS(uint32_t, int32_t);
    INTEGER_OPERATIONS(int64_t, int16_t);
    INTEGER_OPERATIONS(uint64_t, uint32_t);
    return hash;
}

static uint64_t bits(uint64_t a, uint64_t b) {
    struct {
        int low : 5, middle : 19;
        unsigned long long high : 37;
    } fields = {(int)a, (int)b, a ^ b};
    uint64_t hash =
        mix(__builtin_popcountll(a), __builtin_clzll(a | 1) + __builtin_ctz(b | 1U << 31));
    hash = mix(hash, __builtin_bswap64(a) + __builtin_bswap16(b) + __builtin_bitreverse32(b));
    hash = mix(hash, __builtin_rotateright32(a, b) + __builtin_rotateleft64(a, b));
    return mix(hash, fields.low * fields.middle + (uint64_t)fields.high);
}

static uint64_t wide_integers(uint64_t a, uint64_t b) {
    unsigned __int128 x = (unsigned __int128)a << 64 | b;
    unsigned __int128 y =
        x * (x >> a % 128) - ((unsigned __int128)((__int128)(int64_t)a * (int64_t)b));
    y += x / (y >> b % 128 | 1) + ((__int128)x < (__int128)y);
    return mix(y >> 64, y);
}

#define FLOAT_OPERATIONS(type)                                                                     \
    do {                                                                                           \
        type x = (type)((float)(int8_t)a / 3);                                                     \
        type y = (type)((float)(uint8_t)b / 7 + 1);                                                \
        type results[] = {                                                                         \
            x + y, x - y, x * y, x / y, -x, x < y ? x : y, (type)(int16_t)b, (type)(int)(float)x}; \
        for (size_t i = 0; i < sizeof results / sizeof *results; i++)                              \
            hash = mix(hash, (int64_t)((double)results[i] * 0x1p45));                              \
    } while (0)

static uint64_t floats(uint64_t a, uint64_t b) {
    uint64_t hash = mix((uint64_t)((float)a / 2), (uint64_t)((double)b / 2));
    FLOAT_OPERATIONS(double);
    FLOAT_OPERATIONS(float);
    FLOAT_OPERATIONS(_Float16);
    return hash;
}

typedef uint8_t bytes8 __attribute__((vector_size(8)));
typedef int16_t shorts4 __attribute__((vector_size(8)));
typedef float floats4 __attribute__((vector_size(16)));
typedef _Float16 halves4 __attribute__((vector_size(8)));

__attribute__((noinline)) static floats4 scaled(floats4 values, shorts4 factors) {
    return values * __builtin_convertvector(factors, floats4);
}

static uint64_t vectors(uint64_t a, uint64_t b) {
    bytes8 sums =
        __builtin_shufflevector((bytes8)a + (bytes8)b, (bytes8)a, 3, 9, 0, 15, 7, 7, 12, 1);
    shorts4 least = __builtin_elementwise_min((shorts4)a, (shorts4)b) >> 9;
    halves4 halves = __builtin_convertvector(least, halves4);
    floats4 products = scaled(__builtin_convertvector(halves * halves, floats4), least);
    return mix((uint64_t)sums + (uint64_t)((shorts4)a > least), (int64_t)products[a % 4]);
}

struct record {
    char tag;
    double weight;
    short counts[5];
};

__attribute__((noinline)) static struct record shifted(struct record record, unsigned by) {
    record.counts[by % 5] += record.tag++;
    return record;
}

// Takes an int and a double. clang refuses va_arg on the device, where the list is a pointer to
// arguments with their natural alignment.
__attribute__((noinline)) static uint64_t sum_of_two(int count, ...) {
    va_list list;
    va_start(list, count);
    const struct {
        int first;
        double second;
    } *packed = (void *)list;
    uint64_t sum = packed->first + (uint64_t)packed->second;
    va_end(list);
    return sum;
}

static uint64_t square(uint64_t n) { return n * n; }
static uint64_t collatz_steps(uint64_t n) {
    return n <= 1 ? 0 : 1 + collatz_steps(n % 2 ? 3 * n + 1 : n / 2);
}

static const struct __attribute__((packed)) {
    char padding;
    uint64_t (*function)(uint64_t);
} table[] = {{1, square}, {2, collatz_steps}};

static uint64_t calls(uint64_t a, uint64_t b) {
    struct record first = {(char)(a % 64), 1.5, {1, 2, 3, 4, 5}};
    struct record second = shifted(first, b);
    size_t size = a % 50 + 1;
    unsigned char *scratch = memset(__builtin_alloca(size), (uint8_t)b, size);
    uint64_t hash = mix(first.counts[b % 5], second.counts[b % 5] + second.tag + scratch[b % size]);
    switch (a % 7) {
    case 0: return mix(hash, table[b % 2].function(b % 1000));
    case 1: return hash / (b | 1);
    case 2: return hash << b % 64;
    case 3: return collatz_steps(hash % 100);
    case 4: return hash ^ "constant text"[b % 13];
    case 5: return ~hash;
    default: return hash;
    }
}

static uint64_t compute(int family, uint64_t sample) {
    static uint64_t (*const families[])(uint64_t, uint64_t) = {integers, bits,    wide_integers,
                                                               floats,   vectors, calls};
    uint64_t a = mix(mix(sample, 1), 2);
    uint64_t b = mix(mix(a, 3), 4);
    return families[family](sample % 5 ? a : (uint64_t)(int8_t)a, sample % 3 ? b : b >> a % 64);
}

#pragma omp end declare target

static void compare_with_host(int family) {
    uint64_t results[SAMPLES];
    int on_host = 1;
#pragma omp target teams distribute parallel for map(from : results) reduction(&& : on_host)
    for (int sample = 0; sample < SAMPLES; sample++) {
        results[sample] = compute(family, sample);
        on_host = omp_is_initial_device();
    }
    CHECK(!on_host);
    for (int sample = 0; sample < SAMPLES; sample++)
        CHECK_EQ(results[sample], compute(family, sample));
}

TEST(integers_of_every_width_agree) { compare_with_host(0); }
TEST(bit_manipulation_agrees) { compare_with_host(1); }
TEST(integers_of_128_bits_agree) { compare_with_host(2); }
TEST(floats_of_every_width_agree) { compare_with_host(3); }
TEST(vectors_agree) { compare_with_host(4); }
TEST(calls_and_switches_agree) { compare_with_host(5); }

TEST(a_variadic_function_gets_its_arguments) {
    uint64_t sum = 3;
#pragma omp target map(sum)
    sum = sum_of_two(2, (int)sum, 40.0);
    CHECK_EQ(sum, 43);
}

TEST(atomics_of_every_width_lose_nothing) {
    struct {
        uint8_t byte, neighbour;
        int16_t least;
        float sum;
        uint64_t product;
        double greatest;
    } totals = {.product = 1};
#pragma omp target teams distribute parallel for map(totals)
    for (int i = 0; i < SAMPLES; i++) {
        __atomic_fetch_add(&totals.byte, 1, __ATOMIC_SEQ_CST);
        __atomic_fetch_min(&totals.least, -i, __ATOMIC_ACQ_REL);
        __atomic_fetch_max(&totals.greatest, i, __ATOMIC_RELAXED);
#pragma omp atomic
        totals.sum += 0.5F;
#pragma omp atomic
        totals.product *= i % 20 ? 1 : 2;
    }
    CHECK(totals.byte == SAMPLES % 256 && totals.neighbour == 0 && totals.least == 1 - SAMPLES);
    CHECK(totals.sum == SAMPLES * 0.5 && totals.greatest == SAMPLES - 1);
    CHECK_EQ(totals.product, UINT64_C(1) << SAMPLES / 20);
}
