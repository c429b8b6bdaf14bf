// A small fixed grid that strides over the matrix, into cleared buffers.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

__global__ void stride_fill(int *rowIds, int *colIds, int nRows, int nCols)
{
    int firstRow = blockIdx.y * blockDim.y + threadIdx.y;
    int firstCol = blockIdx.x * blockDim.x + threadIdx.x;
    for (int r = firstRow; r < nRows; r += gridDim.y * blockDim.y) {
        for (int c = firstCol; c < nCols; c += gridDim.x * blockDim.x) {
            rowIds[r * nCols + c] = r;
            colIds[r * nCols + c] = c;
        }
    }
}

cudaError_t index_grid(int *row_of, int *col_of, int rows, int cols, int block_x, int block_y)
{
    const size_t size = sizeof(int) * rows * cols;
    int *rowIds, *colIds;
    TRY(cudaMalloc(&rowIds, size));
    TRY(cudaMalloc(&colIds, size));
    TRY(cudaMemset(rowIds, 0, size));
    TRY(cudaMemset(colIds, 0, size));
    stride_fill<<<dim3(3, 5), dim3(block_x, block_y)>>>(rowIds, colIds, rows, cols);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(row_of, rowIds, size, cudaMemcpyDeviceToHost));
    TRY(cudaMemcpy(col_of, colIds, size, cudaMemcpyDeviceToHost));
    TRY(cudaFree(rowIds));
    TRY(cudaFree(colIds));
    return cudaSuccess;
}
