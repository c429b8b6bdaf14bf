// Shuffles within each warp, and shared memory between warps.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

__device__ float warp_total(float v)
{
    for (int mask = 16; mask > 0; mask /= 2) v += __shfl_xor_sync(0xffffffffu, v, mask);
    return v;
}

__global__ void dot(const float *u, const float *v, float *out, int count)
{
    __shared__ float perWarp[32];
    const int id = threadIdx.x + blockIdx.x * blockDim.x;
    const int lane = threadIdx.x % 32;
    const int warp = threadIdx.x / 32;
    float value = 0.0f;
    if (id < count) value = u[id] * v[id];
    value = warp_total(value);
    if (lane == 0) {
        perWarp[warp] = value;
    }
    __syncthreads();
    if (warp == 0) {
        value = warp_total(perWarp[lane]);
        if (lane == 0) atomicAdd(out, value);
    }
}

cudaError_t dot_product(const float *a, const float *b, float *result, int n)
{
    const size_t size = n * sizeof(float);
    const float zero = 0.0f;
    float *u, *v, *out;
    TRY(cudaMalloc(&u, size));
    TRY(cudaMalloc(&v, size));
    TRY(cudaMalloc(&out, sizeof(float)));
    TRY(cudaMemcpy(u, a, size, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy(v, b, size, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy(out, &zero, sizeof(float), cudaMemcpyHostToDevice));
    dot<<<(n + 1023) / 1024, 1024>>>(u, v, out, n);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy(result, out, sizeof(float), cudaMemcpyDeviceToHost));
    TRY(cudaFree(u));
    TRY(cudaFree(v));
    TRY(cudaFree(out));
    return cudaSuccess;
}
