// Runs a region, then prints its size and the OpenMP runtimes that the process has loaded.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <link.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// As threadpoolctl tells a runtime: by the name of the real file.
static int print_if_runtime(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    char *path = realpath(object->dlpi_name, NULL);
    const char *name = path ? basename(path) : "";
    if (strstr(name, "libomp") == name || strstr(name, "libgomp") == name ||
        strstr(name, "libiomp") == name)
        printf(" %s", name);
    free(path);
    return 0;
}

void report(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) printf("%d threads on", omp_get_num_threads());
    dl_iterate_phdr(print_if_runtime, NULL);
    putchar('\n');
}

int main(void) { report(); }
