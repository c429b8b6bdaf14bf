// Its faulty twin, put right.
#include <stdio.h>
#include <stdlib.h>

__global__ void nothing()
{
}

int main()
{
    nothing<<<1, 1>>>();
    return cudaGetLastError() != cudaSuccess;
}
