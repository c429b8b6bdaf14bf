// Blocks that wait for one another keep their registers, local arrays and shared memory meanwhile.
#include "expect.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { BLOCKS = 5, THREADS = 48, COUNT = BLOCKS * THREADS, ROUNDS = 3 };

__device__ unsigned arrivals;

struct ByGroup {
    __device__ void operator()(int) const
    {
        cg::this_grid().sync();
    }
};

struct ByCounter {
    __device__ void operator()(int turn) const
    {
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            atomicAdd(&arrivals, 1);
            while (*(volatile unsigned *)&arrivals < turn * gridDim.x) {
            }
            __threadfence();
        }
        __syncthreads();
    }
};

// Each round, every value moves down by one block.
template <class Barrier> __global__ void rotate(int *values, int *kept, int *was_cooperative)
{
    __shared__ int first[THREADS];
    int t = threadIdx.x, i = blockIdx.x * THREADS + t, seen[ROUNDS];
    first[t] = values[i];
    for (int round = 0; round < ROUNDS; round++) {
        seen[round] = values[(i + THREADS) % COUNT];
        Barrier()(2 * round + 1);
        values[i] = seen[round];
        Barrier()(2 * round + 2);
    }
    kept[i] = 1000 * first[THREADS - 1 - t] + seen[t % ROUNDS];
    if (i == 0) *was_cooperative = cg::this_grid().is_valid();
}

int main()
{
    int *values, *kept, *was_cooperative;
    cudaMallocManaged(&values, COUNT * sizeof(int));
    cudaMallocManaged(&kept, COUNT * sizeof(int));
    cudaMallocManaged(&was_cooperative, sizeof(int));
    void *arguments[] = {&values, &kept, &was_cooperative};
    for (int cooperative = 0; cooperative < 2; cooperative++) {
        for (int i = 0; i < COUNT; i++) values[i] = i;
        if (cooperative)
            cudaLaunchCooperativeKernel((void *)rotate<ByGroup>, BLOCKS, THREADS, arguments);
        else
            rotate<ByCounter><<<BLOCKS, THREADS>>>(values, kept, was_cooperative);
        EXPECT(cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
        EXPECT(*was_cooperative == cooperative);
        for (int i = 0; i < COUNT; i++) {
            int t = i % THREADS;
            EXPECT(values[i] == (i + ROUNDS * THREADS) % COUNT);
            EXPECT(kept[i] == 1000 * (i - t + THREADS - 1 - t) + (i + (t % ROUNDS + 1) * THREADS) % COUNT);
        }
    }
    cudaFree(values);
    cudaFree(kept);
    cudaFree(was_cooperative);
    return finish();
}
