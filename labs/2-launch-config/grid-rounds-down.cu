// Should number 100 elements.
#include "../example.h"

__global__ void number(int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = i + 1;
}

int main()
{
    const int n = 100, threads = 32;
    int out[n], wanted[n];
    for (int i = 0; i < n; i++) wanted[i] = i + 1;

    int *d_out = allocate(n);
    int blocks = n / threads;
    number<<<blocks, threads>>>(d_out, n);
    CUDA_CHECK(cudaGetLastError());
    download(out, d_out, n);
    return compare(out, wanted, n);
}

// cugrade reports grid-too-small on line 17
