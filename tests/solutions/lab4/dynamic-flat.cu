// Both tiles in one flat dynamic array, with the barrier before the refill.
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

__global__ void tiled(const float *lhs, const float *rhs, float *out, int height, int width, int inner)
{
    extern __shared__ float pool[];
    const int side = blockDim.x;
    float *lhsTile = pool;
    float *rhsTile = pool + side * side;
    const int lx = threadIdx.x;
    const int ly = threadIdx.y;
    const int gx = blockIdx.x * side + lx;
    const int gy = blockIdx.y * side + ly;

    double total = 0.0;
    for (int offset = 0; offset < inner; offset += side) {
        const int lhsCol = offset + lx;
        const int rhsRow = offset + ly;
        __syncthreads();
        lhsTile[ly * side + lx] = gy < height && lhsCol < inner ? lhs[gy * inner + lhsCol] : 0.0f;
        rhsTile[ly * side + lx] = rhsRow < inner && gx < width ? rhs[rhsRow * width + gx] : 0.0f;
        __syncthreads();
        for (int s = 0; s < side; s++) {
            total += lhsTile[ly * side + s] * rhsTile[s * side + lx];
        }
    }
    if (gy >= height || gx >= width) return;
    out[gy * width + gx] = total;
}

cudaError_t matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    const size_t lhsBytes = sizeof(float) * m * k;
    const size_t rhsBytes = sizeof(float) * k * n;
    const size_t outBytes = sizeof(float) * m * n;
    float *lhs, *rhs, *out;
    require(cudaMalloc(&lhs, lhsBytes));
    require(cudaMalloc(&rhs, rhsBytes));
    require(cudaMalloc(&out, outBytes));
    require(cudaMemcpy(lhs, a, lhsBytes, cudaMemcpyHostToDevice));
    require(cudaMemcpy(rhs, b, rhsBytes, cudaMemcpyHostToDevice));
    const int side = 12;
    dim3 threads(side, side);
    dim3 blocks((n + side - 1) / side, (m + side - 1) / side);
    tiled<<<blocks, threads, 2 * side * side * sizeof(float)>>>(lhs, rhs, out, m, n, k);
    require(cudaGetLastError());
    require(cudaMemcpy(c, out, outBytes, cudaMemcpyDeviceToHost));
    require(cudaFree(lhs));
    require(cudaFree(rhs));
    require(cudaFree(out));
    return cudaSuccess;
}
