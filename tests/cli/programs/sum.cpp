#include <cstdio>
#include <omp.h>

int main() {
    int *total = new int();
#pragma omp parallel num_threads(3) reduction(+ : total[0 : 1])
    total[0] += omp_get_thread_num();
    std::printf("%d\n", *total);
    delete total;
}
