// Each launch fills one piece, and the whole buffer comes back every time.
__global__ void number(int *cells, int start, int n)
{
    int i = start + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) cells[i] = i;
}

int main()
{
    const int n = 300;
    int host[n], *cells;
    cudaMalloc(&cells, sizeof host);
    for (int start = 0; start < n; start += 128) {
        number<<<2, 64>>>(cells, start, n);
        cudaMemcpy(host, cells, sizeof host, cudaMemcpyDeviceToHost);
    }
    cudaFree(cells);
    return host[n - 1] != n - 1;
}
