// Three blocks of four threads share out ten elements.
#include "../example.h"

__global__ void introduce(int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        printf("block %d, thread %d: element %d\n", blockIdx.x, threadIdx.x, i);
    }
}

int main()
{
    introduce<<<3, 4>>>(10);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}
