// Should fill each of three lists with its own number.
#include "../example.h"

const int COUNT = 3, LENGTH = 4;

__global__ void fill(int *list, int value)
{
    list[threadIdx.x] = value;
}

int main()
{
    int *d_lists = allocate(COUNT * LENGTH);
    for (int v = 0; v < COUNT; v++) {
        fill<<<1, LENGTH>>>(d_lists + v * LENGTH * sizeof(int), v);
        CUDA_CHECK(cudaGetLastError());
    }

    int lists[COUNT * LENGTH], wanted[] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2};
    download(lists, d_lists, COUNT * LENGTH);
    return compare(lists, wanted, COUNT * LENGTH);
}

// cugrade reports index-formula on line 15
