// A flat launch that adds in place, and a reset instead of frees.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

__global__ void accumulate(float *sum, const float *addend, int length)
{
    int i = blockDim.x * blockIdx.x + threadIdx.x;
    if (i >= length) return;
    sum[i] += addend[i];
}

cudaError_t matrix_add(const float *a, const float *b, float *c, int rows, int cols)
{
    const int length = rows * cols;
    const int perBlock = 256;
    float *sum, *addend;
    MUST(cudaMalloc((void **)&sum, length * sizeof(float)));
    MUST(cudaMalloc((void **)&addend, length * sizeof(float)));
    MUST(cudaMemcpy(sum, a, length * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaMemcpy(addend, b, length * sizeof(float), cudaMemcpyHostToDevice));
    int blocks = (length + perBlock - 1) / perBlock;
    accumulate<<<blocks, perBlock>>>(sum, addend, length);
    MUST(cudaGetLastError());
    MUST(cudaMemcpy(c, sum, length * sizeof(float), cudaMemcpyDeviceToHost));
    MUST(cudaDeviceReset());
    return cudaSuccess;
}
