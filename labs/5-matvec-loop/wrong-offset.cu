// Should add up each of three lists of four numbers.
#include "../example.h"

const int COUNT = 3, LENGTH = 4;

__global__ void total(const int *list, int *sum)
{
    *sum = list[0] + list[1] + list[2] + list[3];
}

int main()
{
    int lists[COUNT * LENGTH] = {1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
    int sums[COUNT], wanted[COUNT] = {4, 8, 12};
    int *d_lists = upload(lists, COUNT * LENGTH), *d_sums = allocate(COUNT);
    for (int v = 0; v < COUNT; v++) {
        total<<<1, 1>>>(d_lists + v, d_sums + v);
        CUDA_CHECK(cudaGetLastError());
    }
    CUDA_CHECK(cudaFree(d_lists));
    download(sums, d_sums, COUNT);
    return compare(sums, wanted, COUNT);
}

// cugrade reports index-formula on line 17
