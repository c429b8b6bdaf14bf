// Prefix sums over a tile or a coalesced group.
#pragma once

#include "reduce.h"

#ifdef __CUDACC__
namespace cooperative_groups
{

template <class Group, class T, class Operation = plus<T>>
CUGRADE_DEVICE T inclusive_scan(const Group &group, T value, Operation operation = {})
{
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance) value = operation(earlier, value);
    }
    return value;
}

template <class Group, class T, class Operation = plus<T>>
CUGRADE_DEVICE T exclusive_scan(const Group &group, T value, Operation operation = {})
{
    T earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
    return group.thread_rank() ? earlier : T{};
}

} // namespace cooperative_groups
#endif
