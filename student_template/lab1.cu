// Lab 1: thread indexing
//
// Write the kernel. It runs once for each thread, and each thread looks after one element of a rows x cols matrix:
// it stores the element's row in row_of and its column in col_of. Both are row-major, so row 1 follows row 0 in memory.
//
//     rows = 2, cols = 3      row_of = 0 0 0      col_of = 0 1 2
//                                      1 1 1               0 1 2
//
// Blocks can have any shape, such as 9 x 3, and the grid can overhang the matrix.
//
// `make grade LAB=1` grades this file. The walkthrough is labs/1-indexing/README.md.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

__global__ void index_kernel(int *row_of, int *col_of, int rows, int cols)
{
    // TODO 1: work out this thread's column from the x parts of blockIdx, blockDim and threadIdx,
    //         and its row from the y parts.
    // TODO 2: do nothing if that is outside the matrix.
    // TODO 3: store the row and the column at the element's place in row_of and col_of.
}

// The host side is complete. You will write your own in lab 2.
cudaError_t index_grid(int *row_of, int *col_of, int rows, int cols, int block_x, int block_y)
{
    size_t bytes = sizeof(int) * rows * cols;
    int *d_row_of, *d_col_of;
    CUDA_CHECK(cudaMalloc(&d_row_of, bytes));
    CUDA_CHECK(cudaMalloc(&d_col_of, bytes));

    // x runs along a row, and y down a column. Round up, so that the grid covers the whole matrix.
    dim3 block(block_x, block_y);
    dim3 grid((cols + block_x - 1) / block_x, (rows + block_y - 1) / block_y);
    index_kernel<<<grid, block>>>(d_row_of, d_col_of, rows, cols);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(row_of, d_row_of, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaMemcpy(col_of, d_col_of, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_row_of));
    CUDA_CHECK(cudaFree(d_col_of));
    return cudaSuccess;
}
