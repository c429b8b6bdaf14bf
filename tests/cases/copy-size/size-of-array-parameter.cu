// An array parameter is a pointer. Nothing checks the result, and the copy is wrong all the same.
__global__ void number(int *cells)
{
    cells[threadIdx.x] = threadIdx.x;
}

void fill(int cells[20])
{
    int *d_cells;
    cudaMalloc(&d_cells, 20 * sizeof(int));
    number<<<1, 20>>>(d_cells);
    cudaMemcpy(cells, d_cells, sizeof(cells), cudaMemcpyDeviceToHost); // error[copy-size]: copies back 8 bytes
    cudaFree(d_cells);
}

int main()
{
    int cells[20];
    fill(cells);
}
