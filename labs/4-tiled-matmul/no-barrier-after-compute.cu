// Each of four threads should add up all eight numbers, a tile at a time.
#include "../example.h"

__global__ void totals(int *x, int n)
{
    __shared__ int tile[4];
    int sum = 0;
    for (int start = 0; start < n; start += 4) {
        tile[threadIdx.x] = x[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 4; j++) sum += tile[j];
    }
    x[threadIdx.x] = sum;
}

int main()
{
    int x[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    int *d_x = upload(x, 8);
    totals<<<1, 4>>>(d_x, 8);
    CUDA_CHECK(cudaGetLastError());
    download(x, d_x, 4);
    show(x, 1, 4);
}

// cugrade reports missing-sync on line 12
