// Runs small kernels, written in PTX, through the driver interface.
#pragma once

#include <stdint.h>

#include "base/compiler.h"
#include "check.h"
#include "vgpu/driver/api.h"

#define CHECK_OK(call) CHECK_EQ(call, CUDA_SUCCESS)

#define PTX_HEADER ".version 8.3\n.target sm_90\n.address_size 64\n"
#define HEAP_FUNCTIONS                                                                             \
    ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);"
#define POISON64 0xfffbadadfffbadadU

enum { OUT_WORDS = 2048 };

// The body of a kernel `k` may use the registers %p<8>, %h<8>, %r<16> and %x<16>, and these:
//   %out   the generic address of OUT_WORDS zeroed words of 64 bits, and %mine that of its own word
//   %t, %team   the numbers of the thread and of its team
//   %given      the argument
struct kernel {
    const char *declarations, *body;
    unsigned teams, threads, dynamic_shared; // 0 teams or threads means 1.
    uint64_t argument;
    const char *header; // PTX_HEADER if it is NULL.
};

struct run {
    CUresult status;
    uint64_t out[OUT_WORDS];
    char printed[4096]; // Standard output and standard error.
};

// Makes the device's context current. A context that has failed is started again.
CUcontext use_device(CUdevice device);

// The whole file, for the caller to free.
char *read_text(const char *path);

// Loads and unloads the text. `refusal` then holds the reason, if it was refused.
CUresult try_module(const char *text);
extern char refusal[600];

// If VGPU_TEST_PTXAS names NVIDIA's assembler, it must accept the text too.
CUmodule load_module(const char *text);

CUfunction compile_kernel(const struct kernel *kernel);
CUresult launch_kernel(CUfunction function, const struct kernel *kernel, CUdeviceptr out,
                       CUstream stream);

// The result lasts until the next run. Each run has another schedule.
const struct run *try_kernel(struct kernel kernel);
#define TRY_KERNEL(...) try_kernel((struct kernel){__VA_ARGS__})

// Returns the words of %out, and fails the test unless the kernel succeeds.
const uint64_t *run_kernel(struct kernel kernel);
#define RUN_KERNEL(...) run_kernel((struct kernel){__VA_ARGS__})

// What the process prints between these two goes into `text`.
void start_capture(void);
void end_capture(char *text, size_t capacity);
