// Four threads fill a 4 x 4 times table, a 2 x 2 patch each.
#include "../example.h"

#define PATCH 2
#define SIDE 2

__global__ void times_table(int *table)
{
    __shared__ int down[4], across[4];
    int tx = threadIdx.x, ty = threadIdx.y;
    int cell = ty * SIDE + tx;
    down[cell] = cell + 1;
    across[cell] = 10 * (cell + 1);
    __syncthreads();

    int from_down[PATCH], from_across[PATCH];
    for (int i = 0; i < PATCH; i++) { // 2 * PATCH shared loads
        from_down[i] = down[i * SIDE + ty];
        from_across[i] = across[i * SIDE + tx];
    }
    for (int i = 0; i < PATCH; i++) { // PATCH * PATCH products
        for (int j = 0; j < PATCH; j++) {
            int row = i * SIDE + ty, col = j * SIDE + tx;
            table[row * 4 + col] = from_down[i] * from_across[j];
        }
    }
}

int main()
{
    int table[16], *d_table = allocate(16);
    times_table<<<1, dim3(SIDE, SIDE)>>>(d_table);
    CUDA_CHECK(cudaGetLastError());
    download(table, d_table, 16);
    show(table, 4, 4);
}
