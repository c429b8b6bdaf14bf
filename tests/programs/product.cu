// A tiled product in dynamic shared memory, which checks itself.
#include <stdlib.h>

#define AT(row, col, width) ((row) * (width) + (col))

__global__ void multiply(const int *a, const int *b, int *c, int rows, int cols, int depth)
{
    extern __shared__ int pool[];
    int side = blockDim.x, tx = threadIdx.x, ty = threadIdx.y;
    int *a_tile = pool;
    int *b_tile = pool + side * side;
    int row = blockIdx.y * side + ty, col = blockIdx.x * side + tx, sum = 0;
    for (int start = 0; start < depth; start += side) {
        a_tile[ty * side + tx] = row < rows ? a[row * depth + start + tx] : 0;
        b_tile[ty * side + tx] = col < cols ? b[AT(start + ty, col, cols)] : 0;
        __syncthreads();
        for (int i = 0; i < side; i++) sum += a_tile[ty * side + i] * b_tile[i * side + tx];
        __syncthreads();
    }
    if (row < rows && col < cols)
        c[row * cols + col] = sum;
}

int main()
{
    const int rows = 6, cols = 11, depth = 8;
    int a[rows * depth], b[depth * cols], c[rows * cols] = {0}, *d_a, *d_b, *d_c;
    for (int i = 0; i < rows * depth; i++) a[i] = rand() % 9;
    for (int i = 0; i < depth * cols; i++) b[i] = rand() % 9;
    cudaMalloc(&d_a, sizeof a);
    cudaMalloc(&d_b, sizeof b);
    cudaMalloc(&d_c, sizeof c);
    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
    dim3 threads(4, 4);
    dim3 blocks((cols + 3) / 4, (rows + 3) / 4);
    multiply<<<blocks, threads, 2 * 16 * sizeof(int)>>>(d_a, d_b, d_c, rows, cols, depth);
    cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++) {
            int wanted = 0;
            for (int k = 0; k < depth; k++) wanted += a[i * depth + k] * b[k * cols + j];
            if (c[i * cols + j] != wanted) return 1;
        }
}
