// Kernels for nvcc to compile; nvcc.c runs them.

// Each team sums its part through shuffles and shared memory.
extern "C" __global__ void sum(const float4 *__restrict__ values, int count, double *total) {
    extern __shared__ float partial[];
    float own = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float4 four = values[i];
        own += four.x + four.y + four.z + sqrtf(four.w * four.w);
    }
    for (int distance = warpSize / 2; distance; distance /= 2)
        own += __shfl_down_sync(~0U, own, distance);
    if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = own;
    __syncthreads();
    if (threadIdx.x < blockDim.x / warpSize) atomicAdd(total, partial[threadIdx.x]);
}

struct shape {
    __device__ virtual int corners() const { return 0; }
    __device__ virtual ~shape() {}
};

struct triangle : shape {
    __device__ int corners() const override { return 3; }
};

__constant__ int weights[] = {1, 10};

extern "C" __global__ void count_corners(int *total) {
    __shared__ int in_team;
    if (threadIdx.x == 0) in_team = 0;
    int odd_threads = __syncthreads_count(threadIdx.x % 2);
    shape *own = threadIdx.x % 2 ? new triangle : new shape;
    atomicAdd(&in_team, own->corners() * weights[blockIdx.x]);
    delete own;
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(total, in_team + odd_threads);
}
