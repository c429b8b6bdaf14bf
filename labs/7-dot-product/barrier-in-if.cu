// Should add up the numbers from 1 to 8.
#include "../example.h"

__global__ void add_up(int *total)
{
    __shared__ int sums[8];
    int tx = threadIdx.x;
    sums[tx] = tx + 1;
    __syncthreads();

    for (int half = 4; half > 0; half /= 2) {
        if (tx < half) {
            sums[tx] += sums[tx + half];
            __syncthreads();
        }
    }
    if (tx == 0) *total = sums[0];
}

int main()
{
    int total, *d_total = allocate(1);
    add_up<<<1, 8>>>(d_total);
    CUDA_CHECK(cudaGetLastError());
    download(&total, d_total, 1);
    printf("%d\n", total);
}

// cugrade reports barrier-divergence on line 14
