// The device's math library. The engine serves these by their C names. They come before <math.h>, so that its
// `using ::exp` brings them into std as well; its float overloads are constexpr, hence callable on the device.
#pragma once

#include "host_defines.h"

#ifdef __CUDA__
#define CUGRADE_UNARY(name)                    \
    extern "C" __device__ double name(double); \
    extern "C" __device__ float name##f(float);
#define CUGRADE_BINARY(name)                           \
    extern "C" __device__ double name(double, double); \
    extern "C" __device__ float name##f(float, float);
#define CUGRADE_TO_INTEGER(T, name)       \
    extern "C" __device__ T name(double); \
    extern "C" __device__ T name##f(float);
#define CUGRADE_SCALING(name, T)                  \
    extern "C" __device__ double name(double, T); \
    extern "C" __device__ float name##f(float, T);
// These are single instructions.
#define CUGRADE_UNARY_INSTRUCTION(name, instruction)        \
    static CUGRADE_DEVICE double name(double x)             \
    {                                                       \
        asm(instruction ".f64 %0, %1;" : "=d"(x) : "d"(x)); \
        return x;                                           \
    }                                                       \
    static CUGRADE_DEVICE float name##f(float x)            \
    {                                                       \
        asm(instruction ".f32 %0, %1;" : "=f"(x) : "f"(x)); \
        return x;                                           \
    }
#define CUGRADE_BINARY_INSTRUCTION(name)                  \
    static CUGRADE_DEVICE double name(double x, double y) \
    {                                                     \
        return __builtin_##name(x, y);                    \
    }                                                     \
    static CUGRADE_DEVICE float name##f(float x, float y) \
    {                                                     \
        return __builtin_##name##f(x, y);                 \
    }

// clang-format off
CUGRADE_UNARY(acos) CUGRADE_UNARY(acosh) CUGRADE_UNARY(asin) CUGRADE_UNARY(asinh) CUGRADE_UNARY(atan)
CUGRADE_UNARY(atanh) CUGRADE_UNARY(cbrt) CUGRADE_UNARY(cos) CUGRADE_UNARY(cosh) CUGRADE_UNARY(cospi)
CUGRADE_UNARY(erf) CUGRADE_UNARY(erfc) CUGRADE_UNARY(erfcinv) CUGRADE_UNARY(erfcx) CUGRADE_UNARY(erfinv)
CUGRADE_UNARY(exp) CUGRADE_UNARY(exp10) CUGRADE_UNARY(exp2) CUGRADE_UNARY(expm1) CUGRADE_UNARY(j0) CUGRADE_UNARY(j1)
CUGRADE_UNARY(lgamma) CUGRADE_UNARY(log) CUGRADE_UNARY(log10) CUGRADE_UNARY(log1p) CUGRADE_UNARY(log2)
CUGRADE_UNARY(logb) CUGRADE_UNARY(normcdf) CUGRADE_UNARY(normcdfinv) CUGRADE_UNARY(rcbrt) CUGRADE_UNARY(round)
CUGRADE_UNARY(rsqrt) CUGRADE_UNARY(sin) CUGRADE_UNARY(sinh) CUGRADE_UNARY(sinpi) CUGRADE_UNARY(tan)
CUGRADE_UNARY(tanh) CUGRADE_UNARY(tgamma) CUGRADE_UNARY(y0) CUGRADE_UNARY(y1)
CUGRADE_BINARY(atan2) CUGRADE_BINARY(fdim) CUGRADE_BINARY(fmod) CUGRADE_BINARY(hypot) CUGRADE_BINARY(nextafter)
CUGRADE_BINARY(pow) CUGRADE_BINARY(remainder) CUGRADE_BINARY(rhypot)
CUGRADE_TO_INTEGER(int, ilogb) CUGRADE_TO_INTEGER(long, lrint) CUGRADE_TO_INTEGER(long, lround)
CUGRADE_TO_INTEGER(long long, llrint) CUGRADE_TO_INTEGER(long long, llround)
CUGRADE_SCALING(ldexp, int) CUGRADE_SCALING(scalbn, int)
CUGRADE_UNARY_INSTRUCTION(fabs, "abs") CUGRADE_UNARY_INSTRUCTION(sqrt, "sqrt.rn")
CUGRADE_BINARY_INSTRUCTION(fmin) CUGRADE_BINARY_INSTRUCTION(fmax) CUGRADE_BINARY_INSTRUCTION(copysign)
// clang-format on

#define CUGRADE_ROUNDING(name)                   \
    static CUGRADE_DEVICE double name(double x)  \
    {                                            \
        return __builtin_##name(x);              \
    }                                            \
    static CUGRADE_DEVICE float name##f(float x) \
    {                                            \
        return __builtin_##name##f(x);           \
    }
    // clang-format off
CUGRADE_ROUNDING(ceil) CUGRADE_ROUNDING(floor) CUGRADE_ROUNDING(trunc) CUGRADE_ROUNDING(rint) CUGRADE_ROUNDING(nearbyint)
    // clang-format on

    static CUGRADE_DEVICE double fma(double x, double y, double z)
{
    return __nvvm_fma_rn_d(x, y, z);
}
static CUGRADE_DEVICE float fmaf(float x, float y, float z)
{
    return __nvvm_fma_rn_f(x, y, z);
}
static CUGRADE_DEVICE float fdividef(float x, float y)
{
    return x / y;
}
static CUGRADE_DEVICE double fdivide(double x, double y)
{
    return x / y;
}
static CUGRADE_DEVICE double nan(const char *)
{
    return __builtin_nan("");
}
static CUGRADE_DEVICE float nanf(const char *)
{
    return __builtin_nanf("");
}
static CUGRADE_DEVICE int abs(int x)
{
    return x < 0 ? -x : x;
}
static CUGRADE_DEVICE long labs(long x)
{
    return x < 0 ? -x : x;
}
static CUGRADE_DEVICE long long llabs(long long x)
{
    return x < 0 ? -x : x;
}

// The engine passes values only, so functions that store through a pointer are made of others.
#define CUGRADE_COMPOSED(T, f)                                                \
    static CUGRADE_DEVICE void sincos##f(T x, T *sine, T *cosine)             \
    {                                                                         \
        *sine = sin##f(x);                                                    \
        *cosine = cos##f(x);                                                  \
    }                                                                         \
    static CUGRADE_DEVICE void sincospi##f(T x, T *sine, T *cosine)           \
    {                                                                         \
        *sine = sinpi##f(x);                                                  \
        *cosine = cospi##f(x);                                                \
    }                                                                         \
    static CUGRADE_DEVICE T modf##f(T x, T *whole)                            \
    {                                                                         \
        *whole = trunc##f(x);                                                 \
        return copysign##f(__builtin_isinf(x) ? 0 : x - trunc##f(x), x);      \
    }                                                                         \
    static CUGRADE_DEVICE T frexp##f(T x, int *exponent)                      \
    {                                                                         \
        *exponent = x != 0 && __builtin_isfinite(x) ? ilogb##f(x) + 1 : 0;    \
        return ldexp##f(x, -*exponent);                                       \
    }                                                                         \
    static CUGRADE_DEVICE T norm3d##f(T x, T y, T z)                          \
    {                                                                         \
        return hypot##f(hypot##f(x, y), z);                                   \
    }                                                                         \
    static CUGRADE_DEVICE T rnorm3d##f(T x, T y, T z)                         \
    {                                                                         \
        return 1 / norm3d##f(x, y, z);                                        \
    }                                                                         \
    static CUGRADE_DEVICE T norm4d##f(T x, T y, T z, T w)                     \
    {                                                                         \
        return hypot##f(hypot##f(x, y), hypot##f(z, w));                      \
    }                                                                         \
    static CUGRADE_DEVICE T rnorm4d##f(T x, T y, T z, T w)                    \
    {                                                                         \
        return 1 / norm4d##f(x, y, z, w);                                     \
    }                                                                         \
    static CUGRADE_DEVICE T scalbln##f(T x, long n)                           \
    {                                                                         \
        return scalbn##f(x, n < -9999 ? -9999 : n > 9999 ? 9999 : (int)n);    \
    }                                                                         \
    static CUGRADE_DEVICE T remquo##f(T x, T y, int *quotient)                \
    {                                                                         \
        T rest = remainder##f(x, y);                                          \
        *quotient = (int)rint((fmod((double)x, 8.0 * y) - rest) / y) % 8;     \
        return rest;                                                          \
    }                                                                         \
    static CUGRADE_DEVICE T norm##f(int count, const T *values)               \
    {                                                                         \
        T length = 0;                                                         \
        for (int i = 0; i < count; i++) length = hypot##f(length, values[i]); \
        return length;                                                        \
    }                                                                         \
    static CUGRADE_DEVICE T rnorm##f(int count, const T *values)              \
    {                                                                         \
        return 1 / norm##f(count, values);                                    \
    }                                                                         \
    static CUGRADE_DEVICE int __isnan##f(T x)                                 \
    {                                                                         \
        return __builtin_isnan(x);                                            \
    }                                                                         \
    static CUGRADE_DEVICE int __isinf##f(T x)                                 \
    {                                                                         \
        return __builtin_isinf(x);                                            \
    }                                                                         \
    static CUGRADE_DEVICE int __finite##f(T x)                                \
    {                                                                         \
        return __builtin_isfinite(x);                                         \
    }                                                                         \
    static CUGRADE_DEVICE int __signbit##f(T x)                               \
    {                                                                         \
        return __builtin_signbit(x);                                          \
    }                                                                         \
    /* The engine lacks these, and says so when one is called. */             \
    extern "C" __device__ T jn##f(int, T), yn##f(int, T);
CUGRADE_COMPOSED(double, )
CUGRADE_COMPOSED(float, f)

// The C++ overloads that <math.h> lacks, or has for the host only.
static CUGRADE_DEVICE float rsqrt(float x)
{
    return rsqrtf(x);
}
static CUGRADE_DEVICE float exp10(float x)
{
    return exp10f(x);
}
static CUGRADE_DEVICE float sinpi(float x)
{
    return sinpif(x);
}
static CUGRADE_DEVICE float cospi(float x)
{
    return cospif(x);
}
static CUGRADE_DEVICE float normcdf(float x)
{
    return normcdff(x);
}
static CUGRADE_DEVICE float erfinv(float x)
{
    return erfinvf(x);
}
static CUGRADE_DEVICE void sincos(float x, float *sine, float *cosine)
{
    sincosf(x, sine, cosine);
}
static CUGRADE_DEVICE float modf(float x, float *whole)
{
    return modff(x, whole);
}
static CUGRADE_DEVICE float frexp(float x, int *exponent)
{
    return frexpf(x, exponent);
}
static CUGRADE_DEVICE long abs(long x)
{
    return labs(x);
}
static CUGRADE_DEVICE long long abs(long long x)
{
    return llabs(x);
}

extern "C" {
__device__ float __cosf(float) noexcept, __sinf(float) noexcept, __tanf(float) noexcept, __expf(float) noexcept,
    __exp10f(float) noexcept;
__device__ float __logf(float) noexcept, __log2f(float) noexcept, __log10f(float) noexcept,
    __powf(float, float) noexcept, __fdividef(float, float) noexcept;
}
static CUGRADE_DEVICE float __tanhf(float x) noexcept
{
    return tanhf(x);
}
static CUGRADE_DEVICE void __sincosf(float x, float *sine, float *cosine)
{
    *sine = __sinf(x);
    *cosine = __cosf(x);
}

#undef CUGRADE_UNARY
#undef CUGRADE_BINARY
#undef CUGRADE_TO_INTEGER
#undef CUGRADE_SCALING
#undef CUGRADE_UNARY_INSTRUCTION
#undef CUGRADE_BINARY_INSTRUCTION
#undef CUGRADE_ROUNDING
#undef CUGRADE_COMPOSED
#endif

// std::sqrt and std::fma are written with built-ins that would become calls. Ours are single instructions.
#ifdef __CUDA_ARCH__
#define __builtin_sqrt ::sqrt
#define __builtin_sqrtf ::sqrtf
#define __builtin_fmaf ::fmaf
#endif
#include <math.h>
#undef __builtin_sqrt
#undef __builtin_sqrtf
#undef __builtin_fmaf

#ifdef __CUDA__
// CUDA's own functions, which nvcc gives the host too. As templates, they yield to a program's own.
static inline double cugrade_inverse_erfc(double y)
{
    if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    double low = -28, high = 28;
    for (int i = 0; i < 100; i++) (erfc((low + high) / 2) > y ? low : high) = (low + high) / 2;
    return y == 1 ? 0 : high;
}
#define CUGRADE_ON_HOST(name, value)                                     \
    template <class = void> static CUGRADE_INLINE double name(double x)  \
    {                                                                    \
        return value;                                                    \
    }                                                                    \
    template <class = void> static CUGRADE_INLINE float name##f(float x) \
    {                                                                    \
        return (float)name((double)x);                                   \
    }
CUGRADE_ON_HOST(rsqrt, 1 / sqrt(x))
CUGRADE_ON_HOST(rcbrt, 1 / cbrt(x))
CUGRADE_ON_HOST(normcdf, erfc(-x *M_SQRT1_2) / 2)
CUGRADE_ON_HOST(normcdfinv, -M_SQRT2 *cugrade_inverse_erfc(2 * x))
CUGRADE_ON_HOST(erfcinv, cugrade_inverse_erfc(x))
CUGRADE_ON_HOST(erfinv, cugrade_inverse_erfc(1 - x))
CUGRADE_ON_HOST(erfcx, (double)(expl((long double)x *x) * erfcl(x)))
// glibc has these from 2.41 on.
#if !__GLIBC_PREREQ(2, 41)
CUGRADE_ON_HOST(sinpi, x == trunc(x) ? 0 * x : sin(M_PI * remainder(x, 2)))
CUGRADE_ON_HOST(cospi, sinpi(0.5 - fabs(remainder(x, 2))))
#endif
#undef CUGRADE_ON_HOST

// nvcc's min and max take mixed operands, which std::min does not.
#define CUGRADE_INTEGER_MIN_MAX(R, A, B)  \
    static CUGRADE_BOTH R min(A a, B b)   \
    {                                     \
        return (R)a < (R)b ? (R)a : (R)b; \
    }                                     \
    static CUGRADE_BOTH R max(A a, B b)   \
    {                                     \
        return (R)a > (R)b ? (R)a : (R)b; \
    }
#define CUGRADE_WIDTH_MIN_MAX(T)                                \
    CUGRADE_INTEGER_MIN_MAX(T, T, T)                            \
    CUGRADE_INTEGER_MIN_MAX(unsigned T, unsigned T, unsigned T) \
    CUGRADE_INTEGER_MIN_MAX(unsigned T, T, unsigned T)          \
    CUGRADE_INTEGER_MIN_MAX(unsigned T, unsigned T, T)
#define CUGRADE_REAL_MIN_MAX(R, A, B, f) \
    static CUGRADE_BOTH R min(A a, B b)  \
    {                                    \
        return __builtin_fmin##f(a, b);  \
    }                                    \
    static CUGRADE_BOTH R max(A a, B b)  \
    {                                    \
        return __builtin_fmax##f(a, b);  \
    }
CUGRADE_WIDTH_MIN_MAX(int)
CUGRADE_WIDTH_MIN_MAX(long)
CUGRADE_WIDTH_MIN_MAX(long long)
CUGRADE_REAL_MIN_MAX(float, float, float, f)
CUGRADE_REAL_MIN_MAX(double, double, double, )
CUGRADE_REAL_MIN_MAX(double, float, double, )
CUGRADE_REAL_MIN_MAX(double, double, float, )
#undef CUGRADE_INTEGER_MIN_MAX
#undef CUGRADE_WIDTH_MIN_MAX
#undef CUGRADE_REAL_MIN_MAX

static CUGRADE_BOTH unsigned umin(unsigned a, unsigned b)
{
    return min(a, b);
}
static CUGRADE_BOTH unsigned umax(unsigned a, unsigned b)
{
    return max(a, b);
}
static CUGRADE_BOTH long long llmin(long long a, long long b)
{
    return min(a, b);
}
static CUGRADE_BOTH long long llmax(long long a, long long b)
{
    return max(a, b);
}
static CUGRADE_BOTH unsigned long long ullmin(unsigned long long a, unsigned long long b)
{
    return min(a, b);
}
static CUGRADE_BOTH unsigned long long ullmax(unsigned long long a, unsigned long long b)
{
    return max(a, b);
}
#endif
