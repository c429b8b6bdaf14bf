// The five steps of every CUDA program, to double ten numbers.
#include "../example.h"

__global__ void twice(int *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) x[i] *= 2;
}

int main()
{
    const int n = 10;
    int x[n] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    size_t bytes = n * sizeof(int);

    int *d_x;
    CUDA_CHECK(cudaMalloc(&d_x, bytes));                           // 1
    CUDA_CHECK(cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice)); // 2

    int threads = 4;
    int blocks = (n + threads - 1) / threads;
    twice<<<blocks, threads>>>(d_x, n);                            // 3
    CUDA_CHECK(cudaGetLastError());

    CUDA_CHECK(cudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost)); // 4
    CUDA_CHECK(cudaFree(d_x));                                     // 5
    show(x, 1, n);
}
