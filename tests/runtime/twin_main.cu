// This file and twin_other.cu each have a kernel and a variable of the same names.
#include <stdio.h>

static __constant__ int extra;

static __global__ void show()
{
    printf("%d\n", 100 + extra);
}

void show_other();

int main()
{
    int given = 0;
    scanf("%d", &given);
    cudaMemcpyToSymbol(extra, &given, sizeof given);
    show<<<1, 1>>>();
    show_other();
    return cudaDeviceSynchronize();
}
