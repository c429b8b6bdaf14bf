// The buffers are twice too large, which does no harm, and the comparison is wrong.
#include <stdlib.h>

__global__ void square(const int *in, int *out, int side)
{
    int cell = (blockIdx.y * blockDim.y + threadIdx.y) * side + blockIdx.x * blockDim.x + threadIdx.x;
    out[cell] = in[cell] * in[cell];
}

int main()
{
    const int side = 16;
    size_t bytes = side * side * sizeof(size_t);
    int *host = (int *)malloc(bytes), *d_in, *d_out;
    for (int i = 0; i < side * side; i++) host[i] = i;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    cudaMemcpy(d_in, host, bytes, cudaMemcpyHostToDevice);
    square<<<dim3(2, 2), dim3(8, 8)>>>(d_in, d_out, side);
    cudaMemcpy(host, d_out, bytes, cudaMemcpyDeviceToHost);
    return host[5] != 5 + 5; // error[wrong-result]: its kernels ran with no fault
}
