// No padding: an exclusive or spreads each column over the banks.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

__global__ void swizzle(const float *in, float *out, int m, int n)
{
    __shared__ float buffer[32 * 32];
    const int tx = threadIdx.x;
    const int ty = threadIdx.y;
    const int left = 32 * blockIdx.x;
    const int top = 32 * blockIdx.y;
    if (top + ty < m && left + tx < n) {
        buffer[ty * 32 + (tx ^ ty)] = in[(top + ty) * n + left + tx];
    }
    __syncthreads();
    if (left + ty < n && top + tx < m) {
        out[(left + ty) * m + top + tx] = buffer[tx * 32 + (ty ^ tx)];
    }
}

cudaError_t transpose(const float *a, float *t, int rows, int cols)
{
    const size_t size = sizeof(float) * rows * cols;
    float *in, *out;
    TRY(cudaMalloc(&in, size));
    TRY(cudaMalloc(&out, size));
    TRY(cudaMemcpy(in, a, size, cudaMemcpyHostToDevice));
    dim3 threads(32, 32);
    dim3 blocks((cols + 31) / 32, (rows + 31) / 32);
    swizzle<<<blocks, threads>>>(in, out, rows, cols);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(t, out, size, cudaMemcpyDeviceToHost));
    TRY(cudaFree(in));
    TRY(cudaFree(out));
    return cudaSuccess;
}
