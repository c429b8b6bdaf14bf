// Lab 7: a dot product
//
// Store the sum of a[i] * b[i], for i from 0 to n - 1, in *result. All three point into the host's memory.
// Each block adds up its own products in shared memory, and then adds its sum to the total with one atomicAdd.
//
// The rule for errors: put every allocation and every copy in CUDA_CHECK(...), and follow every launch with
// CUDA_CHECK(cudaGetLastError()). Free all that you allocate, and return cudaSuccess.
//
// `make grade LAB=7` grades this file. The walkthrough is labs/7-dot-product/README.md.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

#define THREADS 256

__global__ void dot_kernel(const float *a, const float *b, float *total, int n)
{
    // TODO 1: each thread puts one product in a __shared__ array, or 0 if it is past the end.
    // TODO 2: add the upper half of the array to the lower half, again and again, until one sum is left.
    // TODO 3: one thread adds that sum to *total.
}

cudaError_t dot_product(const float *a, const float *b, float *result, int n)
{
    // TODO 4: the host side. Think about what the total holds before the kernel starts.
    return cudaSuccess;
}
