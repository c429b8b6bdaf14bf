// Tiles of 8, counted in phases, with if and else for the edges.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) { cudaError_t e = (call); if (e != cudaSuccess) { puts(cudaGetErrorString(e)); exit(1); } }

#define TILE_WIDTH 8

__global__ void MatrixMul(float *M, float *N, float *P, int numRows, int numCols, int shared)
{
    __shared__ float Ms[TILE_WIDTH][TILE_WIDTH];
    __shared__ float Ns[TILE_WIDTH][TILE_WIDTH];
    int bx = blockIdx.x;
    int by = blockIdx.y;
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int Row = by * TILE_WIDTH + ty;
    int Col = bx * TILE_WIDTH + tx;
    int phases = (shared + TILE_WIDTH - 1) / TILE_WIDTH;

    float value = 0;
    for (int ph = 0; ph < phases; ++ph) {
        if (Row < numRows && ph * TILE_WIDTH + tx < shared)
            Ms[ty][tx] = M[Row * shared + ph * TILE_WIDTH + tx];
        else
            Ms[ty][tx] = 0;
        if (ph * TILE_WIDTH + ty < shared && Col < numCols)
            Ns[ty][tx] = N[(ph * TILE_WIDTH + ty) * numCols + Col];
        else
            Ns[ty][tx] = 0;
        __syncthreads();
        for (int e = 0; e < TILE_WIDTH; ++e)
            value += Ms[ty][e] * Ns[e][tx];
        __syncthreads();
    }
    if (Row < numRows && Col < numCols)
        P[Row * numCols + Col] = value;
}

cudaError_t matmul_tiled(const float *a, const float *b, float *c, int m, int n, int k)
{
    float *M, *N, *P;
    MUST(cudaMalloc((void **)&M, m * k * sizeof(float)));
    MUST(cudaMalloc((void **)&N, k * n * sizeof(float)));
    MUST(cudaMalloc((void **)&P, m * n * sizeof(float)));
    MUST(cudaMemcpy(M, a, m * k * sizeof(float), cudaMemcpyHostToDevice));
    MUST(cudaMemcpy(N, b, k * n * sizeof(float), cudaMemcpyHostToDevice));
    dim3 dimBlock(TILE_WIDTH, TILE_WIDTH, 1);
    dim3 dimGrid((n - 1) / TILE_WIDTH + 1, (m - 1) / TILE_WIDTH + 1, 1);
    MatrixMul<<<dimGrid, dimBlock>>>(M, N, P, m, n, k);
    MUST(cudaGetLastError());
    MUST(cudaMemcpy(c, P, m * n * sizeof(float), cudaMemcpyDeviceToHost));
    cudaFree(M);
    cudaFree(N);
    cudaFree(P);
    return cudaSuccess;
}
