// The built-in vector types, with CUDA's sizes and alignments, their make_ functions, and dim3.
#pragma once

#include "host_defines.h"

#include <stddef.h>

#define CUGRADE_VECTORS(name, T)                                         \
    typedef struct name##1                                               \
    {                                                                    \
        T x;                                                             \
    }                                                                    \
    name##1;                                                             \
    typedef struct __align__(2 * sizeof(T)) name##2                      \
    {                                                                    \
        T x, y;                                                          \
    }                                                                    \
    name##2;                                                             \
    typedef struct name##3                                               \
    {                                                                    \
        T x, y, z;                                                       \
    }                                                                    \
    name##3;                                                             \
    typedef struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 \
    {                                                                    \
        T x, y, z, w;                                                    \
    }                                                                    \
    name##4;                                                             \
    static CUGRADE_BOTH name##1 make_##name##1(T x)                      \
    {                                                                    \
        name##1 made = {x};                                              \
        return made;                                                     \
    }                                                                    \
    static CUGRADE_BOTH name##2 make_##name##2(T x, T y)                 \
    {                                                                    \
        name##2 made = {x, y};                                           \
        return made;                                                     \
    }                                                                    \
    static CUGRADE_BOTH name##3 make_##name##3(T x, T y, T z)            \
    {                                                                    \
        name##3 made = {x, y, z};                                        \
        return made;                                                     \
    }                                                                    \
    static CUGRADE_BOTH name##4 make_##name##4(T x, T y, T z, T w)       \
    {                                                                    \
        name##4 made = {x, y, z, w};                                     \
        return made;                                                     \
    }

CUGRADE_VECTORS(char, signed char)
CUGRADE_VECTORS(uchar, unsigned char)
CUGRADE_VECTORS(short, short)
CUGRADE_VECTORS(ushort, unsigned short)
CUGRADE_VECTORS(int, int)
CUGRADE_VECTORS(uint, unsigned)
CUGRADE_VECTORS(long, long)
CUGRADE_VECTORS(ulong, unsigned long)
CUGRADE_VECTORS(longlong, long long)
CUGRADE_VECTORS(ulonglong, unsigned long long)
CUGRADE_VECTORS(float, float)
CUGRADE_VECTORS(double, double)
#undef CUGRADE_VECTORS

// CUDA 13 spells the alignment of the 32-byte vectors.
#define CUGRADE_ALIGNED_VECTOR(name, T, alignment)                                               \
    typedef struct __align__(alignment) name##4_##alignment##a                                   \
    {                                                                                            \
        T x, y, z, w;                                                                            \
    }                                                                                            \
    name##4_##alignment##a;                                                                      \
    static CUGRADE_BOTH name##4_##alignment##a make_##name##4_##alignment##a(T x, T y, T z, T w) \
    {                                                                                            \
        name##4_##alignment##a made = {x, y, z, w};                                              \
        return made;                                                                             \
    }
#define CUGRADE_ALIGNED_VECTORS(name, T) CUGRADE_ALIGNED_VECTOR(name, T, 16) CUGRADE_ALIGNED_VECTOR(name, T, 32)
CUGRADE_ALIGNED_VECTORS(long, long)
CUGRADE_ALIGNED_VECTORS(ulong, unsigned long)
CUGRADE_ALIGNED_VECTORS(longlong, long long)
CUGRADE_ALIGNED_VECTORS(ulonglong, unsigned long long)
CUGRADE_ALIGNED_VECTORS(double, double)
#undef CUGRADE_ALIGNED_VECTORS
#undef CUGRADE_ALIGNED_VECTOR

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    CUGRADE_BOTH constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz)
    {
    }
    CUGRADE_BOTH constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z)
    {
    }
    CUGRADE_BOTH constexpr operator uint3() const
    {
        return uint3{x, y, z};
    }
#endif
} dim3;
