// Everything is uploaded at once, and each launch gets pointers into it.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

__global__ void gemv(const float *A, const float *x, float *y, int M, int N)
{
    int i = threadIdx.x + blockDim.x * blockIdx.x;
    if (i >= M) return;
    double acc = 0;
    for (int j = 0; j < N; j++)
        acc += A[i * N + j] * x[j];
    y[i] = acc;
}

cudaError_t matvec_loop(const float *a, const float *xs, float *ys, int rows, int cols, int count)
{
    float *dA, *dX, *dY;
    MUST(cudaMalloc((void **)&dA, rows * cols * sizeof(float)));
    MUST(cudaMalloc((void **)&dX, count * cols * sizeof(float)));
    MUST(cudaMalloc((void **)&dY, count * rows * sizeof(float)));
    MUST(cudaMemcpy(dA, a, rows * cols * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaMemcpy(dX, xs, count * cols * sizeof(float), cudaMemcpyHostToDevice));
    dim3 block(64);
    dim3 grid((rows + 63) / 64);
    for (int v = 0; v < count; v++) {
        gemv<<<grid, block>>>(dA, dX + v * cols, dY + v * rows, rows, cols);
        MUST(cudaGetLastError());
    }
    MUST(cudaMemcpy(ys, dY, count * rows * sizeof(float), cudaMemcpyDeviceToHost));
    cudaFree(dA);
    cudaFree(dX);
    cudaFree(dY);
    return cudaSuccess;
}
