// One number for each thread, split into a row and a column.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

__global__ void split(int *out_row, int *out_col, int count, int width)
{
    int inBlock = threadIdx.y * blockDim.x + threadIdx.x;
    int id = blockIdx.x * (blockDim.x * blockDim.y) + inBlock;
    if (id < count) {
        out_row[id] = id / width;
        out_col[id] = id % width;
    }
}

cudaError_t index_grid(int *row_of, int *col_of, int rows, int cols, int block_x, int block_y)
{
    int count = rows * cols;
    int perBlock = block_x * block_y;
    int *gRow, *gCol;
    TRY(cudaMalloc(&gRow, count * sizeof(int)));
    TRY(cudaMalloc(&gCol, count * sizeof(int)));
    dim3 block(block_x, block_y);
    int numBlocks = (count + perBlock - 1) / perBlock;
    split<<<numBlocks, block>>>(gRow, gCol, count, cols);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(row_of, gRow, count * sizeof(int), cudaMemcpyDeviceToHost));
    TRY(cudaMemcpy(col_of, gCol, count * sizeof(int), cudaMemcpyDeviceToHost));
    TRY(cudaFree(gRow));
    TRY(cudaFree(gCol));
    return cudaSuccess;
}
