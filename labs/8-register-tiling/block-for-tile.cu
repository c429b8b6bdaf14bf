// Should number 16 elements. A block has 4 threads and covers a tile of 8.
#include "../example.h"

#define TILE 8

__global__ void number(int *out)
{
    int first = blockIdx.x * blockDim.x;
    for (int cell = threadIdx.x; cell < TILE; cell += blockDim.x) {
        out[first + cell] = blockIdx.x * TILE + cell;
    }
}

int main()
{
    int out[16] = {0}, *d_out = upload(out, 16);
    number<<<2, 4>>>(d_out);
    CUDA_CHECK(cudaGetLastError());
    download(out, d_out, 16);
    show(out, 1, 16);
}

// cugrade reports index-formula on line 8
