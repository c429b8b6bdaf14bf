// Blocks of 32 x 8, in which a thread moves four cells of the tile.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

const int DIM = 32;
const int ROWS = 8;

__global__ void flip(float *dst, const float *src, int height, int width)
{
    __shared__ float cells[DIM][DIM + 1];
    int x = blockIdx.x * DIM + threadIdx.x;
    int y = blockIdx.y * DIM + threadIdx.y;
    for (int j = 0; j < DIM; j += ROWS) {
        if (x < width && y + j < height) cells[threadIdx.y + j][threadIdx.x] = src[(y + j) * width + x];
    }
    __syncthreads();
    x = blockIdx.y * DIM + threadIdx.x;
    y = blockIdx.x * DIM + threadIdx.y;
    for (int j = 0; j < DIM; j += ROWS) {
        if (x < height && y + j < width) dst[(y + j) * height + x] = cells[threadIdx.x][threadIdx.y + j];
    }
}

cudaError_t transpose(const float *a, float *t, int rows, int cols)
{
    float *src, *dst;
    MUST(cudaMalloc((void **)&src, rows * cols * sizeof(float)));
    MUST(cudaMalloc((void **)&dst, rows * cols * sizeof(float)));
    MUST(cudaMemcpy(src, a, rows * cols * sizeof(float), cudaMemcpyHostToDevice));
    dim3 block(DIM, ROWS);
    dim3 grid((cols + DIM - 1) / DIM, (rows + DIM - 1) / DIM);
    flip<<<grid, block>>>(dst, src, rows, cols);
    MUST(cudaGetLastError());
    MUST(cudaMemcpy(t, dst, rows * cols * sizeof(float), cudaMemcpyDeviceToHost));
    cudaFree(src);
    cudaFree(dst);
    return cudaSuccess;
}
