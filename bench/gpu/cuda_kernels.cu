// The kernels in CUDA C. cuda_launch.c chooses their grids.
#include "block_sum.cuh"

#define KERNEL(name) extern "C" __global__ void name(double *a, double *b, double *c, int n)

static __device__ int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void empty() {}

KERNEL(copy) {
    if (int i = global_thread(); i < n) c[i] = a[i];
}

KERNEL(scale) {
    if (int i = global_thread(); i < n) c[i] = SCALAR * a[i];
}

KERNEL(add) {
    if (int i = global_thread(); i < n) c[i] = a[i] + b[i];
}

KERNEL(triad) {
    if (int i = global_thread(); i < n) c[i] = a[i] + SCALAR * b[i];
}

KERNEL(dot) {
    double sum = 0;
    for (int i = global_thread(); i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(c, sum);
}

KERNEL(generic) {
    __shared__ double factor;
    int start = blockIdx.x * ROW;
    double sum = 0;
    for (int i = threadIdx.x; i < ROW; i += TEAM) sum += a[start + i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) factor = sum / ROW;
    __syncthreads();
    for (int i = threadIdx.x; i < ROW; i += TEAM) c[start + i] = factor * a[start + i];
}

KERNEL(matrix_product) {
    __shared__ double left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x % TILE, y = threadIdx.x / TILE, tiles = n / TILE;
    int row = blockIdx.x / tiles * TILE + y, column = blockIdx.x % tiles * TILE + x;
    double sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

KERNEL(stencil) {
    int x = global_thread(), i = (blockIdx.y + 1) * n + x;
    if (x > 0 && x < n - 1) c[i] = (a[i - n] + a[i - 1] + a[i + 1] + a[i + n]) / 4;
}

KERNEL(histogram) {
    __shared__ unsigned counts[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += TEAM) counts[bin] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < SAMPLES_PER_TEAM; i += TEAM)
        atomicAdd(&counts[(int)a[blockIdx.x * SAMPLES_PER_TEAM + i]], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < BINS; bin += TEAM) atomicAdd(&c[bin], (double)counts[bin]);
}
