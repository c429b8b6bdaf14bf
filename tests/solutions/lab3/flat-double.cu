// One flat index, and a sum in double precision.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

__global__ void product(const float *A, const float *B, float *C, int M, int N, int K)
{
    int id = threadIdx.x + blockIdx.x * blockDim.x;
    if (id >= M * N) return;
    int i = id / N;
    int j = id % N;
    double total = 0.0;
    for (int p = 0; p < K; ++p)
        total += (double)A[i * K + p] * B[p * N + j];
    C[id] = (float)total;
}

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    float *dA, *dB, *dC;
    MUST(cudaMalloc((void **)&dA, m * k * sizeof(float)));
    MUST(cudaMalloc((void **)&dB, k * n * sizeof(float)));
    MUST(cudaMalloc((void **)&dC, m * n * sizeof(float)));
    MUST(cudaMemcpy(dA, a, m * k * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaMemcpy(dB, b, k * n * sizeof(float), cudaMemcpyHostToDevice));
    const int threads = 128;
    const int blocks = (m * n + threads - 1) / threads;
    product<<<blocks, threads>>>(dA, dB, dC, m, n, k);
    MUST(cudaGetLastError());
    MUST(cudaDeviceSynchronize());
    MUST(cudaMemcpy(c, dC, m * n * sizeof(float), cudaMemcpyDeviceToHost));
    MUST(cudaFree(dA));
    MUST(cudaFree(dB));
    MUST(cudaFree(dC));
    return cudaSuccess;
}
