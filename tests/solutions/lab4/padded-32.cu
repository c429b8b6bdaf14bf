// The matrices are padded with zeros to whole tiles of 32, so the kernel needs no guard.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

constexpr int T = 32;

__global__ void whole_tiles(const float *A, const float *B, float *C, int width, int depth)
{
    __shared__ float sa[T][T + 1];
    __shared__ float sb[T][T + 1];
    const int i = blockIdx.y * T + threadIdx.y;
    const int j = blockIdx.x * T + threadIdx.x;
    float acc = 0.f;
    for (int base = 0; base < depth; base += T) {
        sa[threadIdx.y][threadIdx.x] = A[i * depth + base + threadIdx.x];
        sb[threadIdx.y][threadIdx.x] = B[(base + threadIdx.y) * width + j];
        __syncthreads();
#pragma unroll
        for (int p = 0; p < T; p++) acc += sa[threadIdx.y][p] * sb[p][threadIdx.x];
        __syncthreads();
    }
    C[i * width + j] = acc;
}

cudaError_t matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    const int M = (m + T - 1) / T * T, N = (n + T - 1) / T * T, K = (k + T - 1) / T * T;
    const size_t F = sizeof(float);
    float *A, *B, *C;
    TRY(cudaMalloc(&A, F * M * K));
    TRY(cudaMalloc(&B, F * K * N));
    TRY(cudaMalloc(&C, F * M * N));
    TRY(cudaMemset(A, 0, F * M * K));
    TRY(cudaMemset(B, 0, F * K * N));
    TRY(cudaMemcpy2D(A, F * K, a, F * k, F * k, m, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy2D(B, F * N, b, F * n, F * n, k, cudaMemcpyHostToDevice));
    dim3 block(T, T);
    dim3 grid(N / T, M / T);
    whole_tiles<<<grid, block>>>(A, B, C, N, K);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy2D(c, F * n, C, F * N, F * n, m, cudaMemcpyDeviceToHost));
    TRY(cudaFree(A));
    TRY(cudaFree(B));
    TRY(cudaFree(C));
    return cudaSuccess;
}
