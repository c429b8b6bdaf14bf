// One barrier in the loop cures all the races in the helper.
__device__ void exchange(int *pair)
{
    int first = pair[0] + 1;
    pair[0] = pair[1] + threadIdx.x; // error[missing-sync]: between the steps
    pair[1] = first;
}

__global__ void shuffle(int *cells)
{
    __shared__ int line[65];
    int t = threadIdx.x;
    for (int i = t; i < 65; i += 32) line[i] = cells[i];
    __syncthreads();
    for (int round = 0; round < 4; round++) {
        exchange(&line[2 * t + round % 2]);
    }
}

int main()
{
    int *cells;
    cudaMalloc(&cells, 65 * sizeof(int));
    cudaMemset(cells, 1, 65 * sizeof(int));
    shuffle<<<1, 32>>>(cells);
    return cudaFree(cells);
}
