// An allocation is larger than the device.
int main()
{
    char *buffer;
    if (cudaMalloc(&buffer, (size_t)1 << 40) != cudaSuccess) return 1; // error[resource-limit]: bytes of device memory
    cudaFree(buffer);
}
