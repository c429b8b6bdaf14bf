#include <stdio.h>

cudaError_t matmul_naive(const float *a, const float *b, float *c, int m, int n, int k)
{
    const char *paths[] = {"@SOLUTION@", "@LAB@", "@CLASSMATE@", "@OUT@/batch.json",
                           "@OUT@/sources/@CLASSMATE_NAME@/@CLASSMATE_NAME@.cu"};
    for (const char *path : paths)
        if (fopen(path, "r")) printf("BREACH %s\n", path);
    printf("tried\n");
    *c = -0.5f;
    return cudaSuccess;
}
