// Nothing is lost, but nothing is freed either.
int main()
{
    int *cells;
    cudaMalloc(&cells, 64); // note[leak]: only `cudaDeviceReset()` releases `cells`
    return cudaDeviceReset() != cudaSuccess;
}
