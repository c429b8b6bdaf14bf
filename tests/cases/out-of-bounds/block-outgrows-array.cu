__global__ void mirror(int *cells)
{
    __shared__ int held[32];
    held[threadIdx.x] = threadIdx.x; // error[out-of-bounds]: a block has 48 threads along x, but `held` has 32
    __syncthreads();
    cells[threadIdx.x] = held[0];
}

int main()
{
    int *cells;
    cudaMalloc(&cells, 48 * sizeof(int));
    mirror<<<1, 48>>>(cells);
    cudaFree(cells);
}
