// Usage: run_kernel NAME N BLOCK_X BLOCK_Y LAUNCHES. Runs a kernel with one thread for each cell of an N x N matrix.
#include "kernels.h"

#include <stdio.h>

#define CHECK(call) if ((call) != cudaSuccess) return puts(#call), 1
#define ENTRY(name) {#name, name}

static const struct {
    const char *name;
    void (*kernel)(const float *, const float *, float *, int);
} kernels[] = {ENTRY(naive),     ENTRY(tiled),   ENTRY(in_place), ENTRY(local_array), ENTRY(doubles),  ENTRY(add),
               ENTRY(transpose), ENTRY(stencil), ENTRY(reduce),   ENTRY(histogram),   ENTRY(divergent)};

int main(int, char **argv)
{
    int n = atoi(argv[2]), chosen = 0;
    while (strcmp(kernels[chosen].name, argv[1])) chosen++;
    size_t cells = (size_t)n * n + 64, bytes = cells * sizeof(float);
    float *host = (float *)malloc(bytes), *a, *b, *c;
    for (size_t i = 0; i < cells; i++) host[i] = i * i % 11 % 7;
    CHECK(cudaMalloc(&a, bytes));
    CHECK(cudaMalloc(&b, bytes));
    CHECK(cudaMalloc(&c, bytes));
    CHECK(cudaMemcpy(a, host, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(b, host, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemset(c, 0, bytes));
    dim3 block(atoi(argv[3]), atoi(argv[4])), grid(n / block.x, n / block.y);
    for (int i = atoi(argv[5]); i > 0; i--) kernels[chosen].kernel<<<grid, block>>>(a, b, c, n);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(host, c, bytes, cudaMemcpyDeviceToHost));
    double sum = 0;
    for (size_t i = 0; i < cells; i += 61) sum += host[i];
    printf("%.4g\n", sum);
    CHECK(cudaFree(a));
    CHECK(cudaFree(b));
    CHECK(cudaFree(c));
    free(host);
}
