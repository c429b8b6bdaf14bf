// Its faulty twin, put right.
#include <stdio.h>
#include <stdlib.h>

__global__ void sum(const int *values, int *total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(total, values[i]);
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
