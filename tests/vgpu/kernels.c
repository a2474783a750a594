#include "kernels.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int captured, real_output, real_error;

void start_capture(void) {
    fflush(stdout);
    captured = memfd_create("captured", 0);
    real_output = dup(STDOUT_FILENO);
    real_error = dup(STDERR_FILENO);
    dup2(captured, STDOUT_FILENO);
    dup2(captured, STDERR_FILENO);
}

void end_capture(char *text, size_t capacity) {
    dup2(real_output, STDOUT_FILENO);
    dup2(real_error, STDERR_FILENO);
    ssize_t length = pread(captured, text, capacity - 1, 0);
    CHECK(length >= 0);
    text[length] = '\0';
    close(captured);
    close(real_output);
    close(real_error);
}

CUcontext use_device(CUdevice device) {
    static CUcontext contexts[2];
    CHECK_OK(cuInit(0));
    if (contexts[device]) CHECK_OK(cuDevicePrimaryCtxRelease_v2(device));
    CHECK_OK(cuDevicePrimaryCtxRetain(&contexts[device], device));
    CHECK_OK(cuCtxSetCurrent(contexts[device]));
    return contexts[device];
}

char *read_text(const char *path) {
    char *text = NULL;
    FILE *file = fopen(path, "r");
    CHECK(file && getdelim(&text, &(size_t){0}, '\0', file) > 0);
    fclose(file);
    return text;
}

static void assemble(char *ptxas, const char *text) {
    char path[64];
    int file = memfd_create("module", 0);
    CHECK_EQ(write(file, text, strlen(text)), strlen(text));
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    char *target = strstr(text, "sm_100") ? "-arch=sm_100" : "-arch=sm_90";
    char *words[] = {ptxas, target, "-O0", "-w", "-o", "/dev/null", path, NULL};
    pid_t child;
    int status;
    CHECK_EQ(posix_spawn(&child, ptxas, NULL, NULL, words, environ), 0);
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(status, 0);
    close(file);
}

char refusal[600];

CUresult try_module(const char *text) {
    CUmodule module;
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    refusal[0] = '\0';
    CUresult status =
        cuModuleLoadDataEx(&module, text, 2, options, (void *[]){refusal, (void *)sizeof refusal});
    if (!status) CHECK_OK(cuModuleUnload(module));
    return status;
}

CUmodule load_module(const char *text) {
    char *ptxas = getenv("VGPU_TEST_PTXAS");
    if (ptxas) assemble(ptxas, text);
    CUmodule module;
    CHECK_OK(cuModuleLoadData(&module, text));
    return module;
}

CUfunction compile_kernel(const struct kernel *kernel) {
    char *text;
    CHECK(asprintf(&text,
                   "%s%s\n.entry k(.param .u64 out, .param .u64 given) {"
                   ".reg .pred %%p<8>; .reg .b16 %%h<8>; .reg .b32 %%r<16>, %%t, %%team;"
                   ".reg .b64 %%x<16>, %%out, %%mine, %%given;"
                   "ld.param.u64 %%out, [out]; ld.param.u64 %%given, [given];"
                   "mov.u32 %%t, %%tid.x; mov.u32 %%team, %%ctaid.x;"
                   "mov.u32 %%r0, %%ntid.x; mad.lo.u32 %%r0, %%r0, %%team, %%t;"
                   "mad.wide.u32 %%mine, %%r0, 8, %%out;\n%s\nret; }",
                   kernel->header ? kernel->header : PTX_HEADER,
                   kernel->declarations ? kernel->declarations : "", kernel->body) > 0);
    CUfunction function;
    CHECK_OK(cuModuleGetFunction(&function, load_module(text), "k"));
    free(text);
    return function;
}

CUresult launch_kernel(CUfunction function, const struct kernel *kernel, CUdeviceptr out,
                       CUstream stream) {
    uint64_t argument = kernel->argument;
    return cuLaunchKernel(function, max_u64(kernel->teams, 1), 1, 1, max_u64(kernel->threads, 1), 1,
                          1, kernel->dynamic_shared, stream, (void *[]){&out, &argument}, NULL);
}

const struct run *try_kernel(struct kernel kernel) {
    static struct run run;
    use_device(0);
    CUfunction function = compile_kernel(&kernel);
    CUdeviceptr out;
    CHECK_OK(cuMemAlloc_v2(&out, sizeof run.out));
    CHECK_OK(cuMemsetD8_v2(out, 0, sizeof run.out));
    start_capture();
    run.status = launch_kernel(function, &kernel, out, NULL);
    if (!run.status) run.status = cuMemcpyDtoH_v2(run.out, out, sizeof run.out);
    end_capture(run.printed, sizeof run.printed);
    use_device(0);
    CHECK_OK(cuMemFree_v2(out));
    return &run;
}

const uint64_t *run_kernel(struct kernel kernel) {
    const struct run *run = try_kernel(kernel);
    CHECK_TEXT(run->printed, "");
    CHECK_OK(run->status);
    return run->out;
}
