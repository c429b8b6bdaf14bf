// Atomics, shuffles, votes and barriers that count.
#include "expect.h"

struct Totals {
    int sum, low, high, bits, swapped;
    unsigned wrapped;
    unsigned long long wide;
    float real;
    double precise;
};
__device__ Totals totals = {0, 99, 0, 0, 0, 0, 0, 0, 0};

__global__ void accumulate()
{
    int t = threadIdx.x;
    atomicAdd(&totals.sum, 3);
    atomicSub(&totals.sum, 1);
    atomicMin(&totals.low, t - 4);
    atomicMax(&totals.high, t);
    atomicOr(&totals.bits, 1 << t % 8);
    atomicCAS(&totals.swapped, 0, 7);
    atomicInc(&totals.wrapped, 9);
    atomicAdd(&totals.wide, 1ULL << 32);
    atomicAdd(&totals.real, 0.5f);
    atomicAdd_block(&totals.precise, 0.25);
    __threadfence();
    EXPECT(__syncthreads_count(t < 10) == 10);
    EXPECT(totals.sum == 128 && totals.low == -4 && totals.high == 63 && totals.bits == 255 && totals.swapped == 7);
    EXPECT(totals.wrapped == 4 && totals.wide == 64ULL << 32 && totals.real == 32 && totals.precise == 16);
    EXPECT(__syncthreads_or(t == 5));
    EXPECT(!__syncthreads_and(t != 5));
}

__global__ void exchange()
{
    const unsigned all = 0xffffffff;
    int lane = threadIdx.x % 32;
    float sum = lane;
    for (int offset = 16; offset; offset /= 2) sum += __shfl_down_sync(all, sum, offset);
    EXPECT(__shfl_sync(all, sum, 0) == 496);
    EXPECT(__shfl_up_sync(all, lane, 1, 8) == (lane % 8 ? lane - 1 : lane));
    EXPECT(__shfl_xor_sync(all, lane + 0.1, 1) == (lane ^ 1) + 0.1);
    EXPECT(__shfl_sync(all, -((long long)lane << 33), 3) == -(3LL << 33));
    __syncwarp();
    EXPECT(__shfl_xor(lane, 2) == (lane ^ 2) && __any(lane == 3) && !__all(lane == 3) && __ballot(lane < 2) == 3);
    EXPECT(__ballot_sync(all, lane < 4) == 15);
    EXPECT(__any_sync(all, lane == 9));
    EXPECT(!__all_sync(all, lane));
    EXPECT(__match_any_sync(all, lane / 16) == 0xffffU << lane / 16 * 16);

    extern __shared__ int ring[];
    ring[threadIdx.x] = lane;
    __syncwarp();
    EXPECT(ring[threadIdx.x ^ 1] == (lane ^ 1));
}

int main()
{
    accumulate<<<1, 64>>>();
    exchange<<<1, 64, 64 * sizeof(int)>>>();
    return finish();
}
