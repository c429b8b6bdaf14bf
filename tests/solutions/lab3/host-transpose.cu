// The host transposes b, and an owning class frees the memory.
#include <vector>
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

struct DeviceArray {
    float *data = nullptr;
    explicit DeviceArray(size_t count)
    {
        require(cudaMalloc(&data, count * sizeof(float)));
    }
    ~DeviceArray()
    {
        cudaFree(data);
    }
};

__device__ float dot(const float *u, const float *v, int length)
{
    float acc = 0;
    for (int t = 0; t < length; t++) {
        acc += u[t] * v[t];
    }
    return acc;
}

__global__ void rows_by_rows(const float *lhs, const float *rhsT, float *out, int height, int width, int depth)
{
    int r = blockIdx.x * blockDim.x + threadIdx.x;
    int s = blockIdx.y * blockDim.y + threadIdx.y;
    if (r < height && s < width) {
        const float *u = lhs + r * depth;
        const float *v = rhsT + s * depth;
        out[r * width + s] = dot(u, v, depth);
    }
}

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    std::vector<float> turned(n * k);
    for (int i = 0; i < k; i++)
        for (int j = 0; j < n; j++) turned[j * k + i] = b[i * n + j];

    DeviceArray lhs(m * k), rhs(n * k), out(m * n);
    require(cudaMemcpy(lhs.data, a, sizeof(float) * m * k, cudaMemcpyHostToDevice));
    require(cudaMemcpy(rhs.data, turned.data(), sizeof(float) * n * k, cudaMemcpyHostToDevice));
    dim3 block(16, 8);
    dim3 grid((m + block.x - 1) / block.x, (n + block.y - 1) / block.y);
    rows_by_rows<<<grid, block>>>(lhs.data, rhs.data, out.data, m, n, k);
    require(cudaGetLastError());
    require(cudaMemcpy(c, out.data, sizeof(float) * m * n, cudaMemcpyDeviceToHost));
    return cudaSuccess;
}
