// The least OpenMP program: the driver counts its system calls.
static _Atomic int threads;

int main(void) {
#pragma omp parallel num_threads(2)
    threads++;
    return threads == 2 ? 0 : 1;
}
