// A warp for each row, reduced by shuffles, on managed memory.
#include <cstring>
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

__global__ void warp_rows(const float *matrix, const float *in, float *out, int height, int width)
{
    int lane = threadIdx.x;
    int r = blockIdx.x * blockDim.y + threadIdx.y;
    if (r >= height) return;
    float partial = 0.0f;
    for (int c = lane; c < width; c += 32) {
        partial += matrix[r * width + c] * in[c];
    }
    for (int delta = 16; delta > 0; delta /= 2) {
        partial += __shfl_down_sync(0xffffffff, partial, delta);
    }
    if (lane == 0) out[r] = partial;
}

cudaError_t matvec_loop(const float *a, const float *xs, float *ys, int rows, int cols, int count)
{
    float *matrix, *in, *out;
    require(cudaMallocManaged(&matrix, sizeof(float) * rows * cols));
    require(cudaMallocManaged(&in, sizeof(float) * cols));
    require(cudaMallocManaged(&out, sizeof(float) * rows));
    std::memcpy(matrix, a, sizeof(float) * rows * cols);
    dim3 warps(32, 4);
    for (int which = 0; which < count; ++which) {
        std::memcpy(in, xs + which * cols, sizeof(float) * cols);
        warp_rows<<<(rows + 3) / 4, warps>>>(matrix, in, out, rows, cols);
        require(cudaGetLastError());
        require(cudaDeviceSynchronize());
        std::memcpy(ys + which * rows, out, sizeof(float) * rows);
    }
    require(cudaFree(matrix));
    require(cudaFree(in));
    require(cudaFree(out));
    return cudaSuccess;
}
