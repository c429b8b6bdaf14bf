// In the first block, the stride is 0.
__global__ void count(int *total, int rounds)
{
    int stride = blockDim.x * blockIdx.x, sum = 0;
    for (int i = threadIdx.x; i < rounds; i += stride) sum++; // error[timeout]: does not end
    atomicAdd(total, sum);
}

int main()
{
    int *total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    count<<<2, 256>>>(total, 1000);
    return cudaFree(total);
}
