// Should add up each row of a matrix with 2 rows and 3 columns.
#include "../example.h"

__global__ void row_sums(const int *matrix, int *sums, int cols)
{
    int row = threadIdx.x;
    for (int i = 0; i < cols; i++) {
        sums[row] += matrix[row * cols + i];
    }
}

int main()
{
    int matrix[2 * 3] = {1, 2, 3, 4, 5, 6};
    int *d_matrix = upload(matrix, 2 * 3);
    int *d_sums = allocate(2);
    row_sums<<<1, 2>>>(d_matrix, d_sums, 3);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(d_matrix));

    int sums[2], wanted[2] = {6, 15};
    download(sums, d_sums, 2);
    return compare(sums, wanted, 2);
}

// cugrade reports uninitialized-read on line 8
