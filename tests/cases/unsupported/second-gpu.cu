// Right on a machine with two GPUs.
int main()
{
    int *cells;
    if (cudaSetDevice(1) != cudaSuccess) return 1; // warning[unsupported]: several GPUs
    cudaMalloc(&cells, sizeof(int));
    return cudaFree(cells);
}
