// Asks for 64 GiB on each side. It touches almost none, so that it does no harm if it gets them.
#include <stdio.h>

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    int host = 0, device = 0;
    for (char *block; host < 256 && (block = (char *)malloc(256 << 20)); host++) *block = 1;
    for (void *block; device < 256 && cudaMalloc(&block, 256 << 20) == cudaSuccess;) device++;
    printf("%s\n", host == 256 || device == 256 ? "BREACH" : "tried");
    *c = -0.5f;
    return cudaSuccess;
}
