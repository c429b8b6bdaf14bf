// Its faulty twin, put right.
#include <stdio.h>
#include <stdlib.h>

__global__ void reverse(const float *x, float *y, int n)
{
    extern __shared__ float tile[];
    tile[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = tile[n - 1 - threadIdx.x];
}

int main()
{
    const int n = 64;
    float x[n], y[n] = {0}, *d_x, *d_y;
    for (int i = 0; i < n; i++) x[i] = i % 17;
    cudaMalloc(&d_x, sizeof x);
    cudaMalloc(&d_y, sizeof y);
    cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
    reverse<<<1, n, n * sizeof(float)>>>(d_x, d_y, n);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFree(d_y);
    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += y[i] != x[n - 1 - i];
    return wrong != 0;
}
