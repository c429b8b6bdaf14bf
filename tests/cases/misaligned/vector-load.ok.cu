// Its faulty twin, put right.
#include <stdio.h>
#include <stdlib.h>

__global__ void first_of_four(const float *x, float *y, int n)
{
    int i = threadIdx.x;
    float4 four = *(const float4 *)(x + i / 4 * 4);
    y[i] = four.x + four.y;
}

int main()
{
    const int n = 64;
    float x[n], y[n] = {0}, *d_x, *d_y;
    for (int i = 0; i < n; i++) x[i] = i % 17;
    cudaMalloc(&d_x, sizeof x);
    cudaMalloc(&d_y, sizeof y);
    cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
    first_of_four<<<1, n>>>(d_x, d_y, n);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFree(d_y);
    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += y[i] != x[i / 4 * 4] + x[i / 4 * 4 + 1];
    return wrong != 0;
}
