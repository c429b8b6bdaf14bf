// Lab 8: a thread keeps a patch of c in registers, and makes 8 shared loads for 16 multiply-adds.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

#define TILE 64             // a block computes TILE x TILE elements of c
#define DEPTH 16            // it moves along k in steps of DEPTH
#define PATCH 4             // a thread computes PATCH x PATCH elements
#define SIDE (TILE / PATCH) // so a block has SIDE x SIDE threads

__global__ void matmul_kernel(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float a_tile[TILE][DEPTH];
    __shared__ float b_tile[DEPTH][TILE];

    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;

    // A patch's rows and columns are SIDE apart, so neighbouring threads touch neighbouring cells.
    float sums[PATCH][PATCH] = {};
    for (int start = 0; start < k; start += DEPTH) {
        for (int cell = ty * SIDE + tx; cell < TILE * DEPTH; cell += SIDE * SIDE) {
            int a_row = top + cell / DEPTH;
            int a_col = start + cell % DEPTH;
            a_tile[cell / DEPTH][cell % DEPTH] = (a_row < m && a_col < k) ? a[a_row * k + a_col] : 0.0f;
            int b_row = start + cell / TILE;
            int b_col = left + cell % TILE;
            b_tile[cell / TILE][cell % TILE] = (b_row < k && b_col < n) ? b[b_row * n + b_col] : 0.0f;
        }
        __syncthreads();

        for (int d = 0; d < DEPTH; d++) {
            float from_a[PATCH], from_b[PATCH];
            for (int i = 0; i < PATCH; i++) {
                from_a[i] = a_tile[i * SIDE + ty][d];
                from_b[i] = b_tile[d][i * SIDE + tx];
            }
            for (int i = 0; i < PATCH; i++) {
                for (int j = 0; j < PATCH; j++) {
                    sums[i][j] += from_a[i] * from_b[j];
                }
            }
        }
        __syncthreads();
    }

    for (int i = 0; i < PATCH; i++) {
        for (int j = 0; j < PATCH; j++) {
            int row = top + i * SIDE + ty;
            int col = left + j * SIDE + tx;
            if (row < m && col < n) {
                c[row * n + col] = sums[i][j];
            }
        }
    }
}

cudaError_t matmul_register(const float *a, const float *b, float *c, int m, int n, int k)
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

    dim3 block(SIDE, SIDE);
    dim3 grid((n + TILE - 1) / TILE, (m + TILE - 1) / TILE);
    matmul_kernel<<<grid, block>>>(d_a, d_b, d_c, m, n, k);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(c, d_c, c_bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_c));
    return cudaSuccess;
}
