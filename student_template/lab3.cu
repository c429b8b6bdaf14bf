// Lab 3: naive matrix multiplication
//
// Write the kernel and the host side, so that c = a b, with one thread for each element of c.
// a is m x k, b is k x n and c is m x n. All are row-major and in the host's memory.
// m, n and k can all differ.
//
// The rule for errors: put every allocation and every copy in CUDA_CHECK(...), and follow every launch with
// CUDA_CHECK(cudaGetLastError()). Free all that you allocate, and return cudaSuccess.
//
// `make grade LAB=3` grades this file. The walkthrough is labs/3-naive-matmul/README.md.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

__global__ void matmul_kernel(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO 1: find this thread's row and column of c, and do nothing if they are outside it.
    // TODO 2: add up the k products of that row of a and that column of b, and store the sum.
}

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    // TODO 3: allocate device memory, and copy a and b to it.
    // TODO 4: launch matmul_kernel on a grid that covers c, and check the launch.
    // TODO 5: copy the result back into c, and free the device memory.
    return cudaSuccess;
}
