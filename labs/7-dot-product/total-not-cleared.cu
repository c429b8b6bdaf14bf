// Should count the blocks of a grid.
#include "../example.h"

__global__ void count_blocks(int *total)
{
    if (threadIdx.x == 0) atomicAdd(total, 1);
}

int main()
{
    int *d_total = allocate(1);
    count_blocks<<<4, 32>>>(d_total);
    CUDA_CHECK(cudaGetLastError());

    int total, wanted = 4;
    download(&total, d_total, 1);
    return compare(&total, &wanted, 1);
}

// cugrade reports uninitialized-read on line 6
