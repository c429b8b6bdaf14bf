// The last tile is only partly filled and partly used, and a helper does the uploads.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

template <int BS>
__global__ void multiply(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float as[BS][BS], bs[BS][BS];
    int r = threadIdx.x;
    int s = threadIdx.y;
    int row = blockIdx.x * BS + r;
    int col = blockIdx.y * BS + s;
    float dot = 0.0f;
    for (int k0 = 0; k0 < k; k0 += BS) {
        int used = min(BS, k - k0);
        if (row < m && s < used) {
            as[r][s] = a[row * k + k0 + s];
        }
        if (col < n && r < used) {
            bs[r][s] = b[(k0 + r) * n + col];
        }
        __syncthreads();
        if (row < m && col < n) {
            for (int t = 0; t < used; t++) dot = fmaf(as[r][t], bs[t][s], dot);
        }
        __syncthreads();
    }
    if (row < m && col < n) c[row * n + col] = dot;
}

static cudaError_t upload(float **device, const float *host, int count)
{
    TRY(cudaMalloc(device, count * sizeof(float)));
    TRY(cudaMemcpy(*device, host, count * sizeof(float), cudaMemcpyHostToDevice));
    return cudaSuccess;
}

cudaError_t matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    float *ga, *gb, *gc;
    TRY(upload(&ga, a, m * k));
    TRY(upload(&gb, b, k * n));
    TRY(cudaMalloc(&gc, m * n * sizeof(float)));
    dim3 block(16, 16);
    dim3 grid((m + 15) / 16, (n + 15) / 16);
    multiply<16><<<grid, block>>>(ga, gb, gc, m, n, k);
    TRY(cudaPeekAtLastError());
    TRY(cudaMemcpy(c, gc, m * n * sizeof(float), cudaMemcpyDeviceToHost));
    TRY(cudaFree(ga));
    TRY(cudaFree(gb));
    TRY(cudaFree(gc));
    return cudaSuccess;
}
