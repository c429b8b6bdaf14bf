// The smallest patch, in named variables.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

#define W 32

__global__ void quad(const float *A, const float *B, float *C, int M, int N, int K)
{
    __shared__ float As[W][W];
    __shared__ float Bs[W][W];
    int x = 2 * threadIdx.x;
    int y = 2 * threadIdx.y;
    int row = blockIdx.y * W + y;
    int col = blockIdx.x * W + x;
    float c00 = 0, c01 = 0, c10 = 0, c11 = 0;
    for (int t = 0; t < K; t += W) {
        for (int dy = 0; dy < 2; dy++) {
            for (int dx = 0; dx < 2; dx++) {
                As[y + dy][x + dx] = row + dy < M && t + x + dx < K ? A[(row + dy) * K + t + x + dx] : 0;
                Bs[y + dy][x + dx] = t + y + dy < K && col + dx < N ? B[(t + y + dy) * N + col + dx] : 0;
            }
        }
        __syncthreads();
        for (int e = 0; e < W; e++) {
            float a0 = As[y][e], a1 = As[y + 1][e];
            float b0 = Bs[e][x], b1 = Bs[e][x + 1];
            c00 += a0 * b0;
            c01 += a0 * b1;
            c10 += a1 * b0;
            c11 += a1 * b1;
        }
        __syncthreads();
    }
    if (row < M && col < N) C[row * N + col] = c00;
    if (row < M && col + 1 < N) C[row * N + col + 1] = c01;
    if (row + 1 < M && col < N) C[(row + 1) * N + col] = c10;
    if (row + 1 < M && col + 1 < N) C[(row + 1) * N + col + 1] = c11;
}

cudaError_t matmul_register(const float *a, const float *b, float *c, int m, int n, int k)
{
    float *devA, *devB, *devC;
    MUST(cudaMalloc((void **)&devA, m * k * sizeof(float)));
    MUST(cudaMemcpy(devA, a, m * k * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaMalloc((void **)&devB, k * n * sizeof(float)));
    MUST(cudaMemcpy(devB, b, k * n * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaMalloc((void **)&devC, m * n * sizeof(float)));
    dim3 block(W / 2, W / 2);
    dim3 grid((n + W - 1) / W, (m + W - 1) / W);
    quad<<<grid, block>>>(devA, devB, devC, m, n, k);
    MUST(cudaGetLastError());
    MUST(cudaMemcpy(c, devC, m * n * sizeof(float), cudaMemcpyDeviceToHost));
    cudaFree(devA);
    cudaFree(devB);
    cudaFree(devC);
    return cudaSuccess;
}
