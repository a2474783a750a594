// The limits that hardware and its driver set to the stack, the heap and printf.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"

#define PRINTF ".extern .func (.param .b32 n) vprintf(.param .b64 f, .param .b64 a);"

// A function with a frame of 1,000 bytes, which calls itself as deep as its argument says.
#define DIVE                                                                                       \
    ".func dive(.reg .b64 %n) { .local .b8 frame[1000]; .reg .pred %more;"                         \
    "sub.u64 %n, %n, 1; setp.ne.u64 %more, %n, 0; @%more call dive, (%n); ret; }"

static size_t limit_of(CUlimit limit) {
    size_t value;
    CHECK_OK(cuCtxGetLimit(&value, limit));
    return value;
}

static CUresult dive(const char *body, unsigned depth) {
    return TRY_KERNEL(.declarations = DIVE, .body = body, .argument = depth)->status;
}

PROCESS_TEST(recursion_has_only_the_stack_that_the_kernel_leaves, "HEDDLE_VGPU_SEED=0") {
    use_device(0);
    CHECK_OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 8192));
    CHECK_OK(dive("call dive, (%given);", 7));
    CHECK_EQ(dive("call dive, (%given);", 9), CUDA_ERROR_ILLEGAL_ADDRESS);
    CHECK_EQ(dive(".local .b8 own[8000]; call dive, (%given);", 1), CUDA_ERROR_ILLEGAL_ADDRESS);
}

PROCESS_TEST(the_driver_raises_the_stack_for_calls_that_do_not_recurse, "HEDDLE_VGPU_SEED=0") {
    RUN_KERNEL(.declarations = ".func large() { .local .b8 frame[20000]; ret; }",
               .body = ".local .b8 own[8000]; mov.u64 %x1, large; any: .callprototype _ ();"
                       "call %x1, any;");
    CHECK(limit_of(CU_LIMIT_STACK_SIZE) >= 28000 && limit_of(CU_LIMIT_STACK_SIZE) < 28100);
}

PROCESS_TEST(every_resident_thread_s_stack_is_set_aside, "HEDDLE_VGPU_FULL_SIZE=true") {
    size_t before;
    size_t after;
    use_device(0);
    CHECK_OK(cuMemGetInfo_v2(&before, NULL));
    CHECK_OK(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 1024 + 8192));
    CHECK_OK(cuMemGetInfo_v2(&after, NULL));
    CHECK_EQ(before - after, 8192LL * 132 * 2048);
    CHECK_EQ(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 512 * 1024), CUDA_ERROR_OUT_OF_MEMORY);
}

// Returns how many of the threads of 200 teams found no room for a block that each holds briefly.
static uint64_t failed_allocations(size_t size) {
    return RUN_KERNEL(.declarations = HEAP_FUNCTIONS,
                      .body = "call (%x1), malloc, (%given); setp.eq.u64 %p1, %x1, 0;"
                              "@%p1 red.add.u32 [%out], 1; call free, (%x1);",
                      .teams = 200, .threads = 128, .argument = size)[0];
}

// The device holds 8,192 threads, and its heap 8 MiB.
TEST(the_heap_must_last_for_all_the_teams_that_hardware_runs_at_once) {
    CHECK_EQ(failed_allocations(1024), 0);
    CHECK(failed_allocations(1024 + 32) > 0);
}

PROCESS_TEST(the_heap_is_fixed_once_a_kernel_that_uses_it_has_run, "HEDDLE_VGPU_SEED=0") {
    struct kernel kernel = {.declarations = HEAP_FUNCTIONS, .body = "call (%x1), malloc, (8);"};
    use_device(0);
    CUfunction function = compile_kernel(&kernel);
    CHECK_OK(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 1 << 24));
    CHECK_OK(launch_kernel(function, &kernel, 0, NULL));
    CHECK_EQ(cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, 1 << 25), CUDA_ERROR_INVALID_VALUE);
    CHECK_OK(cuCtxSynchronize());
}

TEST(the_host_cannot_copy_a_block_from_malloc) {
    CUdeviceptr block = RUN_KERNEL(.declarations = HEAP_FUNCTIONS,
                                   .body = "call (%x1), malloc, (8); st.b64 [%out], %x1;")[0];
    char printed[400];
    start_capture();
    CUresult status = cuMemcpyDtoH_v2(&(uint64_t){0}, block, 8);
    end_capture(printed, sizeof printed);
    CHECK_EQ(status, CUDA_ERROR_INVALID_VALUE);
    CHECK_CONTAINS(printed, "is from malloc in a kernel");
}

// The arguments are the 32-bit numbers from 1 on.
static const char *print(const char *format) {
    struct {
        int32_t arguments[40];
        char format[200];
    } *call;
    use_device(0);
    CHECK_OK(cuMemAllocHost_v2((void **)&call, sizeof *call));
    for (int i = 0; i < 40; i++) call->arguments[i] = i + 1;
    snprintf(call->format, sizeof call->format, "%s", format);
    return TRY_KERNEL(.declarations = PRINTF,
                      .body = "add.u64 %x1, %given, 160; call (%r1), vprintf, (%x1, %given);",
                      .argument = (uintptr_t)call)
        ->printed;
}

#define EIGHT " %d %d %d %d %d %d %d %d"

TEST(printf_knows_few_lengths_and_takes_32_arguments) {
    const char *printed = print("%zu %hhd %d.");
    CHECK_CONTAINS(printed, "%zu %hhd 1.");
    CHECK_CONTAINS(printed, "copies a conversion with 'z'");
    printed = print(EIGHT EIGHT EIGHT EIGHT " %d.");
    CHECK_CONTAINS(printed, " 31 32 %d.");
    CHECK_CONTAINS(printed, "takes only 32 arguments");
}

PROCESS_TEST(a_full_printf_buffer_loses_its_oldest_lines, "HEDDLE_VGPU_SEED=0") {
    use_device(0);
    CHECK_EQ(limit_of(CU_LIMIT_PRINTF_FIFO_SIZE), 1 << 20);
    CHECK_OK(cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, 1024));
    const struct run *run = TRY_KERNEL(
            .declarations = PRINTF ".global .b8 format[] = {32, 37, 100, 0};",
            .body =
                "mov.b32 %r1, 0; next: add.u32 %r1, %r1, 1; st.b32 [%out], %r1;"
                "call (%r2), vprintf, (format, %out); setp.lt.u32 %p1, %r1, 100; @%p1 bra next;");
    CHECK_CONTAINS(run->printed, "the first 96 calls of printf in a kernel were overwritten");
    CHECK_TEXT(strchr(run->printed, '\n'), "\n 97 98 99 100");
}
