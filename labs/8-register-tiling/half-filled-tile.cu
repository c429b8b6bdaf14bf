// Four threads should load a tile of eight numbers, and each add it up.
#include "../example.h"

__global__ void totals(int *x)
{
    __shared__ int tile[8];
    int tx = threadIdx.x;
    tile[tx] = x[tx];
    __syncthreads();

    int sum = 0;
    for (int j = 0; j < 8; j++) sum += tile[j];
    x[tx] = sum;
}

int main()
{
    int numbers[8] = {1, 2, 3, 4, 5, 6, 7, 8}, wanted[4] = {36, 36, 36, 36};
    int *d_numbers = upload(numbers, 8);
    totals<<<1, 4>>>(d_numbers);
    CUDA_CHECK(cudaGetLastError());
    download(numbers, d_numbers, 4);
    return compare(numbers, wanted, 4);
}

// cugrade reports uninitialized-read on line 12
