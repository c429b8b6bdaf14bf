// Adds up each row of sixteen 32 x 32 tiles correctly, but slowly.
#include "../example.h"

const int TILES = 16;

__global__ void row_sums(int *sums)
{
    __shared__ int tile[32][32];
    int tx = threadIdx.x;
    for (int row = 0; row < 32; row++) tile[row][tx] = row;
    __syncthreads();

    int sum = 0;
    for (int col = 0; col < 32; col++) sum += tile[tx][col];
    sums[blockIdx.x * 32 + tx] = sum;
}

int main()
{
    int sums[TILES * 32];
    int *d_sums = allocate(TILES * 32);
    row_sums<<<TILES, 32>>>(d_sums);
    CUDA_CHECK(cudaGetLastError());
    download(sums, d_sums, TILES * 32);
    show(sums, 1, 8);
}

// cugrade reports bank-conflict on line 14
