// What GCC's code and libgomp's plugin need: linking, vector registers, and lanes in lockstep.
#include <string.h>

#include "kernels.h"

static char link_log[400];

static CUresult link_texts(CUmodule *module, const char *const texts[]) {
    CUlinkState link;
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {link_log, (void *)sizeof link_log};
    void *image;
    use_device(0);
    CHECK_OK(cuLinkCreate_v2(2, options, values, &link));
    for (; *texts; texts++)
        CHECK_OK(cuLinkAddData_v2(link, CU_JIT_INPUT_PTX, (void *)*texts, strlen(*texts), NULL, 0,
                                  NULL, NULL));
    CUresult status = cuLinkComplete(link, &image, NULL);
    if (!status) CHECK_OK(cuModuleLoadData(module, image));
    CHECK_OK(cuLinkDestroy(link));
    return status;
}
#define LINK(module, ...) link_texts(module, (const char *[]){__VA_ARGS__, NULL})

#define RETURNS(linkage, name, number)                                                             \
    linkage ".func (.reg .b32 %d) " name "() { mov.b32 %d, " #number "; ret; }"

TEST(texts_use_each_other_s_exports_and_keep_the_rest_to_themselves) {
    CUmodule module;
    CHECK_OK(LINK(
        &module,
        PTX_HEADER
        ".extern .global .u32 later[]; .extern .shared .u32 tile[];"
        ".extern .func (.reg .b32 %d) other(); .weak .global .u32 chosen = 1;" RETURNS("", "own",
                                                                                       10)
            RETURNS(".weak", "replaced",
                    1) ".visible .entry k(.param .u64 a, .param .u32 b) { .reg .b32 %r<6>; .reg "
                       ".b64 %out;"
                       "ld.param.u64 %out, [a]; ld.param.u32 %r0, [b]; st.shared.u32 [tile], %r0;"
                       "call (%r0), own; call (%r1), other; call (%r2), replaced;"
                       "ld.global.u32 %r3, [later+4]; ld.global.u32 %r4, [chosen];"
                       "st.v4.b32 [%out], {%r0, %r1, %r2, %r3}; st.b32 [%out+16], %r4; }",
        PTX_HEADER ".visible .global .u32 later[] = {3, 40}; .visible .global .u32 chosen = 50;"
                   ".visible .shared .u32 tile[1];" RETURNS("", "own", 5) RETURNS(
                       ".visible", "replaced",
                       30) ".visible .func (.reg .b32 %d) other() { .reg .b32 %r; call (%d), own;"
                           "ld.shared.u32 %r, [tile]; add.u32 %d, %d, %r; ret; }"));
    CUfunction kernel;
    CHECK_OK(cuModuleGetFunction(&kernel, module, "k"));
    struct {
        uint32_t *out;
        uint32_t given;
    } parameters = {.given = 15};
    CHECK_OK(cuMemAllocHost_v2((void **)&parameters.out, 20));
    size_t size = 8;
    void *extra[] = {(void *)CU_LAUNCH_PARAM_BUFFER_POINTER, &parameters,
                     (void *)CU_LAUNCH_PARAM_BUFFER_SIZE, &size, NULL};
    CHECK_EQ(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra),
             CUDA_ERROR_INVALID_VALUE);
    size = sizeof parameters;
    CHECK_OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    CHECK_OK(cuCtxSynchronize());
    for (unsigned i = 0; i < 5; i++) CHECK_EQ(parameters.out[i], 10 * (i + 1));
}

TEST(a_link_names_what_is_missing_or_defined_twice) {
    CUmodule module;
    CHECK_EQ(LINK(&module, PTX_HEADER ".func hidden() { ret; }",
                  PTX_HEADER ".extern .func hidden(); .entry k() { call hidden; }"),
             CUDA_ERROR_INVALID_PTX);
    CHECK_CONTAINS(link_log,
                   "line 4 of PTX input 2: the function 'hidden' is used but not defined");
    CHECK_EQ(
        LINK(&module, PTX_HEADER ".visible .global .u32 v;", PTX_HEADER ".visible .global .u32 v;"),
        CUDA_ERROR_INVALID_PTX);
    CHECK_CONTAINS(link_log, "'v' is defined twice");
}

TEST(a_vector_register_is_used_whole_or_by_element) {
    const uint64_t *out =
        RUN_KERNEL(.body =
                       ".reg .v2.u32 %v<2>; mov.v2.u32 %v0, {1, 2}; mov.v2.u32 %v1, {%v0.y, %v0.x};"
                       "mov.u32 %v1.y, 7; st.v2.u32 [%out], %v1; ld.v2.u32 %v0, [%out];"
                       "vsub.u32.u32.u32.add %r1, %v0.y, %v0.x, %v0.y; st.b32 [%out+8], %r1;");
    CHECK_EQ(out[0], 0x700000002);
    CHECK_EQ(out[1], 12);
}

// All the lanes of each warp count in one word, and part and meet again on the way.
TEST(before_sm_70_the_lanes_of_a_warp_run_together) {
    const uint64_t *out =
        RUN_KERNEL(.header = ".version 6.0\n.target sm_60\n.address_size 64\n",
                   .body = "shr.u32 %r1, %t, 5; mad.wide.u32 %x1, %r1, 8, %out; and.b32 %r3, %t, "
                           "1; mov.b32 %r5, 0;"
                           "again: setp.eq.u32 %p1, %r3, 0; @%p1 bra even; add.u32 %r4, %r4, 1;"
                           "even: ld.b32 %r2, [%x1]; add.u32 %r2, %r2, 1; st.b32 [%x1], %r2;"
                           "add.u32 %r5, %r5, 1; setp.ne.u32 %p1, %r5, 1000; @%p1 bra again;",
                   .threads = 96);
    for (unsigned warp = 0; warp < 3; warp++) CHECK_EQ(out[warp], 1000);
}
