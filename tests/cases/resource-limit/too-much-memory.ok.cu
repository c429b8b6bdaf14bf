// Its faulty twin, put right.
int main()
{
    char *buffer;
    if (cudaMalloc(&buffer, (size_t)1 << 10) != cudaSuccess) return 1;
    cudaFree(buffer);
}
