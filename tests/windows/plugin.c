// A DLL that uses OpenMP at each moment when the loader calls it, and so holds its lock.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

// Returns the size of the team, or 0 if its result is wrong.
__declspec(dllexport) int plugin_work(int threads) {
    int sum = 0, tasks = 0, size = 0;
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(dynamic) reduction(+ : sum)
        for (int i = 1; i <= 40; i++) sum += i;
#pragma omp task shared(tasks)
#pragma omp critical
        tasks++;
#pragma omp single
        size = omp_get_num_threads();
    }
    return sum == 820 && tasks == size ? size : 0;
}

// PLUGIN_ACTS lists the moments at which it runs a region, and "pause" if it then ends the workers.
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *is_for_process) {
    static const char *const moments[] = {[DLL_PROCESS_ATTACH] = "load",
                                          [DLL_THREAD_ATTACH] = "thread-begin",
                                          [DLL_THREAD_DETACH] = "thread-end",
                                          [DLL_PROCESS_DETACH] = "leave"};
    const char *acts = getenv("PLUGIN_ACTS");
    const char *moment = reason == DLL_PROCESS_DETACH && is_for_process ? "exit" : moments[reason];
    if (!self || !acts || !strstr(acts, moment)) return TRUE;
    printf("%s:%d ", moment, plugin_work(3));
    fflush(stdout);
    if (strstr(acts, "pause")) omp_pause_resource_all(omp_pause_hard);
    return TRUE;
}
