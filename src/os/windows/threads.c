#include "os/threads.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/atomic.h"
#include "base/message.h"
#include "os/affinity.h"
#include "os/clock.h"
#include "os/futex.h"
#include "os/lifetime.h"
#include "os/windows/system.h"

enum { USUAL_STACK = 8 << 20, STACK_MARGIN = 64 << 10, GROUP_SIZE = 64 };

// What an os_thread points to. The thread and the holder of its handle each let go of it once.
struct started {
    void *(*main)(void *);
    void *argument;
    struct cpu_mask *cpus;
    HANDLE handle;
    _Atomic uint32_t returned;
    _Atomic unsigned holders;
};

static void let_go(struct started *thread) {
    if (sub_seq_cst(&thread->holders, 1) != 1) return;
    CloseHandle(thread->handle);
    free(thread->cpus);
    free(thread);
}

static DWORD WINAPI run(void *started) {
    struct started *thread = started;
    affinity_inherit(thread->cpus);
    thread->main(thread->argument);
    store_release(&thread->returned, true);
    futex_wake(&thread->returned);
    let_go(thread);
    return 0;
}

// The program's header says what its threads get, as the stack limit does on Linux.
size_t os_default_stack_size(void) {
    const IMAGE_DOS_HEADER *program = (const void *)GetModuleHandleW(NULL);
    const IMAGE_NT_HEADERS *headers = (const void *)((const char *)program + program->e_lfanew);
    return max_u64(headers->OptionalHeader.SizeOfStackReserve, USUAL_STACK);
}

static HANDLE create(struct started *thread, size_t stack_size) {
    return CreateThread(NULL, min_u64(stack_size, SIZE_MAX / 4) + STACK_MARGIN, run, thread,
                        STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
}

static int start(os_thread *handle, size_t stack_size, void *(*main)(void *), void *argument) {
    struct started *thread = malloc(sizeof *thread);
    if (!thread) return ENOMEM;
    *thread = (struct started){main, argument, affinity_of_thread(), .holders = 2};
    thread->handle = create(thread, stack_size);
    if (!thread->handle && stack_size > USUAL_STACK) {
        thread->handle = create(thread, USUAL_STACK);
        if (thread->handle)
            WARN_ONCE("the system refused a stack of %zu KiB for a thread; using %d KiB",
                      stack_size >> 10, USUAL_STACK >> 10);
    }
    if (!thread->handle) {
        free(thread->cpus);
        free(thread);
        return EAGAIN;
    }
    *handle = (os_thread)thread;
    return 0;
}

bool os_thread_can_start(void) { return !holds_loader_lock(); }

int os_thread_start(os_thread *handle, size_t stack_size, void *(*main)(void *), void *argument) {
    return os_thread_can_start() ? start(handle, stack_size, main, argument) : EDEADLK;
}

// A thread needs the loader's lock in order to end. So a caller that has the lock waits only until
// the thread's function has returned.
void os_thread_join(os_thread handle) {
    struct started *thread = (struct started *)handle;
    if (!holds_loader_lock()) WaitForSingleObject(thread->handle, INFINITE);
    while (!load_acquire(&thread->returned) && !os_other_threads_are_gone() &&
           WaitForSingleObject(thread->handle, 0) == WAIT_TIMEOUT)
        futex_wait(&thread->returned, false, 10 * MILLISECOND);
    let_go(thread);
}

void os_thread_detach(os_thread handle) { let_go((struct started *)handle); }

// Nobody waits for a service to begin, so it may be started inside the loader too.
bool os_service_start(void *(*main)(void *), void *argument) {
    os_thread handle;
    if (start(&handle, 0, main, argument)) return false;
    os_thread_detach(handle);
    return true;
}

// The headers of mingw-w64 10 lack these.
WINBASEAPI HRESULT WINAPI SetThreadDescription(HANDLE thread, const wchar_t *name);
WINBASEAPI HRESULT WINAPI GetThreadDescription(HANDLE thread, wchar_t **name);

void os_thread_set_name(const char *name) {
    wchar_t *wide = to_wide(name);
    SetThreadDescription(GetCurrentThread(), wide);
    free(wide);
}

void os_thread_get_name(char *name, size_t size) {
    wchar_t *wide = NULL;
    GetThreadDescription(GetCurrentThread(), &wide);
    snprintf(name, size, "%ls", wide ? wide : L"");
    LocalFree(wide);
}

int os_thread_id(void) { return (int)GetCurrentThreadId(); }
uintptr_t os_thread_token(void) { return GetCurrentThreadId(); }

void os_yield(void) { SwitchToThread(); }

int os_current_cpu(void) {
    PROCESSOR_NUMBER here;
    GetCurrentProcessorNumberEx(&here);
    return here.Group * GROUP_SIZE + here.Number;
}

int os_current_node(void) {
    PROCESSOR_NUMBER here;
    USHORT node;
    GetCurrentProcessorNumberEx(&here);
    return GetNumaProcessorNodeEx(&here, &node) ? node : -1;
}
