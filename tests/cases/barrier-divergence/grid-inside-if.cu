// A spare block leaves before the grid's barrier.
#include <cooperative_groups.h>

__global__ void reverse(int *values, int n)
{
    auto grid = cooperative_groups::this_grid();
    int i = grid.thread_rank();
    if (i >= n) return;
    int other = values[n - 1 - i];
    grid.sync(); // error[barrier-divergence]: only some blocks reach
    values[i] = other;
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
