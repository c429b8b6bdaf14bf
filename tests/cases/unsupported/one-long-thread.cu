// Right, but one thread does more than the simulator allows a block.
#define ROUNDS (1 << 26)

__global__ void count(int *total, int rounds)
{
    int i = threadIdx.x, stride = blockDim.x * gridDim.x, sum = 0;
    while (i < rounds) { // warning[unsupported]: too long to simulate whole
        sum++;
        i += stride;
    }
    *total = sum;
}

int main()
{
    int *total;
    cudaMalloc(&total, sizeof(int));
    count<<<1, 1>>>(total, ROUNDS);
    return cudaFree(total);
}
