// Modules that are refused, each with its reason.
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

#define IN_KERNEL(body)                                                                            \
    PTX_HEADER ".entry k() { .reg .b32 %r<4>; .reg .b64 %x; .reg .pred %p;\n" body "\n}"

#define CHECK_REFUSED(text, why)                                                                   \
    do {                                                                                           \
        use_device(0);                                                                             \
        CHECK_EQ(try_module(text), CUDA_ERROR_INVALID_PTX);                                        \
        CHECK_CONTAINS(refusal, why);                                                              \
    } while (0)

TEST(an_unknown_instruction_is_named_with_its_line) {
    CHECK_REFUSED(IN_KERNEL("tex.1d.v4.f32.s32 {%r0, %r1, %r2, %r3}, [t, {%r0}];"),
                  "virtual GPU: line 5 of the PTX: unknown instruction 'tex.1d.v4.f32.s32'");
    CHECK_REFUSED(IN_KERNEL("add.fast.s32 %r0, %r1, %r2;"), "unknown instruction 'add.fast.s32'");
    CHECK_REFUSED(IN_KERNEL("add.s32.s32 %r0, %r1, %r2;"), "unknown instruction");
    CHECK_REFUSED(IN_KERNEL("mul.s32 %r0, %r1, %r2;"), "unknown instruction");
    CHECK_REFUSED(IN_KERNEL("cvt.s32.f32 %r0, %r1;"), "unknown instruction");
    CHECK_REFUSED(IN_KERNEL("mov.u32 %r0, %pm0;"), "'%pm0' is not a known register");
}

TEST(operands_must_suit_the_instruction) {
    CHECK_REFUSED(IN_KERNEL("add.s32 %r0, %r1;"), "does not take these operands");
    CHECK_REFUSED(IN_KERNEL("add.s32 %r4, %r1, 1;"), "'%r4' is not a declared register");
    CHECK_REFUSED(IN_KERNEL("add.s32 1, %r1, 1;"), "that can be written");
    CHECK_REFUSED(IN_KERNEL("add.s64 %x, %r1, 1;"),
                  "'%r1' is a .b32 register, where a .s64 is needed");
    CHECK_REFUSED(IN_KERNEL("@%r1 exit;"), "where a .pred is needed");
    CHECK_REFUSED(IN_KERNEL("add.s32 %r0, %r1, 1.5;"), "not a value of type .s32");
    CHECK_REFUSED(IN_KERNEL("ld.v4.b32 {%r0, %r1}, [%x];"), "has 2 parts, where 4 are needed");
    CHECK_REFUSED(IN_KERNEL("ld.global.b32 %r0, [%r1];"), "where a .b64 is needed");
    CHECK_REFUSED(IN_KERNEL(".shared .b32 v; ld.global.b32 %r0, [v];"), "in another state space");
    CHECK_REFUSED(IN_KERNEL("mov.b64 %x, 99999999999999999999;"), "at most 64 bits");
}

TEST(every_name_that_is_used_must_be_defined_once) {
    CHECK_REFUSED(IN_KERNEL("bra nowhere;"),
                  "line 5 of the PTX: the label 'nowhere' is not defined");
    CHECK_REFUSED(IN_KERNEL("here: here:"), "'here' is defined twice");
    CHECK_REFUSED(PTX_HEADER ".extern .func missing();\n.entry k() {\ncall missing; }",
                  "line 6 of the PTX: the function 'missing' is used but not defined");
    CHECK_REFUSED(PTX_HEADER ".extern .global .b32 v; .global .u64 p = v;",
                  "'v' is used but not defined");
    CHECK_REFUSED(PTX_HEADER ".func f() { ret; } .func f() { ret; }", "'f' is defined twice");
    CHECK_REFUSED(PTX_HEADER ".func f(.param .b32 a); .entry k() { call f; }",
                  "takes 1 arguments, not 0");
    CHECK_OK(try_module(PTX_HEADER ".extern .func unused(); .extern .global .b32 v;"));
}

TEST(sizes_past_the_limits_are_refused) {
    CHECK_REFUSED(PTX_HEADER ".global .b8 v[2] = {1, 2, 3};", "too many initial values");
    CHECK_REFUSED(PTX_HEADER ".global .b64 v[4000000000][4000000000];", "is too large");
    CHECK_REFUSED(PTX_HEADER ".global .align 3 .b8 v;", "not a power of two");
    CHECK_REFUSED(IN_KERNEL(".reg .b32 %many<2000000>;"), "is not from 0 to");
    CHECK_REFUSED(IN_KERNEL(".local .b8 v[600000];"), "does not fit on a stack");
    CHECK_REFUSED(IN_KERNEL(".shared .b8 v[300000];"), "does not fit in shared memory");
    CHECK_EQ(try_module(PTX_HEADER ".global .b64 v[4000000000];"), CUDA_ERROR_OUT_OF_MEMORY);
}

TEST(other_kinds_of_image_are_refused_by_name) {
    CHECK_REFUSED("", "expected '.version' before the end");
    CHECK_REFUSED("\x1b[2J", "not '?'");
    CHECK_REFUSED(".version 8.0 .target sm_90 .address_size 32", "expected '64'");
    CHECK_REFUSED(".version 8.8 .target sm_100a", "newer than the device, which is sm_90");
    CHECK_EQ(try_module(".version 10.0"), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
    CHECK_EQ(try_module("\177ELF"), CUDA_ERROR_NO_BINARY_FOR_GPU);
    CHECK_CONTAINS(refusal, "the image is a cubin");
}

TEST(a_module_that_is_cut_short_anywhere_is_loaded_or_refused_without_a_leak) {
    char *text = read_text(getenv("VGPU_TEST_PTX"));
    size_t length = strlen(text);
    size_t before;
    size_t after;
    use_device(0);
    CHECK_OK(cuMemGetInfo_v2(&before, NULL));
    CHECK_OK(cuModuleUnload(load_module(text)));
    while (length--) {
        text[length] = '\0';
        CUresult status = try_module(text);
        CHECK(status == CUDA_SUCCESS ||
              (status == CUDA_ERROR_INVALID_PTX && strstr(refusal, "line")));
    }
    CHECK_OK(cuMemGetInfo_v2(&after, NULL));
    CHECK_EQ(after, before);
    free(text);
}
