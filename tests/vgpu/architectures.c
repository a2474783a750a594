// The GPUs that the virtual GPU plays, and the PTX that each of them takes.
#include <stdio.h>

#include "kernels.h"

#define HEADER(version, target) ".version " version "\n.target " target "\n.address_size 64\n"

static int attribute(CUdevice_attribute which) {
    int value;
    CHECK_OK(cuDeviceGetAttribute(&value, which, 0));
    return value;
}

SCENARIO(describe_device) {
    size_t bytes;
    use_device(0);
    CHECK_OK(cuDeviceTotalMem_v2(&bytes, 0));
    printf("%d.%d, %d x %d threads, %d KiB, %zu GiB",
           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
           attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
           attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
           attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) / 1024, bytes >> 30);
}

TEST(the_architecture_and_the_size_are_settings) {
    CHECK_TEXT(RUN_SCENARIO(describe_device).output, "9.0, 4 x 2048 threads, 227 KiB, 8 GiB");
    CHECK_TEXT(RUN_SCENARIO(describe_device, "HEDDLE_VGPU_ARCH= SM_75\r").output,
               "7.5, 4 x 1024 threads, 64 KiB, 8 GiB");
    CHECK_TEXT(
        RUN_SCENARIO(describe_device, "HEDDLE_VGPU_ARCH=12.0", "HEDDLE_VGPU_FULL_SIZE=yes").output,
        "12.0, 170 x 1536 threads, 99 KiB, 32 GiB");
    struct outcome refused = RUN_SCENARIO(describe_device, "HEDDLE_VGPU_ARCH=sm_60");
    CHECK_CONTAINS(refused.output, "sm_70, sm_72");
    CHECK_CONTAINS(refused.output, "9.0, 4 x");
}

PROCESS_TEST(a_target_runs_on_later_gpus_unless_it_names_one_or_a_family, "HEDDLE_VGPU_ARCH=103") {
    use_device(0);
    CHECK_OK(try_module(HEADER("6.0", "sm_70")));
    CHECK_OK(try_module(HEADER("8.8", "sm_100f")));
    CHECK_OK(try_module(HEADER("8.8", "sm_103a")));
    CHECK_EQ(try_module(HEADER("8.8", "sm_100a")), CUDA_ERROR_INVALID_PTX);
    CHECK_CONTAINS(refusal, "sm_100a leaves out the device, which is sm_103");
    CHECK_EQ(try_module(HEADER("8.8", "sm_120")), CUDA_ERROR_INVALID_PTX);
    CHECK_EQ(try_module(HEADER("8.0", "sm_100")), CUDA_ERROR_INVALID_PTX);
    CHECK_CONTAINS(refusal, "sm_100 needs PTX 8.6");
}

#define WARP_SUM ".entry k() { .reg .b32 r; redux.sync.add.u32 r, r, -1; }"
#define PARAMETERS(bytes) ".entry k(.param .b8 p[" #bytes "]) { ret; }"

TEST(a_module_may_use_only_what_its_target_and_version_have) {
    use_device(0);
    CHECK_OK(try_module(HEADER("7.0", "sm_80") WARP_SUM));
    CHECK_EQ(try_module(HEADER("7.0", "sm_75") WARP_SUM), CUDA_ERROR_INVALID_PTX);
    CHECK_CONTAINS(refusal, "'redux.sync.add.u32' needs sm_80 and PTX 7.0");
    CHECK_OK(try_module(HEADER("8.0", "sm_90") PARAMETERS(4352)));
    CHECK_OK(try_module(HEADER("8.1", "sm_90") PARAMETERS(32764)));
    CHECK_EQ(try_module(HEADER("8.0", "sm_90") PARAMETERS(4353)), CUDA_ERROR_INVALID_PTX);
    CHECK_CONTAINS(refusal, "more than 4352 bytes of parameters");
}

PROCESS_TEST(sm_100_has_pairs_of_floats_and_extremes_of_three, "HEDDLE_VGPU_ARCH=sm_100") {
    const uint64_t *out = RUN_KERNEL(
            .header = HEADER("8.8", "sm_100"),
            .body = "mov.b64 %x1, 0x4000000040400000; mov.b64 %x2, 0x3f800000c0000000;" // 2, 3 and
                                                                                        // 1, -2
                    "add.rn.f32x2 %x3, %x1, %x2; st.b64 [%out], %x3;"
                    "fma.rn.f32x2 %x3, %x1, %x2, %x1; st.b64 [%out+8], %x3;"
                    "max.f32 %r1, 0f3f800000, 0f7fffffff, 0f40000000; st.b32 [%out+16], %r1;"
                    "min.abs.f32 %r1, 0fc0400000, 0f40000000, 0fbf800000; st.b32 [%out+24], %r1;");
    CHECK_EQ(out[0], 0x404000003f800000);
    CHECK_EQ(out[1], 0x40800000c0400000);
    CHECK_EQ(out[2], 0x40000000);
    CHECK_EQ(out[3], 0x3f800000);
}

PROCESS_TEST(sm_100_moves_32_aligned_bytes_at_once, "HEDDLE_VGPU_ARCH=sm_100") {
    const uint64_t *out = RUN_KERNEL(.header = HEADER("8.8", "sm_100"),
                                     .body = "st.global.v8.b32 [%out], {1, 0, 2, 0, 3, 0, 4, 0};"
                                             "mov.b64 %x1, %out;"
                                             "ld.global.v4.b64 {%x1, %x2, %x3, %x4}, [%x1];"
                                             "st.global.v4.b64 [%out+32], {%x4, %x3, %x2, %x1};");
    CHECK(out[4] == 4 && out[5] == 3 && out[6] == 2 && out[7] == 1);
    const struct run *run = TRY_KERNEL(.header = HEADER("8.8", "sm_100"),
                                       .body = "ld.global.v4.b64 {%x1, %x2, %x3, %x4}, [%out+16];");
    CHECK_EQ(run->status, CUDA_ERROR_MISALIGNED_ADDRESS);
}
