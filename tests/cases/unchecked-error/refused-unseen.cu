// Nothing asks whether the launch started.
#include <stdio.h>
#include <stdlib.h>

__global__ void nothing()
{
}

int main()
{
    nothing<<<1, 1>>>(); // warning[unchecked-error]: would never notice
    return cudaDeviceSynchronize() != cudaSuccess;
}
