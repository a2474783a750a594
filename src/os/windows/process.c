#include "os/process.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/atomic.h"
#include "os/threads.h"
#include "os/windows/system.h"

int os_process_id(void) { return (int)GetCurrentProcessId(); }

const char *os_program_name(void) {
    static _Atomic(const char *) known;
    wchar_t *path = load_acquire(&known) ? NULL : module_file(NULL);
    if (path) store_release(&known, from_wide(wcsrchr(path, L'\\') + 1));
    free(path);
    return load_acquire(&known);
}

void os_host_name(char name[OS_HOST_NAME_SIZE]) {
    if (!GetComputerNameExA(ComputerNameDnsHostname, name, &(DWORD){OS_HOST_NAME_SIZE}))
        *name = '\0';
}

// Windows has no program that gains rights and keeps the environment of whoever started it.
bool os_is_privileged(void) { return false; }

// What the system says of this process's threads, within its list of all processes.
struct census {
    void *list; // To be released with free().
    const SYSTEM_THREADS *threads;
    unsigned count;
};

static struct census take_census(void) {
    const NTSTATUS too_small = (NTSTATUS)0xc0000004;
    struct census census = {0};
    NTSTATUS status = too_small;
    for (ULONG size = 1 << 16; status == too_small; size *= 2) {
        census.list = reallocate(census.list, size, 1, "the list of threads");
        status = NtQuerySystemInformation(SystemProcessInformation, census.list, size, NULL);
    }
    for (const char *at = NT_SUCCESS(status) ? census.list : NULL; at;) {
        const SYSTEM_PROCESS_INFORMATION *process = (const void *)at;
        if ((uintptr_t)process->UniqueProcessId == GetCurrentProcessId())
            return (struct census){census.list, (const void *)(process + 1),
                                   process->NumberOfThreads};
        at = process->NextEntryOffset ? at + process->NextEntryOffset : NULL;
    }
    return census;
}

unsigned os_process_thread_count(void) {
    struct census census = take_census();
    free(census.list);
    return census.count;
}

static int id_of(const SYSTEM_THREADS *thread) {
    return (int)(uintptr_t)thread->ClientId.UniqueThread;
}

bool os_thread_is_runnable(int id) {
    enum { DEFERRED_READY = 7 };
    struct census census = take_census();
    unsigned state = StateWait;
    for (unsigned i = 0; i < census.count; i++)
        if (id_of(&census.threads[i]) == id) state = census.threads[i].State;
    free(census.list);
    return (state >= StateReady && state <= StateStandby) || state == DEFERRED_READY;
}

// The list has a process's threads in the order of their creation.
bool os_thread_is_first(void) {
    static _Atomic int first;
    if (!load_relaxed(&first)) {
        struct census census = take_census();
        store_relaxed(&first, census.count ? id_of(census.threads) : os_thread_id());
        free(census.list);
    }
    return load_relaxed(&first) == os_thread_id();
}
