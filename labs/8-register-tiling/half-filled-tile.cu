// Four threads should fill a tile with the numbers 1 to 8, and each add it up.
#include "../example.h"

__global__ void totals(int *sums)
{
    __shared__ int tile[8];
    int tx = threadIdx.x;
    tile[tx] = tx + 1;
    __syncthreads();

    int sum = 0;
    for (int j = 0; j < 8; j++) sum += tile[j];
    sums[tx] = sum;
}

int main()
{
    int sums[4], wanted[4] = {36, 36, 36, 36};
    int *d_sums = allocate(4);
    totals<<<1, 4>>>(d_sums);
    CUDA_CHECK(cudaGetLastError());
    download(sums, d_sums, 4);
    return compare(sums, wanted, 4);
}

// cugrade reports uninitialized-read on line 12
