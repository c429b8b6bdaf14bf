// However often one array races, another's race in the last block is still found.
__global__ void work(int *cells, int *flag)
{
    __shared__ int sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    for (int i = 0; i < 200; i++) sum += threadIdx.x; // error[missing-sync]: updates are lost
    __syncthreads();
    if (threadIdx.x == 0) cells[blockIdx.x] = sum;
    if (threadIdx.x == 0 && blockIdx.x == 0) *flag = 1;
    if (threadIdx.x == 0 && blockIdx.x == 31) cells[31] = *flag; // error[global-race]: one block reads
}

int main()
{
    int *cells, *flag;
    cudaMalloc(&cells, 32 * sizeof(int));
    cudaMalloc(&flag, sizeof(int));
    work<<<32, 256>>>(cells, flag);
    return cudaDeviceSynchronize();
}
