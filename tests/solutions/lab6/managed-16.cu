// Tiles of 16, turned as they are stored, on managed memory.
#include <cstring>
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

#define B 16

__global__ void turn(const float *from, float *to, int h, int w)
{
    __shared__ float s[B][B + 1];
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    s[threadIdx.x][threadIdx.y] = (i < h && j < w) ? from[i * w + j] : 0.0f;
    __syncthreads();
    int p = blockIdx.x * blockDim.x + threadIdx.y;
    int q = blockIdx.y * blockDim.y + threadIdx.x;
    if (p >= w || q >= h) return;
    to[p * h + q] = s[threadIdx.y][threadIdx.x];
}

cudaError_t transpose(const float *a, float *t, int rows, int cols)
{
    float *from, *to;
    require(cudaMallocManaged(&from, sizeof(float) * rows * cols));
    require(cudaMallocManaged(&to, sizeof(float) * rows * cols));
    std::memcpy(from, a, sizeof(float) * rows * cols);
    dim3 block(B, B);
    dim3 grid((cols + B - 1) / B, (rows + B - 1) / B);
    turn<<<grid, block>>>(from, to, rows, cols);
    require(cudaGetLastError());
    require(cudaDeviceSynchronize());
    std::memcpy(t, to, sizeof(float) * rows * cols);
    require(cudaFree(from));
    require(cudaFree(to));
    return cudaSuccess;
}
