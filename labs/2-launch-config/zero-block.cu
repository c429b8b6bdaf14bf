// Should greet you from each thread of a flat block.
#include "../example.h"

__global__ void greet()
{
    printf("hello from (%d, %d)\n", threadIdx.x, threadIdx.y);
}

int main()
{
    dim3 block(2, 2, 0);
    greet<<<1, block>>>();
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}

// cugrade reports launch-invalid on line 11
