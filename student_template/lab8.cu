// Lab 8: register-tiled matrix multiplication
//
// Compute c = a b as in lab 4, but give each thread a patch of c, so that a value loaded from shared memory serves
// several multiply-adds. Lab 4 makes 2 shared loads for each multiply-add; make at most 1.25.
// a is m x k, b is k x n and c is m x n. All are row-major and in the host's memory.
//
// The rule for errors: put every allocation and every copy in CUDA_CHECK(...), and follow every launch with
// CUDA_CHECK(cudaGetLastError()). Free all that you allocate, and return cudaSuccess.
//
// `make grade LAB=8` grades this file. The walkthrough is labs/8-register-tiling/README.md.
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
    // TODO 1: declare a TILE x DEPTH tile for a, a DEPTH x TILE tile for b, and this thread's sums.
    // TODO 2: for each step along k, fill both tiles. They have more cells than the block has threads.
    // TODO 3: for each of the DEPTH positions, copy PATCH values from each tile into local arrays,
    //         and do all PATCH x PATCH multiply-adds from those.
    // TODO 4: store the sums that are inside c.
}

cudaError_t matmul_register(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO 5: the host side, with one block of SIDE x SIDE threads for each tile of c.
    return cudaSuccess;
}
