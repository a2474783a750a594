// The sum of one value from each of a block's TEAM threads.
#pragma once

#include "kernels.h"

static __device__ double warp_sum(double value) {
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_down_sync(~0U, value, distance);
    return value;
}

// Thread 0 gets the result.
static __device__ double block_sum(double value) {
    __shared__ double of_warp[TEAM / 32];
    value = warp_sum(value);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    return threadIdx.x < 32 ? warp_sum(threadIdx.x < TEAM / 32 ? of_warp[threadIdx.x] : 0) : 0;
}
