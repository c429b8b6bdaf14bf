// Its faulty twin, put right.
#include <stdio.h>
#include <stdlib.h>

struct Vector {
    int length;
    float *cells;
};

__global__ void clear(Vector vector)
{
    if (threadIdx.x < vector.length) vector.cells[threadIdx.x] = 0;
}

int main()
{
    Vector on_host = {32, (float *)malloc(32 * sizeof(float))}, on_device = on_host;
    cudaMalloc(&on_device.cells, 32 * sizeof(float));
    clear<<<1, 32>>>(on_device);
    if (cudaGetLastError() != cudaSuccess) puts("the launch failed");
    cudaMemcpy(on_host.cells, on_device.cells, 32 * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(on_device.cells);
    free(on_host.cells);
}
