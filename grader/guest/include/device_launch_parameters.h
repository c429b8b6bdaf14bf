// threadIdx and its kin. Each member is a property that reads one special register.
#pragma once

#include "vector_types.h"

#ifdef __CUDA__
#define CUGRADE_AXIS(special, axis)                                \
    __declspec(property(get = cugrade_read_##axis)) unsigned axis; \
    static CUGRADE_DEVICE unsigned cugrade_read_##axis()           \
    {                                                              \
        return __nvvm_read_ptx_sreg_##special##_##axis();          \
    }

#define CUGRADE_BUILT_IN(name, special)       \
    struct cugrade_##name {                   \
        CUGRADE_AXIS(special, x)              \
        CUGRADE_AXIS(special, y)              \
        CUGRADE_AXIS(special, z)              \
        CUGRADE_DEVICE operator dim3() const  \
        {                                     \
            return dim3(x, y, z);             \
        }                                     \
        CUGRADE_DEVICE operator uint3() const \
        {                                     \
            return uint3{x, y, z};            \
        }                                     \
    };                                        \
    extern const __device__ __attribute__((weak)) cugrade_##name name;

CUGRADE_BUILT_IN(threadIdx, tid)
CUGRADE_BUILT_IN(blockIdx, ctaid)
CUGRADE_BUILT_IN(blockDim, ntid)
CUGRADE_BUILT_IN(gridDim, nctaid)
#undef CUGRADE_BUILT_IN
#undef CUGRADE_AXIS

__device__ const int warpSize = 32;
#endif
