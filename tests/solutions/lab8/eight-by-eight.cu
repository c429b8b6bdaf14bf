// Tiles of 128 with patches of 8 x 8, and the tile of a stored turned round.
#include <cuda_runtime.h>
#include <stdexcept>

static void require(cudaError_t status) { if (status) throw std::runtime_error(cudaGetErrorString(status)); }

template <int EDGE, int STEP, int EACH>
__global__ void big(const float *p, const float *q, float *out, int height, int width, int inner)
{
    __shared__ float ps[STEP][EDGE], qs[STEP][EDGE];
    const int id = threadIdx.y * blockDim.x + threadIdx.x;
    const int y0 = blockIdx.y * EDGE;
    const int x0 = blockIdx.x * EDGE;
    float acc[EACH][EACH] = {};
    for (int z0 = 0; z0 < inner; z0 += STEP) {
        for (int slot = id; slot < STEP * EDGE; slot += blockDim.x * blockDim.y) {
            const int z = slot / EDGE, e = slot % EDGE;
            ps[z][e] = y0 + e < height && z0 + z < inner ? p[(y0 + e) * inner + z0 + z] : 0.f;
            qs[z][e] = x0 + e < width && z0 + z < inner ? q[(z0 + z) * width + x0 + e] : 0.f;
        }
        __syncthreads();
        for (int z = 0; z < STEP; z++) {
            float across[EACH];
            for (int j = 0; j < EACH; j++) across[j] = qs[z][threadIdx.x * EACH + j];
            for (int i = 0; i < EACH; i++) {
                const float down = ps[z][threadIdx.y * EACH + i];
                for (int j = 0; j < EACH; j++) acc[i][j] += down * across[j];
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < EACH; i++) {
        for (int j = 0; j < EACH; j++) {
            const int y = y0 + threadIdx.y * EACH + i;
            const int x = x0 + threadIdx.x * EACH + j;
            if (y < height && x < width) out[y * width + x] = acc[i][j];
        }
    }
}

cudaError_t matmul_register(const float *a, const float *b, float *c, int m, int n, int k)
{
    float *p, *q, *out;
    require(cudaMalloc(&p, sizeof(float) * m * k));
    require(cudaMalloc(&q, sizeof(float) * k * n));
    require(cudaMalloc(&out, sizeof(float) * m * n));
    require(cudaMemcpy(p, a, sizeof(float) * m * k, cudaMemcpyHostToDevice));
    require(cudaMemcpy(q, b, sizeof(float) * k * n, cudaMemcpyHostToDevice));
    dim3 threads(16, 16);
    dim3 tiles((n + 127) / 128, (m + 127) / 128);
    big<128, 8, 8><<<tiles, threads>>>(p, q, out, m, n, k);
    require(cudaGetLastError());
    require(cudaMemcpy(c, out, sizeof(float) * m * n, cudaMemcpyDeviceToHost));
    require(cudaFree(p));
    require(cudaFree(q));
    require(cudaFree(out));
    return cudaSuccess;
}
