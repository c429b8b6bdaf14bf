// One thread of each block adds to one word.
#include <stdio.h>
#include <stdlib.h>

__global__ void sum(const int *values, int *total, int n)
{
    __shared__ int part[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? values[i] : 0;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (t < half) part[t] += part[t + half];
        __syncthreads();
    }
    if (t == 0) total[0] = total[0] + part[0]; // error[global-race]: needs an atomic
}

int main()
{
    const int n = 700;
    int values[n], total = 0, wanted = 0, *d_values, *d_total;
    for (int i = 0; i < n; i++) wanted += values[i] = i % 9 + 1;
    cudaMalloc(&d_values, sizeof values);
    cudaMalloc(&d_total, sizeof(int));
    cudaMemcpy(d_values, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemset(d_total, 0, sizeof(int));
    sum<<<(n + 255) / 256, 256>>>(d_values, d_total, n);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(d_values);
    cudaFree(d_total);
    return total != wanted;
}
