// Pitched allocations, with the rows found by byte offsets.
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t code = (call); if (code != cudaSuccess) return code; } while (0)

__global__ void add_rows(const float *left, const float *right, float *out, size_t pitch, int height, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) {
        const float *l = (const float *)((const char *)left + y * pitch);
        const float *r = (const float *)((const char *)right + y * pitch);
        float *o = (float *)((char *)out + y * pitch);
        o[x] = l[x] + r[x];
    }
}

cudaError_t matrix_add(const float *a, const float *b, float *c, int rows, int cols)
{
    size_t line = cols * sizeof(float), pitch;
    float *pa, *pb, *pc;
    TRY(cudaMallocPitch(&pa, &pitch, line, rows));
    TRY(cudaMallocPitch(&pb, &pitch, line, rows));
    TRY(cudaMallocPitch(&pc, &pitch, line, rows));
    TRY(cudaMemcpy2D(pa, pitch, a, line, line, rows, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy2D(pb, pitch, b, line, line, rows, cudaMemcpyHostToDevice));
    dim3 tile(16, 16);
    dim3 tiles((cols + 15) / 16, (rows + 15) / 16);
    add_rows<<<tiles, tile>>>(pa, pb, pc, pitch, rows, cols);
    TRY(cudaGetLastError());
    TRY(cudaMemcpy2D(c, line, pc, pitch, line, rows, cudaMemcpyDeviceToHost));
    TRY(cudaFree(pa));
    TRY(cudaFree(pb));
    TRY(cudaFree(pc));
    return cudaSuccess;
}
