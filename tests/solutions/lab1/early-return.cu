// Aliases for the built-ins, and an early return for threads outside.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

__global__ void label(int *r, int *c, int height, int width)
{
    const int tx = threadIdx.x;
    const int ty = threadIdx.y;
    const int x = tx + blockDim.x * blockIdx.x;
    const int y = ty + blockDim.y * blockIdx.y;
    if (x >= width || y >= height) return;
    r[y * width + x] = y;
    c[y * width + x] = x;
}

extern "C" cudaError_t index_grid(int *row_of, int *col_of, int rows, int cols, int block_x, int block_y)
{
    int *dev_r = NULL, *dev_c = NULL;
    MUST(cudaMalloc((void **)&dev_r, rows * cols * sizeof(int)));
    MUST(cudaMalloc((void **)&dev_c, rows * cols * sizeof(int)));
    dim3 threads(block_x, block_y, 1);
    dim3 blocks((cols + threads.x - 1) / threads.x, (rows + threads.y - 1) / threads.y, 1);
    label<<<blocks, threads>>>(dev_r, dev_c, rows, cols);
    MUST(cudaPeekAtLastError());
    MUST(cudaMemcpy(row_of, dev_r, rows * cols * sizeof(int), cudaMemcpyDeviceToHost));
    MUST(cudaMemcpy(col_of, dev_c, rows * cols * sizeof(int), cudaMemcpyDeviceToHost));
    cudaFree(dev_r);
    cudaFree(dev_c);
    return cudaSuccess;
}
