// An ordinary launch of a kernel that synchronises its grid.
#include <cooperative_groups.h>

__global__ void reverse(int *values, int n)
{
    auto grid = cooperative_groups::this_grid();
    int i = grid.thread_rank();
    int other = i < n ? values[n - 1 - i] : 0;
    grid.sync();
    if (i < n) values[i] = other;
}

int main()
{
    int n = 64, *values;
    cudaMallocManaged(&values, n * sizeof(int));
    for (int i = 0; i < n; i++) values[i] = i;
    reverse<<<3, 32>>>(values, n); // error[launch-invalid]: an ordinary launch does not allow
    cudaDeviceSynchronize();
    bool is_wrong = cudaGetLastError() != cudaSuccess || values[0] != n - 1 || values[n - 1] != 0;
    cudaFree(values);
    return is_wrong;
}
