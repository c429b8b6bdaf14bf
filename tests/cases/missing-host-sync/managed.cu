// The host reads managed memory at once.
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
    printf("%g\n", y[7]); // error[missing-host-sync]: reads `y` while a kernel may still be writing it
    cudaFree(x);
    cudaFree(y);
}
