// Lab 6: a tile is turned round in shared memory, so both the reads and the writes run along rows.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

#define TILE 32

__global__ void transpose_kernel(const float *a, float *t, int rows, int cols)
{
    // The spare column puts the cells of each column in 32 different banks.
    __shared__ float tile[TILE][TILE + 1];

    int a_col = blockIdx.x * TILE + threadIdx.x;
    int a_row = blockIdx.y * TILE + threadIdx.y;
    if (a_row < rows && a_col < cols) {
        tile[threadIdx.y][threadIdx.x] = a[a_row * cols + a_col];
    }
    __syncthreads();

    // The block's place is mirrored, but threadIdx.x still runs along a row.
    int t_col = blockIdx.y * TILE + threadIdx.x;
    int t_row = blockIdx.x * TILE + threadIdx.y;
    if (t_row < cols && t_col < rows) {
        t[t_row * rows + t_col] = tile[threadIdx.x][threadIdx.y];
    }
}

cudaError_t transpose(const float *a, float *t, int rows, int cols)
{
    size_t bytes = sizeof(float) * rows * cols;
    float *d_a, *d_t;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_t, bytes));
    CUDA_CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));

    dim3 block(TILE, TILE);
    dim3 grid((cols + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose_kernel<<<grid, block>>>(d_a, d_t, rows, cols);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(t, d_t, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_t));
    return cudaSuccess;
}
