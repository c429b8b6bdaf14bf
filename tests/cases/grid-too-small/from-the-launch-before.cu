// The grid is right for the first array, and is used again for a longer one.
__global__ void number(int *cells, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) cells[i] = i;
}

int main()
{
    int cells[100], *d_short, *d_long, blocks = (40 + 31) / 32;
    cudaMalloc(&d_short, 40 * sizeof(int));
    cudaMalloc(&d_long, sizeof cells);
    number<<<blocks, 32>>>(d_short, 40);
    number<<<blocks, 32>>>(d_long, 100); // error[grid-too-small]: only 64 of the 100
    cudaMemcpy(cells, d_long, sizeof cells, cudaMemcpyDeviceToHost);
}
