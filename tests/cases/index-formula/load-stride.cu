// The input alone has the wrong stride, and stays in bounds.
#include <stdio.h>
#include <stdlib.h>

__global__ void bump(const int *in, int *out, int height, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = in[y * height + x] + 1; // error[index-formula]: does not fit `in`
}

int main()
{
    const int rows = 40, cols = 72;
    static int in[rows * cols], out[rows * cols];
    for (int i = 0; i < rows * cols; i++) in[i] = i;
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof out);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);
    dim3 block(16, 8);
    dim3 grid((cols + 15) / 16, (rows + 7) / 8);
    bump<<<grid, block>>>(d_in, d_out, rows, cols);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    cudaFree(d_in);
    cudaFree(d_out);
    int wrong = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++) wrong += out[r * cols + c] != in[r * cols + c] + 1;
    return wrong != 0;
}
