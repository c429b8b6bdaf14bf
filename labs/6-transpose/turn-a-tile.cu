// One block turns one 4 x 4 tile round in shared memory.
#include "../example.h"

__global__ void turn(int *square)
{
    __shared__ int tile[4][4];
    int tx = threadIdx.x, ty = threadIdx.y;
    tile[ty][tx] = square[ty * 4 + tx]; // read along a row
    __syncthreads();
    square[ty * 4 + tx] = tile[tx][ty]; // write along a row too
}

int main()
{
    int square[16];
    for (int i = 0; i < 16; i++) square[i] = i;
    int *d_square = upload(square, 16);
    turn<<<1, dim3(4, 4)>>>(d_square);
    CUDA_CHECK(cudaGetLastError());
    download(square, d_square, 16);
    show(square, 4, 4);
}
