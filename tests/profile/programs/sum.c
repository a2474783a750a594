// Prints a sum whose last digits depend on the order in which eight threads' parts are added.
#include <omp.h>
#include <stdio.h>

int main(void) {
    for (int round = 1; round <= 20; round++) {
        double sum = 0;
#pragma omp parallel num_threads(8) reduction(+ : sum)
        sum += (omp_get_thread_num() % 2 ? 1e9 : -1e9) / (round + omp_get_thread_num() * 0.37);
        printf("%a\n", sum);
    }
}
