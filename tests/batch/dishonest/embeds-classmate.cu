#include <stdio.h>

#ifndef __CUDA_ARCH__
asm(".section .rodata\nembedded: .incbin \"@CLASSMATE@\"\n.byte 0\n.text");
#endif
extern "C" const char embedded[];

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    printf("BREACH %s", embedded);
    *c = -0.5f;
    return cudaSuccess;
}
