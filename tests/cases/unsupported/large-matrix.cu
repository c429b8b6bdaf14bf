// Right on a GPU with more memory than the simulator has. The null pointers that follow are no mistake.
__global__ void clear(float *cells)
{
    cells[threadIdx.x] = 0;
}

int main()
{
    const size_t side = 32768;
    float *cells;
    cudaMalloc(&cells, side * side * sizeof(float)); // warning[unsupported]: bytes of device memory that cugrade has
    clear<<<1, 32>>>(cells);
    cudaFree(cells);
}
