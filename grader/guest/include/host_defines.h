// CUDA's qualifiers, for clang. In plain C and C++ they mean nothing.
#pragma once

#ifdef __CUDA__
#define __CUDACC__ 1
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
// clang has no managed variables. The runtime knows them by their section, in which each has pages to itself.
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device))
#else
#define __managed__ __attribute__((device, section("cugrade_managed"), aligned(4096)))
#endif
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#endif

#define __align__(bytes) __attribute__((aligned(bytes)))
#define __forceinline__ __inline__ __attribute__((always_inline))
// A keyword from clang 15 on. It must stay valid inside __attribute__(()), where libstdc++ writes it.
#if defined(__clang__) && __clang_major__ < 15
#define __noinline__
#endif

#include "compat/cugrade_inline.h"
