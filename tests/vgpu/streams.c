// The order and the timing of work in streams.
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/atomic.h"
#include "kernels.h"

static CUstream new_stream(unsigned flags) {
    CUstream stream;
    CHECK_OK(cuStreamCreate(&stream, flags));
    return stream;
}

static _Atomic uint32_t *pinned_word(uint32_t value) {
    _Atomic uint32_t *word;
    CHECK_OK(cuMemAllocHost_v2((void **)&word, sizeof *word));
    store_relaxed(word, value);
    return word;
}

static void launch(const char *body, const void *word, CUstream stream) {
    struct kernel kernel = {.body = body, .argument = (uintptr_t)word};
    CHECK_OK(launch_kernel(compile_kernel(&kernel), &kernel, 0, stream));
}

// Holds the stream up until the host writes to the word that this returns.
static _Atomic uint32_t *hold(CUstream stream) {
    _Atomic uint32_t *gate = pinned_word(0);
    launch("spin: ld.acquire.sys.b32 %r1, [%given]; setp.eq.u32 %p1, %r1, 0; @%p1 bra spin;", gate,
           stream);
    return gate;
}

static const char increment[] = "red.add.u32 [%given], 1;";
static const char twice[] = "ld.b32 %r1, [%given]; red.add.u32 [%given], %r1;";

TEST(a_stream_runs_in_order_and_holds_no_other_up) {
    use_device(0);
    CUstream held = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream other = new_stream(CU_STREAM_NON_BLOCKING);
    _Atomic uint32_t *gate = hold(held);
    _Atomic uint32_t *word = pinned_word(1);
    launch(twice, word, held);
    launch(increment, word, other);
    CHECK_EQ(cuStreamQuery(held), CUDA_ERROR_NOT_READY);
    CHECK_OK(cuStreamSynchronize(other));
    CHECK_EQ(load_acquire(word), 2);
    store_release(gate, 1);
    CHECK_OK(cuStreamSynchronize(held));
    CHECK_EQ(load_acquire(word), 4);
}

TEST(work_that_nobody_waits_for_still_runs) {
    use_device(0);
    _Atomic uint32_t *word = pinned_word(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    launch(increment, word, stream);
    CHECK_OK(cuStreamDestroy_v2(stream));
    while (!load_acquire(word)) usleep(1000);
    CHECK_EQ(cuStreamQuery(stream), CUDA_ERROR_INVALID_HANDLE);
}

// A busy machine may hold the test up for longer than the stream's delay, but not every time.
TEST(a_missing_synchronization_shows) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    bool was_stale = false;
    for (int attempt = 0; attempt < 1000 && !was_stale; attempt++) {
        _Atomic uint32_t *word = pinned_word(0);
        launch(increment, word, stream);
        usleep(1000);
        was_stale = !load_acquire(word);
        CHECK_OK(cuStreamSynchronize(stream));
    }
    CHECK(was_stale);
}

TEST(an_event_orders_streams_as_of_its_latest_record) {
    use_device(0);
    CUstream first = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream second = new_stream(CU_STREAM_NON_BLOCKING);
    CUevent start;
    CUevent done;
    float milliseconds;
    CHECK_OK(cuEventCreate(&start, CU_EVENT_DEFAULT));
    CHECK_OK(cuEventCreate(&done, CU_EVENT_DEFAULT));
    CHECK_OK(cuEventQuery(done));
    CHECK_OK(cuEventRecord(start, first));
    _Atomic uint32_t *gate = hold(first);
    _Atomic uint32_t *word = pinned_word(1);
    launch(increment, word, first);
    CHECK_OK(cuEventRecord(done, first));
    CHECK_OK(cuStreamWaitEvent(second, done, 0));
    launch(twice, word, second);
    CHECK_EQ(cuEventQuery(done), CUDA_ERROR_NOT_READY);
    CHECK_EQ(cuEventElapsedTime(&milliseconds, start, done), CUDA_ERROR_NOT_READY);
    store_release(gate, 1);
    CHECK_OK(cuStreamSynchronize(second));
    CHECK_EQ(load_acquire(word), 4);
    CHECK_OK(cuEventElapsedTime(&milliseconds, start, done));
    CHECK(milliseconds > 0);
    CHECK_OK(cuEventRecord(done, first));
    CHECK_OK(cuEventDestroy_v2(done));
    CHECK_EQ(cuEventSynchronize(done), CUDA_ERROR_INVALID_HANDLE);
}

TEST(the_default_stream_and_blocking_streams_wait_for_each_other) {
    use_device(0);
    CUstream blocking = new_stream(0);
    _Atomic uint32_t *word = pinned_word(1);
    launch(increment, word, blocking);
    launch(twice, word, NULL);
    launch(increment, word, blocking);
    CHECK_OK(cuStreamSynchronize(NULL));
    CHECK_EQ(load_acquire(word), 5);
}

TEST(a_pageable_source_is_read_at_the_call_and_a_pinned_one_later) {
    use_device(0);
    CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
    _Atomic uint32_t *gate = hold(stream);
    _Atomic uint32_t *pinned = pinned_word(1);
    uint32_t pageable = 1;
    uint32_t arrived[2];
    CUdeviceptr buffer;
    CHECK_OK(cuMemAlloc_v2(&buffer, sizeof arrived));
    CHECK_OK(cuMemcpyHtoDAsync_v2(buffer, &pageable, 4, stream));
    CHECK_OK(cuMemcpyHtoDAsync_v2(buffer + 4, pinned, 4, stream));
    pageable = 2;
    store_relaxed(pinned, pageable);
    store_release(gate, 1);
    CHECK_OK(cuMemcpyDtoHAsync_v2(arrived, buffer, sizeof arrived, stream));
    CHECK(arrived[0] == 1 && arrived[1] == 2);
}

TEST(freeing_memory_under_a_queued_transfer_is_reported) {
    char printed[200];
    CUdeviceptr buffer;
    use_device(0);
    CHECK_OK(cuMemAlloc_v2(&buffer, 4));
    _Atomic uint32_t *gate = hold(NULL);
    CHECK_OK(cuMemsetD8Async(buffer, 0, 4, NULL));
    CHECK_OK(cuMemFree_v2(buffer));
    start_capture();
    store_release(gate, 1);
    CUresult status = cuCtxSynchronize();
    end_capture(printed, sizeof printed);
    CHECK_EQ(status, CUDA_ERROR_ILLEGAL_ADDRESS);
    CHECK_CONTAINS(printed, "freed while a transfer");
}

struct called {
    CUresult status, from_inside;
    _Atomic bool is_done;
};

static void note_callback(UNUSED CUstream stream, CUresult status, void *data) {
    struct called *called = data;
    called->status = status;
    called->from_inside = cuStreamQuery(NULL);
    store_release(&called->is_done, true);
}

static void count_call(void *count) { ++*(int *)count; }

TEST(after_a_fault_callbacks_run_but_host_functions_and_calls_do_not) {
    char printed[200];
    struct called called = {0};
    int calls = 0;
    use_device(0);
    CHECK_OK(cuLaunchHostFunc(NULL, count_call, &calls));
    _Atomic uint32_t *gate = hold(NULL);
    launch("trap;", NULL, NULL);
    CHECK_OK(cuLaunchHostFunc(NULL, count_call, &calls));
    CHECK_OK(cuStreamAddCallback(NULL, note_callback, &called, 0));
    start_capture();
    store_release(gate, 1);
    while (!load_acquire(&called.is_done)) sched_yield();
    end_capture(printed, sizeof printed);
    CHECK_EQ(calls, 1);
    CHECK_EQ(called.status, CUDA_ERROR_LAUNCH_FAILED);
    CHECK_EQ(called.from_inside, CUDA_ERROR_NOT_PERMITTED);
    CHECK_EQ(cuMemAlloc_v2(&(CUdeviceptr){0}, 8), CUDA_ERROR_LAUNCH_FAILED);
}

TEST(a_fault_ends_the_kernels_on_other_streams) {
    char printed[200];
    use_device(0);
    CUstream held = new_stream(CU_STREAM_NON_BLOCKING);
    _Atomic uint32_t *started = pinned_word(0);
    launch("st.release.sys.b32 [%given], 1; forever: nanosleep.u32 1; bra forever;", started, held);
    while (!load_acquire(started)) usleep(1000);
    start_capture();
    launch("trap;", NULL, new_stream(CU_STREAM_NON_BLOCKING));
    CUresult status = cuStreamSynchronize(held);
    end_capture(printed, sizeof printed);
    CHECK_EQ(status, CUDA_ERROR_LAUNCH_FAILED);
}

enum { HOST_THREADS = 6, ROUNDS = 30, THREADS = 64 };

struct shared_by_hosts {
    CUcontext context;
    CUdeviceptr total;
};

static void *work_on_own_stream(void *argument) {
    const struct shared_by_hosts *shared = argument;
    CHECK_EQ(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT);
    CHECK_OK(cuCtxSetCurrent(shared->context));
    struct kernel kernel = {.declarations = HEAP_FUNCTIONS,
                            .body = "call (%x1), malloc, (8); st.b32 [%x1], 0; call free, (%x1);"
                                    "red.add.u32 [%given], 1; st.b64 [%mine], 7;",
                            .threads = THREADS,
                            .argument = shared->total};
    CUfunction function = compile_kernel(&kernel);
    for (int round = 0; round < ROUNDS; round++) {
        CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
        uint64_t words[THREADS];
        CUdeviceptr out;
        CHECK_OK(cuMemAlloc_v2(&out, sizeof words));
        CHECK_OK(launch_kernel(function, &kernel, out, stream));
        CHECK_OK(cuMemcpyDtoHAsync_v2(words, out, sizeof words, stream));
        for (int t = 0; t < THREADS; t++) CHECK_EQ(words[t], 7);
        CHECK_OK(cuMemFree_v2(out));
        CHECK_OK(cuStreamDestroy_v2(stream));
    }
    return NULL;
}

TEST(many_host_threads_use_one_device_at_once) {
    struct shared_by_hosts shared = {use_device(0), 0};
    uint32_t total = 0;
    CHECK_OK(cuMemAlloc_v2(&shared.total, sizeof total));
    CHECK_OK(cuMemcpyHtoD_v2(shared.total, &total, sizeof total));
    pthread_t threads[HOST_THREADS];
    for (int i = 0; i < HOST_THREADS; i++)
        pthread_create(&threads[i], NULL, work_on_own_stream, &shared);
    for (int i = 0; i < HOST_THREADS; i++) pthread_join(threads[i], NULL);
    CHECK_OK(cuMemcpyDtoH_v2(&total, shared.total, sizeof total));
    CHECK_EQ(total, HOST_THREADS * ROUNDS * THREADS);
}

TEST(a_forked_child_has_no_driver) {
    use_device(0);
    pid_t child = fork();
    if (!child) _exit(cuCtxSynchronize());
    int status;
    CHECK_EQ(waitpid(child, &status, 0), child);
    CHECK_EQ(WEXITSTATUS(status), CUDA_ERROR_NOT_INITIALIZED);
}
