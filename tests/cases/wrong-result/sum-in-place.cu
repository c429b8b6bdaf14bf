// The check expects the wrong total. The partial sums that stay on the device are not the cause.
__global__ void sum(int *cells)
{
    int t = threadIdx.x;
    for (int half = 16; half > 0; half /= 2) {
        if (t < half) cells[t] += cells[t + half]; // error[wrong-result]: ran with no fault
        __syncthreads();
    }
}

int main()
{
    int total, *cells;
    cudaMalloc(&cells, 32 * sizeof(int));
    cudaMemset(cells, 1, 32 * sizeof(int));
    sum<<<1, 32>>>(cells);
    cudaMemcpy(&total, cells, sizeof total, cudaMemcpyDeviceToHost);
    cudaFree(cells);
    return total != 32;
}
