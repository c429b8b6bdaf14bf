// The race does not account for the input that is never uploaded.
__global__ void total(const int *values, int *sum)
{
    *sum += values[threadIdx.x]; // error[global-race]: updates are lost
}

int main()
{
    int sum = 0, *d_values, *d_sum;
    cudaMalloc(&d_values, 64 * sizeof(int));
    cudaMalloc(&d_sum, sizeof(int));
    cudaMemset(d_sum, 0, sizeof(int));
    total<<<1, 64>>>(d_values, d_sum); // error[missing-copy]: `d_values`, but nothing was copied
    cudaMemcpy(&sum, d_sum, sizeof(int), cudaMemcpyDeviceToHost);
    return sum != 64;
}
