// Lab 5: the matrix stays on the device while the vectors come and go.
#include <cuda_runtime.h>

// Returns from the function that uses it, with the error, if a CUDA call fails.
#define CUDA_CHECK(call)                          \
    do {                                          \
        cudaError_t status = (call);              \
        if (status != cudaSuccess) return status; \
    } while (0)

__global__ void matvec_kernel(const float *a, const float *x, float *y, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < rows) {
        float sum = 0.0f;
        for (int col = 0; col < cols; col++) {
            sum += a[row * cols + col] * x[col];
        }
        y[row] = sum;
    }
}

cudaError_t matvec_loop(const float *a, const float *xs, float *ys, int rows, int cols, int count)
{
    size_t a_bytes = sizeof(float) * rows * cols;
    size_t x_bytes = sizeof(float) * cols;
    size_t y_bytes = sizeof(float) * rows;
    float *d_a, *d_x, *d_y;
    CUDA_CHECK(cudaMalloc(&d_a, a_bytes));
    CUDA_CHECK(cudaMalloc(&d_x, x_bytes));
    CUDA_CHECK(cudaMalloc(&d_y, y_bytes));
    CUDA_CHECK(cudaMemcpy(d_a, a, a_bytes, cudaMemcpyHostToDevice));

    int threads = 128;
    int blocks = (rows + threads - 1) / threads;
    for (int i = 0; i < count; i++) {
        // An offset counts elements, and a size counts bytes.
        CUDA_CHECK(cudaMemcpy(d_x, xs + i * cols, x_bytes, cudaMemcpyHostToDevice));
        matvec_kernel<<<blocks, threads>>>(d_a, d_x, d_y, rows, cols);
        CUDA_CHECK(cudaGetLastError());
        CUDA_CHECK(cudaMemcpy(ys + i * rows, d_y, y_bytes, cudaMemcpyDeviceToHost));
    }

    CUDA_CHECK(cudaFree(d_a));
    CUDA_CHECK(cudaFree(d_x));
    CUDA_CHECK(cudaFree(d_y));
    return cudaSuccess;
}
