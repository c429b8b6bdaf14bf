// Each kernel has a mistake of its own, and nothing checks the result.
__global__ void fill(int *cells, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    cells[i] = i; // error[bounds-guard]: no guard stops `i`
}

__global__ void differences(const int *cells, int *steps, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) steps[i] = cells[3 * i] - cells[i]; // error[out-of-bounds]: past the end
}

int main()
{
    int *cells, *steps;
    cudaMalloc(&cells, 100 * sizeof(int));
    cudaMalloc(&steps, 100 * sizeof(int));
    fill<<<4, 32>>>(cells, 100);
    differences<<<4, 32>>>(cells, steps, 100);
    cudaFree(cells);
    cudaFree(steps);
}
