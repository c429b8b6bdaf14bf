// Should negate four numbers.
#include "../example.h"

__global__ void negate(int *x)
{
    x[threadIdx.x] = -x[threadIdx.x];
}

int main()
{
    int x[4] = {1, 2, 3, 4};
    int *d_x = upload(x, 4);
    negate<<<1, 4>>>(x);
    CUDA_CHECK(cudaGetLastError());
    download(x, d_x, 4);
    show(x, 1, 4);
}

// cugrade reports host-pointer on line 13
