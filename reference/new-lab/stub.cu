// Store factor * a in out. Both are rows x cols, row-major and in the host's memory.
//
// Put every allocation and every copy in CUDA_CHECK(...), and follow every launch with
// CUDA_CHECK(cudaGetLastError()). Free all that you allocate, and return cudaSuccess.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

cudaError_t scale(const float *a, float *out, float factor, int rows, int cols)
{
    // TODO: write a kernel, and launch it from here.
    return cudaSuccess;
}
