// Cooperative groups within a block, and half precision.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_fp16.h>

#include "expect.h"

namespace cg = cooperative_groups;

__device__ int group_sum(cg::thread_group group, int *slots, int value)
{
    slots[group.thread_rank()] = value;
    group.sync();
    int sum = 0;
    for (unsigned i = 0; i < group.size(); i++) sum += slots[i];
    group.sync();
    return sum;
}

__global__ void groups()
{
    __shared__ int slots[64];
    cg::thread_block block = cg::this_thread_block();
    int rank = block.thread_rank();
    EXPECT(rank == threadIdx.y * 16 + threadIdx.x && block.size() == 64 && block.group_index().x == blockIdx.x);
    EXPECT(group_sum(block, slots, rank) == 2016);
    EXPECT(group_sum(cg::tiled_partition(block, 4), slots + rank / 4 * 4, 1) == 4);
    cg::sync(block);

    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    EXPECT(tile.thread_rank() == rank % 16 && tile.meta_group_rank() == rank / 16 && tile.meta_group_size() == 4);
    EXPECT(tile.shfl(rank, 2) == rank / 16 * 16 + 2);
    EXPECT(tile.shfl_down(rank, 1) == rank + (rank % 16 < 15));
    EXPECT(tile.ballot(rank % 16 < 2) == 3);
    EXPECT(cg::binary_partition(tile, rank % 4 == 0).size() == (rank % 4 ? 12 : 4));
    EXPECT(cg::labeled_partition(tile, rank % 2).thread_rank() == rank % 16 / 2);
    EXPECT(cg::reduce(tile, 0.5f, cg::plus<float>()) == 8);
    EXPECT(cg::reduce(tile, rank, cg::greater<int>()) == rank / 16 * 16 + 15);
    EXPECT(cg::inclusive_scan(tile, 2) == rank % 16 * 2 + 2 && cg::exclusive_scan(tile, 1) == rank % 16);
}

__global__ void halves(__half tenth, half2 pair)
{
    EXPECT((float)hceil(tenth) == 1 && __high2float(h2exp2(__floats2half2_rn(1, 3))) == 8 && __hltu(tenth, NAN));
    EXPECT(__half_as_ushort(tenth) == 0x2E66 && __half_as_ushort(__float2half(0.1f)) == 0x2E66);
    EXPECT(__half2float(tenth) == 0.0999755859375f && __low2float(pair) == 1.5f && __high2float(pair) == -2);
    half three = __hadd(pair.x, pair.x);
    three *= __float2half(1);
    EXPECT((float)three == 3 && tenth < three && __half22float2(__hfma2(pair, pair, pair)).y == 2);
    EXPECT(__half2float(__float2half(2048) + __float2half(1)) == 2048);
}

int main()
{
    groups<<<2, dim3(16, 4)>>>();
    halves<<<1, 1>>>(__float2half(0.1f), __floats2half2_rn(1.5f, -2));
    EXPECT(__half2float(__float2half(65519)) == 65504 && isinf(__half2float(__float2half(65520))));
    EXPECT(__half2float(__float2half(4e-8f)) == 0x1p-24f && __half2float(__float2half(2047.9f)) == 2048);
    return finish();
}
