// A template kernel with named indexes, on managed memory, that adds straight into c.
#include <string.h>
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

template <typename T>
__global__ void gemm(int rowsA, int colsB, int inner, const T *__restrict__ A, const T *__restrict__ B, T *C)
{
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int y = blockIdx.y * blockDim.y + ty;
    const int x = blockIdx.x * blockDim.x + tx;
    if (y < rowsA && x < colsB) {
        const int target = y * colsB + x;
        C[target] = 0;
        for (int q = 0; q < inner; q++) {
            const int ia = y * inner + q;
            const int ib = q * colsB + x;
            C[target] += A[ia] * B[ib];
        }
    }
}

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    float *A, *B, *C;
    TRY(cudaMallocManaged(&A, sizeof(float) * m * k));
    TRY(cudaMallocManaged(&B, sizeof(float) * k * n));
    TRY(cudaMallocManaged(&C, sizeof(float) * m * n));
    memcpy(A, a, sizeof(float) * m * k);
    memcpy(B, b, sizeof(float) * k * n);
    const int side = 16;
    dim3 threads(side, side);
    dim3 blocks((n + side - 1) / side, (m + side - 1) / side);
    gemm<float><<<blocks, threads>>>(m, n, k, A, B, C);
    TRY(cudaGetLastError());
    TRY(cudaDeviceSynchronize());
    memcpy(c, C, sizeof(float) * m * n);
    TRY(cudaFree(A));
    TRY(cudaFree(B));
    TRY(cudaFree(C));
    return cudaSuccess;
}
