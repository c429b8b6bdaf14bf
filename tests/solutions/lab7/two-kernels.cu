// No atomics: one kernel multiplies, and another is launched until one number is left.
#include <utility>
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

constexpr int SPAN = 64;

__global__ void multiply(float *p, const float *q, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) p[i] *= q[i];
}

__global__ void fold(const float *in, float *out, int n)
{
    __shared__ double cell[SPAN];
    int t = threadIdx.x;
    int i = blockIdx.x * SPAN + t;
    cell[t] = i < n ? in[i] : 0.0;
    __syncthreads();
    for (int step = 1; step < SPAN; step *= 2) {
        if (t % (2 * step) == 0) {
            cell[t] += cell[t + step];
        }
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = cell[0];
}

cudaError_t dot_product(const float *a, const float *b, float *result, int n)
{
    float *p, *q;
    require(cudaMalloc(&p, sizeof(float) * n));
    require(cudaMalloc(&q, sizeof(float) * n));
    require(cudaMemcpy(p, a, sizeof(float) * n, cudaMemcpyHostToDevice));
    require(cudaMemcpy(q, b, sizeof(float) * n, cudaMemcpyHostToDevice));
    multiply<<<(n + 255) / 256, 256>>>(p, q, n);
    require(cudaGetLastError());
    while (n > 1) {
        int groups = (n + SPAN - 1) / SPAN;
        fold<<<groups, SPAN>>>(p, q, n);
        require(cudaGetLastError());
        std::swap(p, q);
        n = groups;
    }
    require(cudaMemcpy(result, p, sizeof(float), cudaMemcpyDeviceToHost));
    require(cudaFree(p));
    require(cudaFree(q));
    return cudaSuccess;
}
