// The race shows from both of its sides, and is one mistake.
__global__ void share_out(int *cells)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&cells[64], cells[i]); // error[global-race]: while another may be writing it
    __syncthreads();
    cells[i] -= cells[64];
}

int main()
{
    int *cells;
    cudaMalloc(&cells, 65 * sizeof(int));
    cudaMemset(cells, 1, 65 * sizeof(int));
    share_out<<<2, 32>>>(cells);
    return cudaFree(cells);
}
