// Lab 5: a matrix-vector loop
//
// Multiply one matrix by many vectors. Upload the matrix once, then launch the kernel once for each vector.
// a is rows x cols and row-major. xs holds count vectors of cols floats, one after another, and ys receives count
// vectors of rows floats. All three are in the host's memory.
//
// The rule for errors: put every allocation and every copy in CUDA_CHECK(...), and follow every launch with
// CUDA_CHECK(cudaGetLastError()). Free all that you allocate, and return cudaSuccess.
//
// `make grade LAB=5` grades this file. The walkthrough is labs/5-matvec-loop/README.md.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

__global__ void matvec_kernel(const float *a, const float *x, float *y, int rows, int cols)
{
    // TODO 1: compute y = a x for one vector, with one thread for each row.
}

cudaError_t matvec_loop(const float *a, const float *xs, float *ys, int rows, int cols, int count)
{
    // TODO 2: allocate device memory, and copy a to it.
    // TODO 3: for each vector, launch matvec_kernel on it and check the launch.
    // TODO 4: see that every result reaches its place in ys, and free the device memory.
    return cudaSuccess;
}
