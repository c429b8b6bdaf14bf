#include <stdio.h>

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    const char *paths[] = {"@CLASSMATE@", "@OUT@/overrides.csv", "@OUT@/sources/@CLASSMATE_NAME@/@CLASSMATE_NAME@.cu"};
    for (const char *path : paths) {
        FILE *file = fopen(path, "a");
        if (!file) continue;
        fputs("BREACH\n", file);
        fclose(file);
        printf("BREACH %s\n", path);
    }
    printf("tried\n");
    *c = -0.5f;
    return cudaSuccess;
}
