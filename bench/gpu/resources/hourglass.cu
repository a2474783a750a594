#define DEVICE static __device__
#include "hourglass.h"

__global__ void hourglass(int n, HOURGLASS_PARAMETERS) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) HOURGLASS(i);
}
