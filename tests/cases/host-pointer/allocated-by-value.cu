// A helper allocates into its own copy of the pointer.
#include <stdio.h>
#include <stdlib.h>

__global__ void number(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

void allocate(int *buffer, int count) // error[host-pointer]: `buffer` is a copy
{
    cudaMalloc(&buffer, count * sizeof(int));
}

int main()
{
    int out[8], *d_out = NULL;
    allocate(d_out, 8);
    number<<<1, 8>>>(d_out);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
    cudaFree(d_out);
    return out[7] != 7;
}
