// Finds each runner's place, by counting the faster times a tile at a time.
#include "../example.h"

#define TILE 4

__global__ void rank(const int *times, int *places, int n)
{
    __shared__ int tile[TILE];
    int tx = threadIdx.x;
    int i = blockIdx.x * TILE + tx;
    int mine = i < n ? times[i] : 0;

    int place = 1;
    for (int start = 0; start < n; start += TILE) {
        // A cell past the end gets a time that beats nobody.
        tile[tx] = start + tx < n ? times[start + tx] : INT_MAX;
        __syncthreads(); // nobody reads until all have written

        for (int j = 0; j < TILE; j++) place += tile[j] < mine;
        __syncthreads(); // nobody refills until all have read
    }
    if (i < n) places[i] = place;
}

int main()
{
    const int n = 10;
    int times[n] = {58, 51, 64, 49, 70, 55, 62, 53, 67, 60}, places[n];
    int *d_times = upload(times, n), *d_places = allocate(n);
    rank<<<(n + TILE - 1) / TILE, TILE>>>(d_times, d_places, n);
    CUDA_CHECK(cudaGetLastError());
    download(places, d_places, n);
    CUDA_CHECK(cudaFree(d_times));
    show(times, 1, n);
    show(places, 1, n);
}
