// Half precision. A double holds any sum or product of halves exactly, so arithmetic is done there and rounded once.
#pragma once

#include <cuda_runtime.h>
#include <cugrade_inline.h>

#include <math.h>
#include <type_traits>

struct __half_raw {
    unsigned short x;
};

#ifdef __CUDA_ARCH__
static CUGRADE_DEVICE unsigned short cugrade_to_half(double value)
{
    unsigned short bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
}
static CUGRADE_DEVICE float cugrade_from_half(unsigned short bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}
#else
static CUGRADE_BOTH unsigned short cugrade_to_half(double value)
{
    if (value != value) return 0x7FFF;
    int sign = __builtin_signbit(value) ? 0x8000 : 0;
    double size = __builtin_fabs(value);
    if (size >= 65520) return sign | 0x7C00;
    // Rounding up from the largest fraction carries into the exponent.
    int exponent = size < 0x1p-14 ? -14 : __builtin_ilogb(size);
    return sign | (((exponent + 14) << 10) + (int)__builtin_nearbyint(__builtin_ldexp(size, 10 - exponent)));
}

static CUGRADE_BOTH float cugrade_from_half(unsigned short bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent ? __builtin_ldexpf(1024 + fraction, exponent - 25) : __builtin_ldexpf(fraction, -24);
    if (exponent == 31) size = fraction ? __builtin_nanf("") : __builtin_huge_valf();
    return bits >> 15 ? -size : size;
}
#endif

struct __align__(2) __half
{
    unsigned short cugrade_bits;

    __half() = default;
    CUGRADE_BOTH __half(__half_raw raw) : cugrade_bits(raw.x)
    {
    }
    template <class T, class = std::enable_if_t<std::is_arithmetic<T>::value>>
    CUGRADE_BOTH __half(T value) : cugrade_bits(cugrade_to_half((double)value))
    {
    }
    CUGRADE_BOTH operator float() const
    {
        return cugrade_from_half(cugrade_bits);
    }
    CUGRADE_BOTH operator __half_raw() const
    {
        return {cugrade_bits};
    }
};

struct __align__(4) __half2
{
    __half x, y;

    __half2() = default;
    CUGRADE_BOTH __half2(__half low, __half high) : x(low), y(high)
    {
    }
};

typedef __half half;
typedef __half2 half2;

static CUGRADE_BOTH __half __float2half(float x)
{
    return x;
}
static CUGRADE_BOTH __half __float2half_rn(float x)
{
    return x;
}
static CUGRADE_BOTH __half __double2half(double x)
{
    return x;
}
static CUGRADE_BOTH __half __int2half_rn(int x)
{
    return x;
}
static CUGRADE_BOTH float __half2float(__half x)
{
    return x;
}
static CUGRADE_BOTH int __half2int_rn(__half x)
{
    return (int)rintf(x);
}
static CUGRADE_BOTH int __half2int_rz(__half x)
{
    return (int)(float)x;
}
static CUGRADE_BOTH unsigned short __half_as_ushort(__half x)
{
    return x.cugrade_bits;
}
static CUGRADE_BOTH short __half_as_short(__half x)
{
    return (short)x.cugrade_bits;
}
static CUGRADE_BOTH __half __ushort_as_half(unsigned short bits)
{
    return __half_raw{bits};
}
static CUGRADE_BOTH __half __short_as_half(short bits)
{
    return __half_raw{(unsigned short)bits};
}

static CUGRADE_BOTH __half2 make_half2(__half low, __half high)
{
    return {low, high};
}
static CUGRADE_BOTH __half2 __halves2half2(__half low, __half high)
{
    return {low, high};
}
static CUGRADE_BOTH __half2 __floats2half2_rn(float low, float high)
{
    return {low, high};
}
static CUGRADE_BOTH __half2 __half2half2(__half x)
{
    return {x, x};
}
static CUGRADE_BOTH __half2 __float2half2_rn(float x)
{
    return {x, x};
}
static CUGRADE_BOTH __half2 __float22half2_rn(float2 pair)
{
    return {pair.x, pair.y};
}
static CUGRADE_BOTH float2 __half22float2(__half2 pair)
{
    return make_float2(pair.x, pair.y);
}
static CUGRADE_BOTH __half __low2half(__half2 pair)
{
    return pair.x;
}
static CUGRADE_BOTH __half __high2half(__half2 pair)
{
    return pair.y;
}
static CUGRADE_BOTH __half2 __lowhigh2highlow(__half2 pair)
{
    return {pair.y, pair.x};
}
static CUGRADE_BOTH float __low2float(__half2 pair)
{
    return pair.x;
}
static CUGRADE_BOTH float __high2float(__half2 pair)
{
    return pair.y;
}

#define CUGRADE_HALF_ARITHMETIC(name, name2, sign)                       \
    static CUGRADE_BOTH __half name(__half a, __half b)                  \
    {                                                                    \
        return (double)(float)a sign(double)(float) b;                   \
    }                                                                    \
    static CUGRADE_BOTH __half2 name2(__half2 a, __half2 b)              \
    {                                                                    \
        return {name(a.x, b.x), name(a.y, b.y)};                         \
    }                                                                    \
    static CUGRADE_BOTH __half operator sign(__half a, __half b)         \
    {                                                                    \
        return name(a, b);                                               \
    }                                                                    \
    static CUGRADE_BOTH __half2 operator sign(__half2 a, __half2 b)      \
    {                                                                    \
        return name2(a, b);                                              \
    }                                                                    \
    static CUGRADE_BOTH __half &operator sign##=(__half &a, __half b)    \
    {                                                                    \
        return a = name(a, b);                                           \
    }                                                                    \
    static CUGRADE_BOTH __half2 &operator sign##=(__half2 &a, __half2 b) \
    {                                                                    \
        return a = name2(a, b);                                          \
    }
CUGRADE_HALF_ARITHMETIC(__hadd, __hadd2, +)
CUGRADE_HALF_ARITHMETIC(__hsub, __hsub2, -)
CUGRADE_HALF_ARITHMETIC(__hmul, __hmul2, *)
CUGRADE_HALF_ARITHMETIC(__hdiv, __h2div, /)
#undef CUGRADE_HALF_ARITHMETIC

#define CUGRADE_HALF_COMPARISON(name, sign)                                \
    static CUGRADE_BOTH bool name(__half a, __half b)                      \
    {                                                                      \
        return (float)a sign(float) b;                                     \
    }                                                                      \
    static CUGRADE_BOTH bool name##u(__half a, __half b)                   \
    {                                                                      \
        return name(a, b) || (float)a != (float)a || (float)b != (float)b; \
    }
CUGRADE_HALF_COMPARISON(__heq, ==)
CUGRADE_HALF_COMPARISON(__hlt, <)
CUGRADE_HALF_COMPARISON(__hle, <=)
CUGRADE_HALF_COMPARISON(__hgt, >)
CUGRADE_HALF_COMPARISON(__hge, >=)
#undef CUGRADE_HALF_COMPARISON

static CUGRADE_BOTH bool __hne(__half a, __half b)
{
    return __hlt(a, b) || __hgt(a, b);
}
static CUGRADE_BOTH bool __hneu(__half a, __half b)
{
    return !__heq(a, b);
}
static CUGRADE_BOTH int __hisinf(__half x)
{
    return (x.cugrade_bits == 0x7C00) - (x.cugrade_bits == 0xFC00);
}
static CUGRADE_BOTH bool __hisnan(__half x)
{
    return !__heq(x, x);
}
static CUGRADE_BOTH __half __hneg(__half x)
{
    return -(float)x;
}
static CUGRADE_BOTH __half operator-(__half x)
{
    return __hneg(x);
}
static CUGRADE_BOTH __half __habs(__half x)
{
    return fabsf(x);
}
static CUGRADE_BOTH __half __hmin(__half a, __half b)
{
    return fminf(a, b);
}
static CUGRADE_BOTH __half __hmax(__half a, __half b)
{
    return fmaxf(a, b);
}
static CUGRADE_BOTH __half __hfma(__half a, __half b, __half c)
{
    return (double)(float)a * (float)b + (float)c;
}
static CUGRADE_BOTH __half2 __hfma2(__half2 a, __half2 b, __half2 c)
{
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

#ifdef __CUDACC__
static CUGRADE_DEVICE __half atomicAdd(__half *address, __half value)
{
    unsigned short seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(&address->cugrade_bits, expected, (__ushort_as_half(expected) + value).cugrade_bits);
    } while (seen != expected);
    return __ushort_as_half(seen);
}

#define CUGRADE_HALF_FUNCTION(name, value)               \
    static CUGRADE_DEVICE __half h##name(__half number)  \
    {                                                    \
        float x = number;                                \
        return value;                                    \
    }                                                    \
    static CUGRADE_DEVICE __half2 h2##name(__half2 pair) \
    {                                                    \
        return {h##name(pair.x), h##name(pair.y)};       \
    }
CUGRADE_HALF_FUNCTION(sqrt, sqrtf(x))
CUGRADE_HALF_FUNCTION(rsqrt, rsqrtf(x))
CUGRADE_HALF_FUNCTION(rcp, 1 / x)
CUGRADE_HALF_FUNCTION(exp, expf(x))
CUGRADE_HALF_FUNCTION(exp2, exp2f(x))
CUGRADE_HALF_FUNCTION(exp10, exp10f(x))
CUGRADE_HALF_FUNCTION(log, logf(x))
CUGRADE_HALF_FUNCTION(log2, log2f(x))
CUGRADE_HALF_FUNCTION(log10, log10f(x))
CUGRADE_HALF_FUNCTION(sin, sinf(x))
CUGRADE_HALF_FUNCTION(cos, cosf(x))
CUGRADE_HALF_FUNCTION(tanh, tanhf(x))
CUGRADE_HALF_FUNCTION(floor, floorf(x))
CUGRADE_HALF_FUNCTION(ceil, ceilf(x))
CUGRADE_HALF_FUNCTION(rint, rintf(x))
CUGRADE_HALF_FUNCTION(trunc, truncf(x))
#undef CUGRADE_HALF_FUNCTION
#endif
