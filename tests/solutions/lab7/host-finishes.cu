// A grid-stride loop, a sum for each block, and the last few additions on the host.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

const int BLOCKS = 8;
const int PER_BLOCK = 128;

__global__ void block_sums(const float *x, const float *y, float *sums, int length)
{
    extern __shared__ float scratch[];
    int me = threadIdx.x;
    float running = 0;
    for (int i = blockIdx.x * blockDim.x + me; i < length; i += gridDim.x * blockDim.x)
        running += x[i] * y[i];
    scratch[me] = running;
    for (int reach = blockDim.x / 2; reach >= 1; reach >>= 1) {
        __syncthreads();
        if (me < reach) scratch[me] += scratch[me + reach];
    }
    if (me == 0) sums[blockIdx.x] = scratch[0];
}

cudaError_t dot_product(const float *a, const float *b, float *result, int n)
{
    float *x, *y, *sums, collected[BLOCKS];
    MUST(cudaMalloc((void **)&x, n * sizeof(float)));
    MUST(cudaMalloc((void **)&y, n * sizeof(float)));
    MUST(cudaMalloc((void **)&sums, BLOCKS * sizeof(float)));
    MUST(cudaMemcpy(x, a, n * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaMemcpy(y, b, n * sizeof(float), cudaMemcpyHostToDevice));
    block_sums<<<BLOCKS, PER_BLOCK, PER_BLOCK * sizeof(float)>>>(x, y, sums, n);
    MUST(cudaGetLastError());
    MUST(cudaMemcpy(collected, sums, BLOCKS * sizeof(float), cudaMemcpyDeviceToHost));
    *result = 0;
    for (float sum : collected) *result += sum;
    cudaFree(x);
    cudaFree(y);
    cudaFree(sums);
    return cudaSuccess;
}
