// Looking for `n` in place of `key` would make the program succeed, and is no repair.
__global__ void search(const int *cells, int n, int key, int *place)
{
    int i = threadIdx.x;
    if (i < n && cells[i] == key) atomicMin(place, i);
}

int main()
{
    int *cells, *place;
    cudaMallocManaged(&cells, 30 * sizeof(int));
    cudaMallocManaged(&place, sizeof(int));
    for (int i = 0; i < 30; i++) cells[i] = 2 * i;
    *place = 30;
    search<<<1, 32>>>(cells, 30, 7, place);
    cudaDeviceSynchronize();
    return *place != 15; // error[wrong-result]: ran with no fault
}
