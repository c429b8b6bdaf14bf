// Lab 6: a coalesced transpose
//
// Write the transpose of a, which is rows x cols, into t, which is cols x rows. Both are row-major and in the host's
// memory. Pass each tile through shared memory, so that a warp reads along a row of a and writes along a row of t,
// and keep the tile free of bank conflicts.
//
// The rule for errors: put every allocation and every copy in CUDA_CHECK(...), and follow every launch with
// CUDA_CHECK(cudaGetLastError()). Free all that you allocate, and return cudaSuccess.
//
// `make grade LAB=6` grades this file. The walkthrough is labs/6-transpose/README.md.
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
    // TODO 1: declare a __shared__ tile, and read this block's part of a into it.
    // TODO 2: write the tile to its mirrored place in t, with threadIdx.x still running along a row.
    // TODO 3: when the output is right, change the tile's layout to remove its bank conflicts.
}

cudaError_t transpose(const float *a, float *t, int rows, int cols)
{
    // TODO 4: the host side, with one block of TILE x TILE threads for each tile of a.
    return cudaSuccess;
}
