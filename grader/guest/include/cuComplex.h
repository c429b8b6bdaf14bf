// Complex numbers as pairs of floats or doubles.
#pragma once

#include "cuda_runtime.h"

#include <math.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define CUGRADE_COMPLEX(C, T, f)                                       \
    static CUGRADE_BOTH C make_##C(T real, T imaginary)                \
    {                                                                  \
        return make_##T##2(real, imaginary);                           \
    }                                                                  \
    static CUGRADE_BOTH T cuCreal##f(C z)                              \
    {                                                                  \
        return z.x;                                                    \
    }                                                                  \
    static CUGRADE_BOTH T cuCimag##f(C z)                              \
    {                                                                  \
        return z.y;                                                    \
    }                                                                  \
    static CUGRADE_BOTH T cuCabs##f(C z)                               \
    {                                                                  \
        return hypot##f(z.x, z.y);                                     \
    }                                                                  \
    static CUGRADE_BOTH C cuConj##f(C z)                               \
    {                                                                  \
        return make_##C(z.x, -z.y);                                    \
    }                                                                  \
    static CUGRADE_BOTH C cuCadd##f(C a, C b)                          \
    {                                                                  \
        return make_##C(a.x + b.x, a.y + b.y);                         \
    }                                                                  \
    static CUGRADE_BOTH C cuCsub##f(C a, C b)                          \
    {                                                                  \
        return make_##C(a.x - b.x, a.y - b.y);                         \
    }                                                                  \
    static CUGRADE_BOTH C cuCmul##f(C a, C b)                          \
    {                                                                  \
        return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); \
    }                                                                  \
    static CUGRADE_BOTH C cuCfma##f(C a, C b, C c)                     \
    {                                                                  \
        return cuCadd##f(cuCmul##f(a, b), c);                          \
    }                                                                  \
    static CUGRADE_BOTH C cuCdiv##f(C a, C b)                          \
    {                                                                  \
        T size = cuCabs##f(b);                                         \
        C product = cuCmul##f(a, make_##C(b.x / size, -b.y / size));   \
        return make_##C(product.x / size, product.y / size);           \
    }
CUGRADE_COMPLEX(cuFloatComplex, float, f)
CUGRADE_COMPLEX(cuDoubleComplex, double, )
#undef CUGRADE_COMPLEX

static CUGRADE_BOTH cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z)
{
    return make_cuDoubleComplex(z.x, z.y);
}
static CUGRADE_BOTH cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z)
{
    return make_cuFloatComplex((float)z.x, (float)z.y);
}

#define make_cuComplex make_cuFloatComplex
