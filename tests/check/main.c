#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "cases.h"

static atomic_int steps;

void work(void) { omp_get_wtime(); }
void take_step(void) { steps++; }

void await_step(int step) {
    while (steps < step) usleep(1000);
}

int main(int argc, char **argv) {
    void (*body)(bool) = argc == 3 ? (void (*)(bool))dlsym(RTLD_DEFAULT, argv[1]) : NULL;
    if (!body) return 2;
    body(strcmp(argv[2], "wrong") == 0);
    puts("finished");
    return 0;
}
