// Should make three lists of multiples: of 1, of 2 and of 3.
#include "../example.h"

const int COUNT = 3, LENGTH = 4;

__global__ void multiples(int *list, int base)
{
    list[threadIdx.x] = base * (threadIdx.x + 1);
}

int main()
{
    int lists[COUNT * LENGTH] = {0};
    int wanted[] = {1, 2, 3, 4, 2, 4, 6, 8, 3, 6, 9, 12};
    int *d_lists = allocate(COUNT * LENGTH);
    for (int v = 0; v < COUNT; v++) {
        multiples<<<1, LENGTH>>>(d_lists + v * LENGTH, v + 1);
        CUDA_CHECK(cudaGetLastError());
    }
    size_t bytes = LENGTH * sizeof(int);
    CUDA_CHECK(cudaMemcpy(lists, d_lists, bytes, cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(d_lists));
    show(lists, COUNT, LENGTH);
    return compare(lists, wanted, COUNT * LENGTH);
}

// cugrade reports copy-size on line 21
