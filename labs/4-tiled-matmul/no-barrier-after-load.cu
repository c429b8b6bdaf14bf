// Should reverse eight numbers by way of shared memory.
#include "../example.h"

__global__ void reverse(int *x)
{
    __shared__ int tile[8];
    int tx = threadIdx.x;
    tile[tx] = x[tx];
    x[tx] = tile[7 - tx];
}

int main()
{
    int digits[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int *d_digits = upload(digits, 8);
    reverse<<<1, 8>>>(d_digits);
    CUDA_CHECK(cudaGetLastError());
    download(digits, d_digits, 8);
    show(digits, 1, 8);
}

// cugrade reports missing-sync on line 9
