// A tile is read straight after it is written.
#include <stdio.h>
#include <stdlib.h>

__global__ void reverse(const float *x, float *y)
{
    __shared__ float tile[64];
    int t = threadIdx.x;
    tile[t] = x[t];
    y[t] = tile[63 - t]; // error[missing-sync]: before another thread has written it
}

int main()
{
    const int n = 64;
    float x[n], y[n] = {0}, *d_x, *d_y;
    for (int i = 0; i < n; i++) x[i] = i % 17;
    cudaMalloc(&d_x, sizeof x);
    cudaMalloc(&d_y, sizeof y);
    cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
    reverse<<<1, n>>>(d_x, d_y);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);
    cudaFree(d_x);
    cudaFree(d_y);
    int wrong = 0;
    for (int i = 0; i < n; i++) wrong += y[i] != x[63 - i];
    return wrong != 0;
}
