// c = a b, where a is m x k and b is k x n. It sums a whole row of c at once, so that it walks along b's rows.
#include <stdlib.h>

void reference(const float *a, const float *b, float *c, int m, int n, int k)
{
    for (int row = 0; row < m; row++) {
        double *sums = calloc(n, sizeof *sums);
        for (int i = 0; i < k; i++)
            for (int col = 0; col < n; col++) sums[col] += (double)a[row * k + i] * b[i * n + col];
        for (int col = 0; col < n; col++) c[row * n + col] = (float)sums[col];
        free(sums);
    }
}
