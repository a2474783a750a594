// y = a * x + y on a GPU, or on the host where there is none.
//
//     heddle cc --gpu -O2 saxpy.c -o saxpy && heddle run --virtual-gpu -- ./saxpy
#include <omp.h>
#include <stdio.h>

enum { N = 10000 };

int main(void) {
    static float x[N], y[N];
    for (int i = 0; i < N; i++) x[i] = (float)i, y[i] = 1;

    int on_host = 1;
#pragma omp target teams distribute parallel for map(to : x) map(tofrom : y, on_host)
    for (int i = 0; i < N; i++) {
        y[i] += 2 * x[i];
        if (i == 0) on_host = omp_is_initial_device();
    }
    printf("y[%d] = %.0f, computed on the %s\n", N - 1, y[N - 1], on_host ? "host" : "device");
}
