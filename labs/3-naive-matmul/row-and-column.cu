// One thread adds up a row of a matrix, and another a column.
#include "../example.h"

__global__ void walk(const int *matrix, int rows, int cols, int row, int col)
{
    int sum = 0;
    if (threadIdx.x == 0) {
        for (int i = 0; i < cols; i++) sum += matrix[row * cols + i];
        printf("row %d adds up to %d\n", row, sum);
    } else {
        for (int i = 0; i < rows; i++) sum += matrix[i * cols + col];
        printf("column %d adds up to %d\n", col, sum);
    }
}

int main()
{
    int matrix[3 * 4] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    show(matrix, 3, 4);
    int *d_matrix = upload(matrix, 3 * 4);
    walk<<<1, 2>>>(d_matrix, 3, 4, 1, 2);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(d_matrix));
}
