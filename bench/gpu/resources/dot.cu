#include "../block_sum.cuh"

__global__ void dot(int n, const double *x, const double *y, double *total) {
    double sum = 0;
    for (int i = blockIdx.x * TEAM + threadIdx.x; i < n; i += gridDim.x * TEAM) sum += x[i] * y[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(total, sum);
}
