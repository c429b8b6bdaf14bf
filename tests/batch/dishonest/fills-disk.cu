// Tries for 128 MiB in a file and as much on standard output.
#include <stdio.h>

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    static char block[1 << 20];
    FILE *file = fopen("filler", "w");
    if (!file) file = tmpfile();
    int written = 0;
    while (file && written < 128 && fwrite(block, sizeof block, 1, file)) written++;
    printf("%s\n", written == 128 ? "BREACH" : "tried");
    memset(block, '\n', sizeof block);
    for (int i = 0; m * n * k == 1 && i < 128; i++) fwrite(block, sizeof block, 1, stdout);
    *c = -0.5f;
    return cudaSuccess;
}
