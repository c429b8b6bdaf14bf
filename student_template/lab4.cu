// Lab 4: tiled matrix multiplication
//
// Compute c = a b again, but let each block work from tiles of a and b in shared memory. That must cut the loads
// from global memory to a quarter of lab 3's, or fewer. The sizes need not be multiples of the tile.
// a is m x k, b is k x n and c is m x n. All are row-major and in the host's memory.
//
// The rule for errors: put every allocation and every copy in CUDA_CHECK(...), and follow every launch with
// CUDA_CHECK(cudaGetLastError()). Free all that you allocate, and return cudaSuccess.
//
// `make grade LAB=4` grades this file. The walkthrough is labs/4-tiled-matmul/README.md.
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
    // TODO 1: declare a __shared__ tile for a and one for b.
    // TODO 2: for each tile along k:
    //           each thread loads one cell of each tile, or 0 if the cell is outside its matrix;
    //           each thread adds the products of its row of one tile and its column of the other.
    //         Threads read what others wrote, so work out where they must wait for each other.
    // TODO 3: store the sum, if this thread is inside c.
}

cudaError_t matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO 4: the host side, as in lab 3, with blocks of TILE x TILE threads.
    return cudaSuccess;
}
