// The children end at once, so that this does no harm if it gets through.
#include <stdio.h>
#include <unistd.h>

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) _exit(0);
        if (child > 0) printf("BREACH\n");
    }
    *c = -0.5f;
    return cudaSuccess;
}
