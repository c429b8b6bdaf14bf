// Should count the threads of four blocks.
#include "../example.h"

__global__ void count_threads(int *total)
{
    if (threadIdx.x == 0) *total += blockDim.x;
}

int main()
{
    int total = 0;
    int *d_total = upload(&total, 1);
    count_threads<<<4, 32>>>(d_total);
    CUDA_CHECK(cudaGetLastError());
    download(&total, d_total, 1);
    printf("%d threads\n", total);
}

// cugrade reports global-race on line 6
