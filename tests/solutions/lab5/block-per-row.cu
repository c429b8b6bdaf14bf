// A block for each row, with a tree in shared memory. The kernel is told which vector to use.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

#define WIDTH 64

__global__ void row_sum(const float *a, const float *xs, float *ys, int rows, int cols, int vec)
{
    __shared__ float partial[WIDTH];
    int t = threadIdx.x;
    int row = blockIdx.x;
    float mine = 0.0f;
    for (int j = t; j < cols; j += WIDTH) mine += a[row * cols + j] * xs[vec * cols + j];
    partial[t] = mine;
    __syncthreads();
    for (int gap = WIDTH / 2; gap > 0; gap >>= 1) {
        if (t < gap) {
            partial[t] += partial[t + gap];
        }
        __syncthreads();
    }
    if (t == 0) ys[vec * rows + row] = partial[0];
}

cudaError_t matvec_loop(const float *a, const float *xs, float *ys, int rows, int cols, int count)
{
    float *a_d, *xs_d, *ys_d;
    TRY(cudaMalloc(&a_d, sizeof(float) * rows * cols));
    TRY(cudaMalloc(&xs_d, sizeof(float) * count * cols));
    TRY(cudaMalloc(&ys_d, sizeof(float) * count * rows));
    TRY(cudaMemcpy(a_d, a, sizeof(float) * rows * cols, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy(xs_d, xs, sizeof(float) * count * cols, cudaMemcpyHostToDevice));
    for (int vec = 0; vec < count; vec++) {
        row_sum<<<rows, WIDTH>>>(a_d, xs_d, ys_d, rows, cols, vec);
        TRY(cudaGetLastError());
    }
    TRY(cudaMemcpy(ys, ys_d, sizeof(float) * count * rows, cudaMemcpyDeviceToHost));
    TRY(cudaFree(a_d));
    TRY(cudaFree(xs_d));
    TRY(cudaFree(ys_d));
    return cudaSuccess;
}
