// Should add up each column of a matrix with 4 rows and 3 columns.
#include "../example.h"

__global__ void column_sums(const int *matrix, int *sums, int rows, int cols)
{
    int col = threadIdx.x;
    int sum = 0;
    for (int i = 0; i < rows; i++) {
        sum += matrix[i * rows + col];
    }
    sums[col] = sum;
}

int main()
{
    int matrix[4 * 3] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    int sums[3], wanted[3] = {22, 26, 30};
    int *d_matrix = upload(matrix, 4 * 3), *d_sums = allocate(3);
    column_sums<<<1, 3>>>(d_matrix, d_sums, 4, 3);
    CUDA_CHECK(cudaGetLastError());
    download(sums, d_sums, 3);
    CUDA_CHECK(cudaFree(d_matrix));
    return compare(sums, wanted, 3);
}

// cugrade reports index-formula on line 9
