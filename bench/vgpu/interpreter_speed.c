// Measures how many PTX instructions the virtual GPU executes in a second of CPU time.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "vgpu/driver/api.h"

enum { ROUNDS = 5, WORK = 1 << 21, THREADS = 256, LOOP_INSTRUCTIONS = 3 };

#define REQUIRE(call) ((call) ? errx(EXIT_FAILURE, "%s failed", #call) : (void)0)

// The body runs WORK times in all. Its %i takes each number below WORK once.
static const struct workload {
    const char *name, *body;
    unsigned instructions, teams;
} workloads[] = {
    {"integer arithmetic",
     "mad.lo.u32 %r1, %r1, 1664525, %i; shr.u32 %r2, %r1, 7; xor.b32 %r1, %r1, %r2;"
     "setp.lt.s32 %p1, %r1, 0; selp.b32 %r3, %r1, %r2, %p1; cvt.u64.u32 %x1, %r3; add.u64 %x2, "
     "%x2, %x1;",
     7, 32},
    {"saxpy, grid-stride loop",
     "mad.wide.u32 %x1, %i, 8, %data; ld.global.f32 %r1, [%x1]; ld.global.f32 %r2, [%x1+4];"
     "fma.rn.f32 %r2, %r1, 2.0, %r2; st.global.f32 [%x1+4], %r2;",
     5, 32},
    {"saxpy, a thread for each element",
     "mad.wide.u32 %x1, %i, 8, %data; ld.global.f32 %r1, [%x1]; ld.global.f32 %r2, [%x1+4];"
     "fma.rn.f32 %r2, %r1, 2.0, %r2; st.global.f32 [%x1+4], %r2;",
     5, WORK / THREADS},
    {"calls and stack, as at -O0",
     "{ .param .b32 a, d; st.param.b32 [a], %i; call (d), unoptimized, (a); ld.param.b32 %r1, [d]; "
     "}",
     3 + 8, 32},
    {"shared memory and barriers",
     "mov.u32 %r1, tile; mad.lo.u32 %r1, %t, 4, %r1; st.shared.b32 [%r1], %i; bar.sync 0;"
     "xor.b32 %r1, %r1, 4; ld.shared.b32 %r2, [%r1]; add.u32 %r3, %r3, %r2;",
     7, 32},
};

enum { INSTRUCTIONS_OUTSIDE_LOOP = 8 };

static const char module_format[] =
    ".version 8.0 .target sm_90 .address_size 64 .shared .align 8 .b32 tile[256];"
    ".func (.param .b32 d) unoptimized(.param .b32 a) {"
    "  .local .b32 depot[4]; .reg .b32 %%v; .reg .b64 %%sp; mov.b64 %%sp, depot;"
    "  cvta.local.u64 %%sp, %%sp; ld.param.b32 %%v, [a]; st.b32 [%%sp+4], %%v; ld.b32 %%v, "
    "[%%sp+4];"
    "  add.u32 %%v, %%v, 1; st.param.b32 [d], %%v; ret; }"
    ".entry k(.param .u64 data) {"
    "  .reg .pred %%p<2>; .reg .b32 %%r<4>, %%t, %%i, %%stride; .reg .b64 %%x<3>, %%data;"
    "  ld.param.u64 %%data, [data]; mov.u32 %%t, %%tid.x; mov.u32 %%r1, %%ntid.x;"
    "  mov.u32 %%r2, %%ctaid.x; mov.u32 %%r3, %%nctaid.x; mad.lo.u32 %%i, %%r1, %%r2, %%t;"
    "  mul.lo.u32 %%stride, %%r1, %%r3;"
    "  again: %s add.u32 %%i, %%i, %%stride; setp.lt.u32 %%p0, %%i, %d; @%%p0 bra again; ret; }";

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void measure(const struct workload *workload, CUdeviceptr data) {
    char text[2000];
    CUmodule module;
    CUfunction kernel;
    snprintf(text, sizeof text, module_format, workload->body, WORK);
    REQUIRE(cuModuleLoadData(&module, text));
    REQUIRE(cuModuleGetFunction(&kernel, module, "k"));
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_seconds();
        REQUIRE(cuLaunchKernel(kernel, workload->teams, 1, 1, THREADS, 1, 1, 0, NULL,
                               (void *[]){&data}, NULL));
        REQUIRE(cuCtxSynchronize());
        double seconds = cpu_seconds() - start;
        if (!round || seconds < best) best = seconds;
    }
    double instructions = (double)WORK * (workload->instructions + LOOP_INSTRUCTIONS) +
                          (double)workload->teams * THREADS * INSTRUCTIONS_OUTSIDE_LOOP;
    printf("%-34s %5.0f million instructions a second\n", workload->name,
           instructions / best / 1e6);
}

int main(void) {
    CUcontext context;
    CUdeviceptr data;
    REQUIRE(cuInit(0));
    REQUIRE(cuDevicePrimaryCtxRetain(&context, 0));
    REQUIRE(cuCtxSetCurrent(context));
    REQUIRE(cuMemAlloc_v2(&data, 8 * WORK));
    REQUIRE(cuMemsetD8_v2(data, 0, 8 * WORK));
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) measure(&workloads[i], data);
}
