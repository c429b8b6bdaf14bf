// Lab 4: a block computes one tile of c from tiles of a and b in shared memory.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

#define TILE 16

__global__ void matmul_kernel(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float a_tile[TILE][TILE];
    __shared__ float b_tile[TILE][TILE];

    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int col = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;

    // A thread outside c stays, because it has cells to load for the others.
    float sum = 0.0f;
    for (int start = 0; start < k; start += TILE) {
        // A cell outside its matrix is 0, which adds nothing.
        a_tile[ty][tx] = (row < m && start + tx < k) ? a[row * k + start + tx] : 0.0f;
        b_tile[ty][tx] = (start + ty < k && col < n) ? b[(start + ty) * n + col] : 0.0f;
        __syncthreads(); // nobody reads until all have written

        for (int i = 0; i < TILE; i++) {
            sum += a_tile[ty][i] * b_tile[i][tx];
        }
        __syncthreads(); // nobody refills until all have read
    }
    if (row < m && col < n) {
        c[row * n + col] = sum;
    }
}

cudaError_t matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    size_t a_bytes = sizeof(float) * m * k;
    size_t b_bytes = sizeof(float) * k * n;
    size_t c_bytes = sizeof(float) * m * n;
    float *d_a, *d_b, *d_c;
    CUDA_CHECK(cudaMalloc(&d_a, a_bytes));
    CUDA_CHECK(cudaMalloc(&d_b, b_bytes));
    CUDA_CHECK(cudaMalloc(&d_c, c_bytes));
    CUDA_CHECK(cudaMemcpy(d_a, a, a_bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, b_bytes, cudaMemcpyHostToDevice));

    dim3 block(TILE, TILE);
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    matmul_kernel<<<grid, block>>>(d_a, d_b, d_c, m, n, k);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(c, d_c, c_bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
    return cudaSuccess;
}
