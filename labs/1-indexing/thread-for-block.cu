// Should store the square of each index.
#include "../example.h"

__global__ void squares(int *out)
{
    int i = threadIdx.x * blockDim.x + threadIdx.x;
    out[i] = i * i;
}

int main()
{
    int out[16] = {0};
    int *d_out = upload(out, 16);
    squares<<<4, 4>>>(d_out);
    CUDA_CHECK(cudaGetLastError());
    download(out, d_out, 16);
    show(out, 1, 16);
}

// cugrade reports index-formula on line 6
