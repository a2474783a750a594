// Devices, memory, modules and launches, as a program that uses the driver sees them.
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

SCENARIO(count_devices) {
    int count = -1;
    CHECK_EQ(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
    if (cuInit(0) == CUDA_ERROR_NO_DEVICE)
        count = 0;
    else
        CHECK_OK(cuDeviceGetCount(&count));
    printf("%d devices", count);
}

TEST(the_number_of_devices_is_a_setting) {
    CHECK_TEXT(RUN_SCENARIO(count_devices, "HEDDLE_VGPU_DEVICES=").output, "1 devices");
    CHECK_TEXT(RUN_SCENARIO(count_devices, "HEDDLE_VGPU_DEVICES=0").output, "0 devices");
    CHECK_TEXT(RUN_SCENARIO(count_devices, "HEDDLE_VGPU_DEVICES= 16 ").output, "16 devices");
    struct outcome refused = RUN_SCENARIO(count_devices, "HEDDLE_VGPU_DEVICES=17");
    CHECK_CONTAINS(refused.output, "from 0 to 16");
    CHECK_CONTAINS(refused.output, "1 devices");
}

PROCESS_TEST(devices_have_their_own_handles_and_faults, "HEDDLE_VGPU_DEVICES=2") {
    struct kernel kernel = {.body = "ret;"};
    CUdeviceptr buffers[2];
    CUcontext first = use_device(0);
    CUfunction function = compile_kernel(&kernel);
    CHECK_OK(cuMemAlloc_v2(&buffers[0], 4));
    CHECK_OK(cuMemcpyHtoD_v2(buffers[0], "abc", 4));
    CUcontext second = use_device(1);
    CHECK_EQ(launch_kernel(function, &kernel, 0, NULL), CUDA_ERROR_INVALID_HANDLE);
    CHECK_OK(cuMemAlloc_v2(&buffers[1], 4));
    CHECK_OK(cuMemcpyPeerAsync(buffers[1], second, buffers[0], first, 4, NULL));
    char arrived[4];
    CHECK_OK(cuMemcpyDtoH_v2(arrived, buffers[1], 4));
    CHECK_TEXT(arrived, "abc");

    kernel.body = "trap;";
    CHECK_OK(launch_kernel(compile_kernel(&kernel), &kernel, 0, NULL));
    CHECK_EQ(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED);
    CHECK_OK(cuCtxSetCurrent(first));
    CHECK_OK(cuCtxSynchronize());
    CHECK_EQ(cuDeviceGet(&(CUdevice){0}, 2), CUDA_ERROR_INVALID_DEVICE);
}

TEST(a_buffer_is_fresh_and_is_freed_once) {
    CUdeviceptr buffer;
    uint64_t words[2];
    use_device(0);
    CHECK_OK(cuMemAlloc_v2(&buffer, sizeof words));
    CHECK_EQ(buffer % 256, 0);
    CHECK_OK(cuMemcpyDtoH_v2(words, buffer, sizeof words));
    CHECK(words[0] == POISON64 && words[1] == POISON64);
    CHECK_EQ(cuMemFree_v2(buffer + 8), CUDA_ERROR_INVALID_VALUE);
    CHECK_OK(cuMemFree_v2(buffer));
    CHECK_EQ(cuMemFree_v2(buffer), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(cuMemAlloc_v2(&buffer, 0), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(cuMemAlloc_v2(&buffer, SIZE_MAX), CUDA_ERROR_OUT_OF_MEMORY);
}

SCENARIO(read_device_memory_on_the_host) {
    CUdeviceptr buffer;
    use_device(0);
    CHECK_OK(cuMemAlloc_v2(&buffer, 4));
    printf("%d", *(int *)(uintptr_t)buffer);
}

TEST(the_host_cannot_follow_a_device_pointer) {
    CHECK_EQ(RUN_SCENARIO(read_device_memory_on_the_host).status, 128 + SIGSEGV);
}

TEST(a_transfer_past_an_allocation_is_refused_with_the_reason) {
    CUdeviceptr buffer;
    char printed[300];
    use_device(0);
    CHECK_OK(cuMemAlloc_v2(&buffer, 8));
    start_capture();
    CUresult status = cuMemcpyHtoD_v2(buffer + 4, "12345", 5);
    end_capture(printed, sizeof printed);
    CHECK_EQ(status, CUDA_ERROR_INVALID_VALUE);
    CHECK_CONTAINS(printed, "out of bounds, at offset 4 of a device buffer of 8 bytes");
}

TEST(a_rectangle_is_copied_row_by_row) {
    char grid[] = "............";
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = "abcdefghi",
                          .srcPitch = 3,
                          .srcXInBytes = 1,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstPitch = 4,
                          .dstY = 1,
                          .WidthInBytes = 2,
                          .Height = 2};
    use_device(0);
    CHECK_OK(cuMemAlloc_v2(&copy.dstDevice, 12));
    CHECK_OK(cuMemsetD8_v2(copy.dstDevice, '-', 12));
    CHECK_OK(cuMemcpy2DAsync_v2(&copy, NULL));
    CHECK_OK(cuMemcpyDtoH_v2(grid, copy.dstDevice, 12));
    CHECK_TEXT(grid, "----bc--ef--");
    copy.WidthInBytes = 3;
    CHECK_EQ(cuMemcpy2DAsync_v2(&copy, NULL), CUDA_ERROR_INVALID_VALUE);
}

TEST(registered_host_memory_is_open_to_kernels_until_it_is_unregistered) {
    static uint32_t words[4];
    CUdeviceptr address;
    use_device(0);
    CHECK_OK(cuMemHostRegister_v2(words, sizeof words, 0));
    CHECK_EQ(cuMemHostRegister_v2(&words[3], 8, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    CHECK_OK(
        cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (uintptr_t)&words[1]));
    RUN_KERNEL(.body = "st.b32 [%given], 5;", .argument = address);
    CHECK_EQ(words[1], 5);
    CHECK_OK(cuMemHostUnregister(words));
    CHECK_EQ(cuMemHostUnregister(words), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    CHECK_EQ(cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, address),
             CUDA_ERROR_INVALID_VALUE);
}

static const char two_kernels[] = PTX_HEADER
    ".weak .global .u32 answer = 41; .shared .b8 near[100], far[2000];"
    ".func deep() { st.shared.b8 [far], 0; ret; }"
    ".weak .entry small() .maxntid 64 { st.shared.b8 [near], 0; red.global.add.u32 [answer], 1; }"
    ".visible .entry large() { st.shared.b8 [near], 0; call deep; }";

static CUfunction kernel_of(CUmodule module, const char *name) {
    CUfunction function;
    CHECK_OK(cuModuleGetFunction(&function, module, name));
    return function;
}

static CUresult launch_plain(CUfunction function, unsigned teams, unsigned threads,
                             unsigned shared) {
    return cuLaunchKernel(function, teams, 1, 1, threads, 1, 1, shared, NULL, NULL, NULL);
}

TEST(a_module_shows_its_kernels_and_variables_until_it_is_unloaded) {
    use_device(0);
    CUmodule module = load_module(two_kernels);
    CUfunction small = kernel_of(module, "small");
    CUdeviceptr address;
    size_t size;
    uint32_t answer;
    CHECK_EQ(cuModuleGetFunction(&(CUfunction){0}, module, "deep"), CUDA_ERROR_NOT_FOUND);
    CHECK_EQ(cuModuleGetGlobal_v2(&address, &size, module, "near"), CUDA_ERROR_NOT_FOUND);
    CHECK_OK(cuModuleGetGlobal_v2(&address, &size, module, "answer"));
    CHECK_OK(launch_plain(small, 1, 1, 0));
    CHECK_OK(cuMemcpyDtoH_v2(&answer, address, size));
    CHECK_EQ(answer, 42);
    CHECK_OK(launch_plain(small, 1, 1, 0));
    CHECK_OK(cuModuleUnload(module));
    CHECK_OK(cuCtxSynchronize());
    CHECK_EQ(launch_plain(small, 1, 1, 0), CUDA_ERROR_INVALID_HANDLE);
}

TEST(a_launch_must_fit_the_kernel_and_the_device) {
    use_device(0);
    CUmodule module = load_module(two_kernels);
    CUfunction small = kernel_of(module, "small");
    CUfunction large = kernel_of(module, "large");
    int value;
    CHECK_OK(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, small));
    CHECK_EQ(value, 100);
    CHECK_OK(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, large));
    CHECK_EQ(value, 2100);
    CHECK_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, large, 500, 0));
    CHECK_EQ(value, 4);
    CHECK_EQ(launch_plain(small, 1, 65, 0), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(launch_plain(large, 1, 1025, 0), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(launch_plain(large, 0, 1, 0), CUDA_ERROR_INVALID_VALUE);
    CHECK_EQ(launch_plain(large, 1, 1, 48 * 1024), CUDA_ERROR_INVALID_VALUE);
    CHECK_OK(cuFuncSetAttribute(large, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100000));
    CHECK_OK(launch_plain(large, 1, 1024, 100000));
    CHECK_OK(cuCtxSynchronize());
}

TEST(contexts_form_a_stack_and_end_when_they_are_destroyed) {
    CUcontext primary = use_device(0);
    CUcontext created;
    CUcontext seen;
    CHECK_OK(cuCtxCreate_v2(&created, 0, 0));
    CHECK_OK(cuCtxPopCurrent_v2(&seen));
    CHECK(seen == created);
    CHECK_OK(cuCtxPushCurrent_v2(created));
    CHECK_OK(cuCtxDestroy_v2(created));
    CHECK_OK(cuCtxGetCurrent(&seen));
    CHECK(seen == primary);
    CHECK_EQ(cuCtxPushCurrent_v2(created), CUDA_ERROR_INVALID_CONTEXT);
    CHECK_EQ(cuCtxDestroy_v2(primary), CUDA_ERROR_INVALID_CONTEXT);
}

static void print_status(void) { printf("%d ", cuCtxSynchronize()); }

SCENARIO(call_the_driver_at_exit) {
    atexit(print_status);
    use_device(0);
    atexit(print_status);
}

TEST(the_driver_ends_before_exit_handlers_that_are_older_than_it) {
    CHECK_TEXT(RUN_SCENARIO(call_the_driver_at_exit).output, "0 4 ");
}

static void count_cpus(void *count) {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    *(int *)count = CPU_COUNT(&cpus);
}

PROCESS_TEST(the_driver_s_threads_keep_the_cpus_of_the_thread_that_started_it,
             "HEDDLE_VGPU_SEED=0") {
    cpu_set_t all;
    cpu_set_t one;
    int count = 0;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    use_device(0);
    sched_setaffinity(0, sizeof all, &all);
    CHECK_OK(cuLaunchHostFunc(NULL, count_cpus, &count));
    CHECK_OK(cuCtxSynchronize());
    CHECK_EQ(count, 1);
}
