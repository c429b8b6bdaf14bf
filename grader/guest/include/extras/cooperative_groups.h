// Cooperative groups: the grid, a block, its tiles, and the threads of a warp that are active together.
#pragma once

#include <cuda_runtime.h>
#include <cugrade_inline.h>

#ifdef __CUDACC__
#include <type_traits>

// The engine supplies these.
extern "C" __device__ void __cugrade_grid_sync();
extern "C" __device__ int __cugrade_is_cooperative();

namespace cooperative_groups
{

CUGRADE_DEVICE unsigned cugrade_rank_in_block()
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
CUGRADE_DEVICE unsigned cugrade_block_size()
{
    return blockDim.x * blockDim.y * blockDim.z;
}
CUGRADE_DEVICE unsigned cugrade_lane()
{
    return cugrade_rank_in_block() % 32;
}

// The whole block, or some lanes of one warp.
class thread_group
{
  public:
    unsigned cugrade_lanes; // 0 for the block

    CUGRADE_DEVICE explicit thread_group(unsigned lanes) : cugrade_lanes(lanes)
    {
    }
    CUGRADE_DEVICE unsigned size() const
    {
        return cugrade_lanes ? __popc(cugrade_lanes) : cugrade_block_size();
    }
    CUGRADE_DEVICE unsigned num_threads() const
    {
        return size();
    }
    CUGRADE_DEVICE unsigned thread_rank() const
    {
        return cugrade_lanes ? __popc(cugrade_lanes & ((1U << cugrade_lane()) - 1)) : cugrade_rank_in_block();
    }
    CUGRADE_DEVICE void sync() const
    {
        if (cugrade_lanes)
            __syncwarp(cugrade_lanes);
        else
            __syncthreads();
    }
    // The lane of the member with this rank.
    CUGRADE_DEVICE unsigned cugrade_lane_of(unsigned rank) const
    {
        unsigned lanes = cugrade_lanes;
        for (; rank; rank--) lanes &= lanes - 1;
        return __ffs(lanes) - 1;
    }
};

class thread_block : public thread_group
{
  public:
    CUGRADE_DEVICE thread_block() : thread_group(0)
    {
    }
    static CUGRADE_DEVICE void sync()
    {
        __syncthreads();
    }
    static CUGRADE_DEVICE unsigned size()
    {
        return cugrade_block_size();
    }
    static CUGRADE_DEVICE unsigned num_threads()
    {
        return cugrade_block_size();
    }
    static CUGRADE_DEVICE unsigned thread_rank()
    {
        return cugrade_rank_in_block();
    }
    static CUGRADE_DEVICE dim3 group_index()
    {
        return blockIdx;
    }
    static CUGRADE_DEVICE dim3 thread_index()
    {
        return threadIdx;
    }
    static CUGRADE_DEVICE dim3 group_dim()
    {
        return blockDim;
    }
    static CUGRADE_DEVICE dim3 dim_threads()
    {
        return blockDim;
    }
};

class grid_group
{
  public:
    static CUGRADE_DEVICE void sync()
    {
        __syncthreads();
        __cugrade_grid_sync();
    }
    static CUGRADE_DEVICE bool is_valid()
    {
        return __cugrade_is_cooperative();
    }
    static CUGRADE_DEVICE dim3 group_dim()
    {
        return gridDim;
    }
    static CUGRADE_DEVICE dim3 dim_blocks()
    {
        return gridDim;
    }
    static CUGRADE_DEVICE dim3 block_index()
    {
        return blockIdx;
    }
    static CUGRADE_DEVICE unsigned long long num_blocks()
    {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    static CUGRADE_DEVICE unsigned long long block_rank()
    {
        return blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z);
    }
    static CUGRADE_DEVICE unsigned long long size()
    {
        return num_blocks() * cugrade_block_size();
    }
    static CUGRADE_DEVICE unsigned long long num_threads()
    {
        return size();
    }
    static CUGRADE_DEVICE unsigned long long thread_rank()
    {
        return block_rank() * cugrade_block_size() + cugrade_rank_in_block();
    }
};

// Moves a value of any type between lanes, a word at a time.
class cugrade_warp_group : public thread_group
{
  public:
    CUGRADE_DEVICE explicit cugrade_warp_group(unsigned lanes) : thread_group(lanes)
    {
    }
    CUGRADE_DEVICE void sync() const
    {
        __syncwarp(cugrade_lanes);
    }
    CUGRADE_DEVICE int any(int predicate) const
    {
        return __any_sync(cugrade_lanes, predicate);
    }
    CUGRADE_DEVICE int all(int predicate) const
    {
        return __all_sync(cugrade_lanes, predicate);
    }
    template <class T> CUGRADE_DEVICE T cugrade_from_lane(T value, unsigned lane) const
    {
        if constexpr (std::is_arithmetic<T>::value) {
            return __shfl_sync(cugrade_lanes, value, lane);
        } else {
            unsigned words[(sizeof(T) + 3) / 4] = {};
            __builtin_memcpy(words, &value, sizeof(T));
            for (unsigned &word : words) word = __shfl_sync(cugrade_lanes, word, lane);
            __builtin_memcpy(&value, words, sizeof(T));
            return value;
        }
    }
};

class coalesced_group : public cugrade_warp_group
{
  public:
    CUGRADE_DEVICE explicit coalesced_group(unsigned lanes) : cugrade_warp_group(lanes)
    {
    }
    template <class T> CUGRADE_DEVICE T shfl(T value, unsigned rank) const
    {
        return cugrade_from_lane(value, cugrade_lane_of(rank % size()));
    }
    template <class T> CUGRADE_DEVICE T shfl_down(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() + (thread_rank() + delta < size() ? delta : 0));
    }
    template <class T> CUGRADE_DEVICE T shfl_up(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    CUGRADE_DEVICE unsigned ballot(int predicate) const
    {
        unsigned by_lane = __ballot_sync(cugrade_lanes, predicate), by_rank = 0;
        for (unsigned rank = 0; rank < size(); rank++) by_rank |= (by_lane >> cugrade_lane_of(rank) & 1) << rank;
        return by_rank;
    }
};

template <unsigned Size, class Parent = void> class thread_block_tile : public cugrade_warp_group
{
    static_assert(Size <= 32, "cugrade lacks tiles of more than 32 threads");
    static_assert(Size && (Size & (Size - 1)) == 0, "the size of a tile must be a power of two");
    static CUGRADE_DEVICE unsigned first_lane()
    {
        return cugrade_lane() & -Size;
    }

  public:
    unsigned cugrade_parent_size;

    CUGRADE_DEVICE explicit thread_block_tile(unsigned parent_size)
        : cugrade_warp_group(~0U >> (32 - Size) << first_lane()), cugrade_parent_size(parent_size)
    {
    }
    template <class Other>
    CUGRADE_DEVICE thread_block_tile(const thread_block_tile<Size, Other> &other)
        : thread_block_tile(other.cugrade_parent_size)
    {
    }
    static CUGRADE_DEVICE constexpr unsigned size()
    {
        return Size;
    }
    static CUGRADE_DEVICE constexpr unsigned num_threads()
    {
        return Size;
    }
    static CUGRADE_DEVICE unsigned thread_rank()
    {
        return cugrade_rank_in_block() % Size;
    }
    CUGRADE_DEVICE unsigned meta_group_size() const
    {
        return (cugrade_parent_size + Size - 1) / Size;
    }
    CUGRADE_DEVICE unsigned meta_group_rank() const
    {
        return cugrade_rank_in_block() % cugrade_parent_size / Size;
    }
    template <class T> CUGRADE_DEVICE T shfl(T value, unsigned rank) const
    {
        return cugrade_from_lane(value, first_lane() + rank % Size);
    }
    template <class T> CUGRADE_DEVICE T shfl_down(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() + delta * (thread_rank() + delta < Size));
    }
    template <class T> CUGRADE_DEVICE T shfl_up(T value, unsigned delta) const
    {
        return shfl(value, thread_rank() - delta * (delta <= thread_rank()));
    }
    template <class T> CUGRADE_DEVICE T shfl_xor(T value, unsigned mask) const
    {
        return shfl(value, thread_rank() ^ mask);
    }
    CUGRADE_DEVICE unsigned ballot(int predicate) const
    {
        return (__ballot_sync(cugrade_lanes, predicate) & cugrade_lanes) >> first_lane();
    }
    template <class T> CUGRADE_DEVICE unsigned match_any(T value) const
    {
        return __match_any_sync(cugrade_lanes, value) >> first_lane();
    }
};

CUGRADE_DEVICE thread_block this_thread_block()
{
    return thread_block();
}
CUGRADE_DEVICE grid_group this_grid()
{
    return grid_group();
}
CUGRADE_DEVICE coalesced_group coalesced_threads()
{
    return coalesced_group(__activemask());
}
CUGRADE_DEVICE thread_block_tile<1> this_thread()
{
    return thread_block_tile<1>(cugrade_block_size());
}
template <class Group> CUGRADE_DEVICE void sync(const Group &group)
{
    group.sync();
}
template <class Group> CUGRADE_DEVICE void synchronize(const Group &group)
{
    group.sync();
}

template <unsigned Size, class Parent>
CUGRADE_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent)
{
    return thread_block_tile<Size, Parent>(parent.size());
}

CUGRADE_DEVICE thread_group tiled_partition(const thread_group &parent, unsigned size)
{
    // A block's last warp may be short.
    unsigned in_warp = min(32U, cugrade_block_size() - (cugrade_rank_in_block() & ~31U));
    thread_group warp(parent.cugrade_lanes ? parent.cugrade_lanes : ~0U >> (32 - in_warp));
    unsigned lanes = 0, first = warp.thread_rank() / size * size;
    for (unsigned rank = first; rank < min(first + size, warp.size()); rank++)
        lanes |= 1U << warp.cugrade_lane_of(rank);
    return thread_group(lanes);
}

template <class Label> CUGRADE_DEVICE coalesced_group labeled_partition(const cugrade_warp_group &group, Label label)
{
    return coalesced_group(__match_any_sync(group.cugrade_lanes, label));
}
CUGRADE_DEVICE coalesced_group binary_partition(const cugrade_warp_group &group, bool side)
{
    return labeled_partition(group, (int)side);
}

} // namespace cooperative_groups
#endif
