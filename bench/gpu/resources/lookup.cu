#define DEVICE static __device__
#include "lookup.h"

__global__ void lookup(int n, struct tables tables, int *reactions) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) reactions[i] = look_up(&tables, i);
}
