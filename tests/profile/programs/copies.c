// usage: copies again|kept|changing
// Ten kernels over one array.
#include <stdio.h>
#include <string.h>

enum { COUNT = 2048, STEPS = 10 };
static float field[COUNT];

static void step(void) {
#pragma omp target teams distribute parallel for map(tofrom : field) // @kernel
    for (int i = 0; i < COUNT; i++) field[i] += 1;
}

int main(int argc, char **argv) {
    const char *mode = argc > 1 ? argv[1] : "";
#pragma omp target data map(tofrom : field) if (strcmp(mode, "kept") == 0)
    for (int i = 0; i < STEPS; i++) {
        if (strcmp(mode, "changing") == 0)
            for (int j = 0; j < COUNT; j++) field[j] = (float)(3 * i);
        step();
    }
    printf("%g\n", field[0]);
    return 0;
}
