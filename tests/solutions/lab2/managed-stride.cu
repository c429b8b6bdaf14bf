// Managed memory, a grid-stride loop, and exceptions.
#include <algorithm>
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

__global__ void add(int n, const float *x, const float *y, float *z)
{
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = blockDim.x * gridDim.x;
    for (int i = index; i < n; i += stride) {
        z[i] = x[i] + y[i];
    }
}

cudaError_t matrix_add(const float *a, const float *b, float *c, int rows, int cols)
{
    int n = rows * cols;
    float *x, *y, *z;
    require(cudaMallocManaged(&x, n * sizeof(float)));
    require(cudaMallocManaged(&y, n * sizeof(float)));
    require(cudaMallocManaged(&z, n * sizeof(float)));
    std::copy(a, a + n, x);
    std::copy(b, b + n, y);
    add<<<4, 64>>>(n, x, y, z);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    std::copy(z, z + n, c);
    cudaFree(x);
    cudaFree(y);
    cudaFree(z);
    return cudaSuccess;
}
