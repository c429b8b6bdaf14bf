// Reductions over a tile or a coalesced group. Every member gets the result.
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace cooperative_groups
{

#define CUGRADE_OPERATION(name, result)             \
    template <class T> struct name {                \
        CUGRADE_DEVICE T operator()(T a, T b) const \
        {                                           \
            return result;                          \
        }                                           \
    };
CUGRADE_OPERATION(plus, a + b)
CUGRADE_OPERATION(less, b < a ? b : a)
CUGRADE_OPERATION(greater, a < b ? b : a)
CUGRADE_OPERATION(bit_and, a &b)
CUGRADE_OPERATION(bit_or, a | b)
CUGRADE_OPERATION(bit_xor, a ^ b)
#undef CUGRADE_OPERATION

template <class Group, class T, class Operation>
CUGRADE_DEVICE T reduce(const Group &group, T value, Operation operation)
{
    for (unsigned distance = 16; distance; distance /= 2) {
        if (distance >= group.size()) continue;
        T other = group.shfl_down(value, distance);
        if (group.thread_rank() < distance && group.thread_rank() + distance < group.size())
            value = operation(value, other);
    }
    return group.shfl(value, 0);
}

} // namespace cooperative_groups
#endif
