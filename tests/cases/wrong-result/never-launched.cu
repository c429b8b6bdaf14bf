__global__ void negate(int *cells)
{
    cells[threadIdx.x] *= -1;
}

int main()
{
    int cells[4] = {1, 2, 3, 4}, *d_cells;
    cudaMalloc(&d_cells, sizeof cells);
    cudaMemcpy(d_cells, cells, sizeof cells, cudaMemcpyHostToDevice);
    cudaMemcpy(cells, d_cells, sizeof cells, cudaMemcpyDeviceToHost); // error[wrong-result]: has launched no kernel
    cudaFree(d_cells);
    return cells[3] != -4;
}
