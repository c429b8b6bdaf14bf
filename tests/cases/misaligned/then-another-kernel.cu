// The first fault ends the device's work. Of the two later kernels, one goes astray only because of that.
__global__ void find_place(char *bytes, int *place)
{
    *(int *)(bytes + 2) = 1; // error[misaligned]: at byte 2
    *place = 0;
}

__global__ void clear(int *cells)
{
    cells[threadIdx.x + 1] = 0; // warning[out-of-bounds]: past the end
}

__global__ void mark(int *cells, const int *place)
{
    cells[*place] = 1;
}

int main()
{
    char *bytes;
    int *place, *cells;
    cudaMalloc(&bytes, 8);
    cudaMalloc(&place, sizeof(int));
    cudaMalloc(&cells, 4 * sizeof(int));
    cudaMemset(place, 1, sizeof(int));
    find_place<<<1, 1>>>(bytes, place);
    clear<<<1, 4>>>(cells);
    mark<<<1, 1>>>(cells, place);
    return cudaDeviceSynchronize() != cudaSuccess;
}
