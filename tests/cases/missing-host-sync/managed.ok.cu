// Its faulty twin, put right.
#include <stdio.h>
#include <stdlib.h>

__global__ void twice(const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 2 * x[i];
}

int main()
{
    const int n = 256;
    float *x, *y;
    cudaMallocManaged(&x, n * sizeof(float));
    cudaMallocManaged(&y, n * sizeof(float));
    for (int i = 0; i < n; i++) x[i] = i;
    twice<<<2, 128>>>(x, y, n);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaDeviceSynchronize();
    printf("%g\n", y[7]);
    cudaFree(x);
    cudaFree(y);
}
