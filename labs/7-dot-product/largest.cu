// Finds the largest of twelve numbers, with two blocks of eight threads.
#include "../example.h"

#define THREADS 8

__global__ void find_largest(const int *x, int *largest, int n)
{
    __shared__ int best[THREADS];
    int tx = threadIdx.x;
    int i = blockIdx.x * THREADS + tx;
    best[tx] = i < n ? x[i] : INT_MIN;
    __syncthreads();

    for (int half = THREADS / 2; half > 0; half /= 2) {
        if (tx < half) best[tx] = max(best[tx], best[tx + half]);
        __syncthreads();
    }
    if (tx == 0) atomicMax(largest, best[0]);
}

int main()
{
    int x[12] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8}, largest = INT_MIN;
    int *d_x = upload(x, 12), *d_largest = upload(&largest, 1);
    find_largest<<<2, THREADS>>>(d_x, d_largest, 12);
    CUDA_CHECK(cudaGetLastError());
    download(&largest, d_largest, 1);
    CUDA_CHECK(cudaFree(d_x));
    printf("the largest is %d\n", largest);
}
