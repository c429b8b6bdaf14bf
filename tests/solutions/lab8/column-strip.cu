// A thread computes eight elements of one column, in a flat block.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

constexpr int BM = 64, BN = 64, BK = 8, TM = 8;

__global__ void strips(int M, int N, int K, const float *A, const float *B, float *C)
{
    __shared__ float sA[BM * BK];
    __shared__ float sB[BK * BN];
    const int rowA = threadIdx.x / BK;
    const int colA = threadIdx.x % BK;
    const int strip = threadIdx.x / BN;
    const int colB = threadIdx.x % BN;
    const int firstRow = blockIdx.y * BM;
    const int col = blockIdx.x * BN + colB;
    float results[TM] = {0.0f};
    for (int k0 = 0; k0 < K; k0 += BK) {
        sA[rowA * BK + colA] = (firstRow + rowA < M && k0 + colA < K) ? A[(firstRow + rowA) * K + k0 + colA] : 0.0f;
        sB[strip * BN + colB] = (k0 + strip < K && col < N) ? B[(k0 + strip) * N + col] : 0.0f;
        __syncthreads();
        for (int d = 0; d < BK; ++d) {
            const float held = sB[d * BN + colB];
            for (int r = 0; r < TM; ++r) results[r] += sA[(strip * TM + r) * BK + d] * held;
        }
        __syncthreads();
    }
    for (int r = 0; r < TM; ++r) {
        const int row = firstRow + strip * TM + r;
        if (row < M && col < N) C[row * N + col] = results[r];
    }
}

cudaError_t matmul_register(const float *a, const float *b, float *c, int m, int n, int k)
{
    const size_t bytesA = sizeof(float) * m * k, bytesB = sizeof(float) * k * n, bytesC = sizeof(float) * m * n;
    float *A, *B, *C;
    TRY(cudaMalloc(&A, bytesA));
    TRY(cudaMalloc(&B, bytesB));
    TRY(cudaMalloc(&C, bytesC));
    TRY(cudaMemcpy(A, a, bytesA, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy(B, b, bytesB, cudaMemcpyHostToDevice));
    dim3 grid((n + BN - 1) / BN, (m + BM - 1) / BM);
    strips<<<grid, BM * BN / TM>>>(m, n, k, A, B, C);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(c, C, bytesC, cudaMemcpyDeviceToHost));
    TRY(cudaFree(A));
    TRY(cudaFree(B));
    TRY(cudaFree(C));
    return cudaSuccess;
}
