// Managed memory, device helpers, and x running down the rows.
#include <cstring>
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

__device__ unsigned down() { return blockDim.x * blockIdx.x + threadIdx.x; }
__device__ unsigned across() { return blockDim.y * blockIdx.y + threadIdx.y; }

__global__ void positions(int *rs, int *cs, int rows, int cols)
{
    unsigned i = down();
    unsigned j = across();
    if (i < rows) {
        if (j < cols) {
            size_t at = (size_t)i * cols + j;
            rs[at] = i;
            cs[at] = j;
        }
    }
}

cudaError_t index_grid(int *row_of, int *col_of, int rows, int cols, int block_x, int block_y)
{
    size_t total = sizeof(int) * rows * cols;
    int *rs, *cs;
    require(cudaMallocManaged(&rs, total));
    require(cudaMallocManaged(&cs, total));
    dim3 shape(block_x, block_y);
    dim3 cover((rows + block_x - 1) / block_x, (cols + block_y - 1) / block_y);
    positions<<<cover, shape>>>(rs, cs, rows, cols);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    std::memcpy(row_of, rs, total);
    std::memcpy(col_of, cs, total);
    require(cudaFree(rs));
    require(cudaFree(cs));
    return cudaSuccess;
}
