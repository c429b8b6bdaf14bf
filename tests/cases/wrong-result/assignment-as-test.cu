__global__ void identity(int *cells)
{
    int row = threadIdx.y, col = threadIdx.x, index = row * 2 + col, value = 0;
    if (row = col) value = 1; // error[wrong-result]: assigns where it should compare
    cells[index] = value;
}

int main()
{
    int cells[4], *d_cells;
    cudaMalloc(&d_cells, sizeof cells);
    identity<<<1, dim3(2, 2)>>>(d_cells);
    cudaMemcpy(cells, d_cells, sizeof cells, cudaMemcpyDeviceToHost);
    return cells[0] != 1 || cells[1] != 0 || cells[2] != 0 || cells[3] != 1;
}
