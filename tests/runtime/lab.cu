// A lab's function that behaves as its last argument says.
#include <stdio.h>

enum { CHECKS, IGNORES, PRINTS, READS_PAST_INPUT, COPIES_PAST_OUTPUT, ALLOCATES_FOR_EVER, LOOPS_ON_DEVICE };

__global__ void doubled(float *out, const float *in, int n, int mode)
{
    while (mode == LOOPS_ON_DEVICE) continue;
    if (threadIdx.x < n) out[threadIdx.x] = 2 * in[threadIdx.x];
}

static cudaError_t allocate(float **pointer, size_t size)
{
    return cudaMalloc(pointer, size);
}

// The runtime must already work when globals are made.
static const int early = cudaFree(0);

#define CHECK(call)                                                   \
    do {                                                              \
        cudaError_t error = (call);                                   \
        if (error != cudaSuccess && mode == PRINTS) printf("oops\n"); \
        if (error != cudaSuccess && mode == CHECKS) return error;     \
    } while (0)

cudaError_t twice(const float *in, float *out, int n, int mode)
{
    size_t size = n * sizeof(float);
    float *d_in, *d_out;
    printf("started\n");
    if (mode == READS_PAST_INPUT) out[0] = in[n];
    while (mode == ALLOCATES_FOR_EVER) cudaMalloc(&d_in, 1 << 20);
    CHECK(allocate(&d_in, size));
    CHECK(allocate(&d_out, 2 * size));
    CHECK(cudaMemcpy(d_in, in, size, cudaMemcpyHostToDevice));
    doubled<<<1, 32>>>(d_out, d_in, n, mode);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(out, d_out, mode == COPIES_PAST_OUTPUT ? size + 4 : size, cudaMemcpyDeviceToHost));
    cudaFree(d_in);
    cudaFree(d_out);
    return cudaSuccess;
}
