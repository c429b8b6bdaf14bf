// Should fill in a times table of 3 rows and 9 columns.
#include "../example.h"

__global__ void times_table(int *table, int cols)
{
    int col = threadIdx.x;
    int row = threadIdx.y;
    table[col * cols + row] = (row + 1) * (col + 1);
}

int main()
{
    int table[3 * 9] = {0};
    int *d_table = upload(table, 3 * 9);
    times_table<<<1, dim3(9, 3)>>>(d_table, 9);
    CUDA_CHECK(cudaGetLastError());
    download(table, d_table, 3 * 9);
    show(table, 3, 9);
}

// cugrade reports index-formula on line 8
