// The grid's barrier orders only what lies on its two sides.
#include <cooperative_groups.h>

__global__ void reverse(int *values, int n)
{
    auto grid = cooperative_groups::this_grid();
    int i = grid.thread_rank();
    grid.sync();
    int other = i < n ? values[n - 1 - i] : 0; // error[global-race]: while another may be writing it
    if (i < n) values[i] = other;
}

int main()
{
    int n = 64, *values;
    cudaMallocManaged(&values, n * sizeof(int));
    for (int i = 0; i < n; i++) values[i] = i;
    void *arguments[] = {&values, &n};
    cudaLaunchCooperativeKernel((void *)reverse, 3, 32, arguments);
    cudaDeviceSynchronize();
    bool is_wrong = cudaGetLastError() != cudaSuccess || values[0] != n - 1 || values[n - 1] != 0;
    cudaFree(values);
    return is_wrong;
}
