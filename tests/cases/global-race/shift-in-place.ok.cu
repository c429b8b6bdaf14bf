// Its faulty twin, put right.
#include <stdio.h>
#include <stdlib.h>

__global__ void shift(float *x, float *y, int n)
{
    int i = blockIdx.x;
    y[i] = x[(i + 1) % n];
}

int main()
{
    const int n = 40;
    float x[n], y[n] = {0}, *d_x, *d_y;
    for (int i = 0; i < n; i++) x[i] = i % 17;
    cudaMalloc(&d_x, sizeof x);
    cudaMalloc(&d_y, sizeof y);
    cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
    shift<<<n, 1>>>(d_x, d_y, n);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFree(d_y);
    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += y[i] != x[(i + 1) % n];
    return wrong != 0;
}
