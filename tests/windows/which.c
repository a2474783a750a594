// usage: which [STATUS [ARGUMENT...]]
// Prints the name of a worker of its runtime, and its arguments. It ends with STATUS.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

WINBASEAPI HRESULT WINAPI GetThreadDescription(HANDLE thread, wchar_t **name);

static wchar_t *name;

// A swap must come before a constructor gives a lock the form that its own runtime has.
static omp_lock_t lock;
__attribute__((constructor)) static void make_lock(void) { omp_init_lock(&lock); }

int main(int argc, char **argv) {
#pragma omp parallel num_threads(2)
    {
        omp_set_lock(&lock);
        if (omp_get_thread_num() == 1) GetThreadDescription(GetCurrentThread(), &name);
        omp_unset_lock(&lock);
    }
    printf("worker '%ls', place %d", name ? name : L"", omp_get_place_num());
    for (int i = 2; i < argc; i++) printf(" [%s]", argv[i]);
    puts("");
    return argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
}
