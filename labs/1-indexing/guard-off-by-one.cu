// Should count down from 10 to 1.
#include "../example.h"

__global__ void count_down(int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > n) return;
    out[i] = n - i;
}

int main()
{
    int numbers[10];
    int *d_numbers = allocate(10);
    count_down<<<3, 4>>>(d_numbers, 10);
    CUDA_CHECK(cudaGetLastError());
    download(numbers, d_numbers, 10);
    show(numbers, 1, 10);
}

// cugrade reports bounds-guard on line 7
