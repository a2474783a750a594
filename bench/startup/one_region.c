// The least OpenMP program. The driver gives it two CPUs and counts its system calls, which include
// those that find the default size of a team.
static _Atomic int threads;

int main(void) {
#pragma omp parallel
    threads++;
    return threads > 0 ? 0 : 1;
}
