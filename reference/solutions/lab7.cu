// Lab 7: a tree of additions in each block, then one atomic addition for each block.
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
    __shared__ float sums[THREADS];

    int tid = threadIdx.x;
    int i = blockIdx.x * blockDim.x + tid;
    sums[tid] = i < n ? a[i] * b[i] : 0.0f;
    __syncthreads();

    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (tid < half) {
            sums[tid] += sums[tid + half];
        }
        __syncthreads(); // outside the if, so that every thread reaches it
    }

    // Blocks cannot wait for each other, so they take turns at the total.
    if (tid == 0) {
        atomicAdd(total, sums[0]);
    }
}

cudaError_t dot_product(const float *a, const float *b, float *result, int n)
{
    size_t bytes = sizeof(float) * n;
    float *d_a, *d_b, *d_total;
    CUDA_CHECK(cudaMalloc(&d_a, bytes));
    CUDA_CHECK(cudaMalloc(&d_b, bytes));
    CUDA_CHECK(cudaMalloc(&d_total, sizeof(float)));
    CUDA_CHECK(cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemset(d_total, 0, sizeof(float)));

    int blocks = (n + THREADS - 1) / THREADS;
    dot_kernel<<<blocks, THREADS>>>(d_a, d_b, d_total, n);
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(result, d_total, sizeof(float), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_b));
    CUDA_CHECK(cudaFree(d_total));
    return cudaSuccess;
}
