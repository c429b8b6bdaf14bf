// The function that launches returns its errors, and forgets to return success.
__global__ void mark(int *cell)
{
    *cell = 1;
}

cudaError_t fetch_mark(int *mark_out)
{
    int *cell;
    cudaError_t status = cudaMalloc(&cell, sizeof(int));
    if (status != cudaSuccess) return status;
    mark<<<1, 1>>>(cell);
    cudaMemcpy(mark_out, cell, sizeof(int), cudaMemcpyDeviceToHost);
    cudaFree(cell);
} // error[missing-return]: `fetch_mark`

int main()
{
    int value = 0;
    return fetch_mark(&value) != cudaSuccess;
}
