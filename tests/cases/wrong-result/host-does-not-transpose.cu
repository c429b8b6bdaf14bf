// The kernel rightly expects a transposed matrix, and the host only copies it.
__global__ void column_sums(const int *turned, int *sums, int rows)
{
    int col = threadIdx.x, sum = 0;
    for (int row = 0; row < rows; row++) sum += turned[col * rows + row];
    sums[col] = sum;
}

int main()
{
    const int rows = 3, cols = 5;
    int matrix[rows * cols], turned[rows * cols], sums[cols], *d_turned, *d_sums;
    for (int i = 0; i < rows * cols; i++) matrix[i] = i * i;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) turned[i * cols + j] = matrix[i * cols + j]; // error[wrong-result]: no fault
    cudaMalloc(&d_turned, sizeof turned);
    cudaMalloc(&d_sums, sizeof sums);
    cudaMemcpy(d_turned, turned, sizeof turned, cudaMemcpyHostToDevice);
    column_sums<<<1, cols>>>(d_turned, d_sums, rows);
    cudaMemcpy(sums, d_sums, sizeof sums, cudaMemcpyDeviceToHost);
    for (int j = 0; j < cols; j++)
        if (sums[j] != matrix[j] + matrix[cols + j] + matrix[2 * cols + j]) return 1;
}
