// A thread for each entry of the matrix, atomic additions, and a stream.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

__global__ void entries(const float *m, const float *v, float *w, int nr, int nc)
{
    int c = blockIdx.x * blockDim.x + threadIdx.x;
    int r = blockIdx.y * blockDim.y + threadIdx.y;
    if (r < nr && c < nc) {
        atomicAdd(w + r, m[r * nc + c] * v[c]);
    }
}

cudaError_t matvec_loop(const float *a, const float *xs, float *ys, int rows, int cols, int count)
{
    const size_t m_size = rows * cols * sizeof(float);
    const size_t v_size = cols * sizeof(float);
    const size_t w_size = rows * sizeof(float);
    cudaStream_t queue;
    float *m, *v, *w;
    TRY(cudaStreamCreate(&queue));
    TRY(cudaMalloc(&m, m_size));
    TRY(cudaMalloc(&v, v_size));
    TRY(cudaMalloc(&w, w_size));
    TRY(cudaMemcpyAsync(m, a, m_size, cudaMemcpyHostToDevice, queue));
    dim3 block(16, 16);
    dim3 grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    for (int i = 0; i < count; i++) {
        const float *source = &xs[i * cols];
        float *target = &ys[i * rows];
        TRY(cudaMemcpyAsync(v, source, v_size, cudaMemcpyHostToDevice, queue));
        TRY(cudaMemsetAsync(w, 0, w_size, queue));
        entries<<<grid, block, 0, queue>>>(m, v, w, rows, cols);
        TRY(cudaGetLastError());
        TRY(cudaMemcpyAsync(target, w, w_size, cudaMemcpyDeviceToHost, queue));
    }
    TRY(cudaStreamSynchronize(queue));
    TRY(cudaStreamDestroy(queue));
    TRY(cudaFree(m));
    TRY(cudaFree(v));
    TRY(cudaFree(w));
    return cudaSuccess;
}
