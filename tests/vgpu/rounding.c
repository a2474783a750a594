// Single precision with a stated rounding is computed in software. The host's processor is the
// reference, on operands that crowd around ties, overflow and the subnormal range.
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"
#include "vgpu/isa/number.h"

enum { SAMPLES = 4096 };

struct sample {
    uint32_t a, b, c, result;
};

static uint32_t random_float(void) {
    static const uint32_t exponents[] = {0, 1, 24, 63, 103, 126, 127, 128, 150, 190, 254, 255};
    uint32_t fraction = (uint32_t)random() << random() % 24 & 0x7fffff;
    if (random() % 4 == 0) fraction ^= 0x7fffff;
    return (uint32_t)random() << 31 | exponents[random() % COUNT_OF(exponents)] << 23 | fraction;
}

static uint64_t both(const struct sample *sample) { return (uint64_t)sample->b << 32 | sample->a; }

static float add(const struct sample *s) { return as_f32(s->a) + as_f32(s->b); }
static float multiply(const struct sample *s) { return as_f32(s->a) * as_f32(s->b); }
static float divide(const struct sample *s) { return as_f32(s->a) / as_f32(s->b); }
static float root(const struct sample *s) { return sqrtf(as_f32(s->a)); }
static float fused(const struct sample *s) {
    return fmaf(as_f32(s->a), as_f32(s->b), as_f32(s->c));
}
static float from_integer(const struct sample *s) { return (float)(int64_t)both(s); }
static float from_product(const struct sample *s) {
    return (float)((double)as_f32(s->a) * as_f32(s->b));
}

// `instructions` has a %s for the rounding modifier.
static void compare_with_host(const char *instructions,
                              float (*volatile reference)(const struct sample *)) {
    static const struct {
        const char *modifier;
        int mode;
    } roundings[] = {
        {"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}};
    struct sample *samples;
    use_device(0);
    CHECK_OK(cuMemAllocHost_v2((void **)&samples, SAMPLES * sizeof *samples));
    for (size_t mode = 0; mode < COUNT_OF(roundings); mode++) {
        char operation[200];
        char body[500];
        snprintf(operation, sizeof operation, instructions, roundings[mode].modifier);
        snprintf(body, sizeof body,
                 "mad.wide.u32 %%x0, %%r0, 16, %%given; ld.v4.b32 {%%r1, %%r2, %%r3, %%r4}, [%%x0];"
                 "%s; st.b32 [%%x0+12], %%r4;",
                 operation);
        for (size_t i = 0; i < SAMPLES; i++)
            samples[i] = (struct sample){random_float(), random_float(), random_float(), 0};
        RUN_KERNEL(.body = body, .teams = SAMPLES / 64, .threads = 64,
                   .argument = (uintptr_t)samples);
        fesetround(roundings[mode].mode);
        for (const struct sample *s = samples; s < samples + SAMPLES; s++) {
            uint32_t expected = f32_bits(reference(s));
            if (s->result != expected)
                check_fail(__FILE__, __LINE__, "%s of %#x, %#x, %#x gives %#x, not %#x", operation,
                           s->a, s->b, s->c, s->result, expected);
        }
        fesetround(FE_TONEAREST);
    }
    CHECK_OK(cuMemFreeHost(samples));
}

TEST(every_rounding_mode_agrees_with_the_host) {
    compare_with_host("add.%s.f32 %%r4, %%r1, %%r2", add);
    compare_with_host("mul.%s.f32 %%r4, %%r1, %%r2", multiply);
    compare_with_host("div.%s.f32 %%r4, %%r1, %%r2", divide);
    compare_with_host("sqrt.%s.f32 %%r4, %%r1", root);
    compare_with_host("fma.%s.f32 %%r4, %%r1, %%r2, %%r3", fused);
    compare_with_host("mov.b64 %%x1, {%%r1, %%r2}; cvt.%s.f32.s64 %%r4, %%x1", from_integer);
    compare_with_host("cvt.f64.f32 %%x1, %%r1; cvt.f64.f32 %%x2, %%r2; mul.f64 %%x1, %%x1, %%x2;"
                      "cvt.%s.f32.f64 %%r4, %%x1",
                      from_product);
}
