// Adds up each row of a matrix, and then each column.
#include "../example.h"

__global__ void add_row(const int *matrix, int rows, int cols)
{
    int row = threadIdx.x, sum = 0;
    for (int i = 0; i < cols; i++) sum += matrix[row * cols + i];
    printf("row %d adds up to %d\n", row, sum);
}

__global__ void add_column(const int *matrix, int rows, int cols)
{
    int col = threadIdx.x, sum = 0;
    for (int i = 0; i < rows; i++) sum += matrix[i * cols + col];
    printf("column %d adds up to %d\n", col, sum);
}

int main()
{
    int matrix[3 * 4] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    int *d_matrix = upload(matrix, 3 * 4);
    add_row<<<1, 3>>>(d_matrix, 3, 4);
    CUDA_CHECK(cudaGetLastError());
    add_column<<<1, 4>>>(d_matrix, 3, 4);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaFree(d_matrix));
}
