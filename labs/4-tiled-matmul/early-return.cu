// Should add the total of eight bonuses to each of five scores.
#include "../example.h"

__global__ void add_bonuses(const int *bonuses, int *scores, int n)
{
    __shared__ int tile[8];
    int i = threadIdx.x;
    if (i >= n) return;
    tile[i] = bonuses[i];
    __syncthreads();

    int total = 0;
    for (int j = 0; j < 8; j++) total += tile[j];
    scores[i] += total;
}

int main()
{
    int bonuses[8] = {1, 1, 1, 1, 1, 1, 1, 1};
    int scores[5] = {10, 20, 30, 40, 50}, wanted[5] = {18, 28, 38, 48, 58};
    int *d_bonuses = upload(bonuses, 8), *d_scores = upload(scores, 5);
    add_bonuses<<<1, 8>>>(d_bonuses, d_scores, 5);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(d_bonuses));
    download(scores, d_scores, 5);
    return compare(scores, wanted, 5);
}

// cugrade reports barrier-divergence on line 8
