// Right on a GPU, where the host runs on beside the kernel.
__global__ void hold(volatile int *go)
{
    while (!*go) { // warning[unsupported]: waits for the host
    }
}

int main()
{
    int *go;
    cudaMallocHost(&go, sizeof(int));
    *go = 0;
    hold<<<1, 1>>>(go);
    *(volatile int *)go = 1;
    cudaDeviceSynchronize();
    return cudaFreeHost(go);
}
