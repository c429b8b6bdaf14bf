// The kernel is right, and the comparison is not.
#include <stdio.h>
#include <stdlib.h>

__global__ void twice(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}

int main()
{
    const int n = 1000;
    float x[n], y[n] = {0}, *d_x, *d_y;
    for (int i = 0; i < n; i++) x[i] = i % 17;
    cudaMalloc(&d_x, sizeof x);
    cudaMalloc(&d_y, sizeof y);
    cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
    twice<<<(n + 127) / 128, 128>>>(d_x, d_y, n);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFree(d_y);
    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += y[i] != 2 + x[i]; // error[wrong-result]: although its kernels ran with no fault
    return wrong != 0;
}
