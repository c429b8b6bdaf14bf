// Works today, but would print 0 and no error if its launch were ever refused.
#include "../example.h"

__global__ void answer(int *out)
{
    *out = 42;
}

int main()
{
    int out = 0;
    int *d_out = upload(&out, 1);
    answer<<<1, 1>>>(d_out);
    CUDA_CHECK(cudaDeviceSynchronize());
    download(&out, d_out, 1);
    printf("%d\n", out);
}

// cugrade reports unchecked-error on line 13
