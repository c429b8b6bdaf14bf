// A warp reads down a column of a tile.
#include <stdio.h>
#include <stdlib.h>

__global__ void row_sums(int *sums)
{
    __shared__ int tile[32][32];
    for (int row = 0; row < 32; row++) tile[row][threadIdx.x] = row;
    __syncthreads();
    int sum = 0;
    for (int col = 0; col < 32; col++) sum += tile[threadIdx.x][col]; // note[bank-conflict]: same banks
    sums[threadIdx.x] = sum;
}

int main()
{
    int sums[32], *d_sums;
    cudaMalloc(&d_sums, sizeof sums);
    row_sums<<<1, 32>>>(d_sums);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost);
    cudaFree(d_sums);
}
