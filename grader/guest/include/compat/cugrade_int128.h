// The library functions that clang calls for 128-bit integers, which nvcc would have written out in place.
#pragma once

#if defined(__CUDA__) && defined(__CUDA_ARCH__)
#define CUGRADE_LIBRARY extern "C" __device__ __attribute__((used, nodebug))

CUGRADE_LIBRARY __uint128_t __udivti3(__uint128_t dividend, __uint128_t divisor)
{
    __uint128_t quotient = 0;
    for (int shift = 127; shift >= 0; shift--) {
        if (dividend >> shift < divisor) continue;
        dividend -= divisor << shift;
        quotient |= (__uint128_t)1 << shift;
    }
    return quotient;
}

CUGRADE_LIBRARY __uint128_t __umodti3(__uint128_t dividend, __uint128_t divisor)
{
    return dividend - __udivti3(dividend, divisor) * divisor;
}

static CUGRADE_DEVICE __uint128_t cugrade_magnitude(__int128_t value)
{
    return value < 0 ? -(__uint128_t)value : value;
}

CUGRADE_LIBRARY __int128_t __divti3(__int128_t dividend, __int128_t divisor)
{
    __uint128_t size = __udivti3(cugrade_magnitude(dividend), cugrade_magnitude(divisor));
    return (dividend < 0) != (divisor < 0) ? -size : size;
}

CUGRADE_LIBRARY __int128_t __modti3(__int128_t dividend, __int128_t divisor)
{
    return dividend - (__uint128_t)__divti3(dividend, divisor) * divisor;
}

// The bits that do not fit 64 count only in the lowest, so that the value is rounded once.
#define CUGRADE_CONVERSIONS(T, mode)                                                  \
    CUGRADE_LIBRARY T __floatunti##mode(__uint128_t value)                            \
    {                                                                                 \
        int shift = 64 - __clzll((long long)(value >> 64));                           \
        bool is_inexact = value >> shift << shift != value;                           \
        return ldexp((T)((unsigned long long)(value >> shift) | is_inexact), shift);  \
    }                                                                                 \
    CUGRADE_LIBRARY T __floatti##mode(__int128_t value)                               \
    {                                                                                 \
        T size = __floatunti##mode(cugrade_magnitude(value));                         \
        return value < 0 ? -size : size;                                              \
    }                                                                                 \
    CUGRADE_LIBRARY __uint128_t __fixuns##mode##ti(T value)                           \
    {                                                                                 \
        unsigned long long high = value * 0x1p-64;                                    \
        return (__uint128_t)high << 64 | (unsigned long long)(value - high * 0x1p64); \
    }                                                                                 \
    CUGRADE_LIBRARY __int128_t __fix##mode##ti(T value)                               \
    {                                                                                 \
        return value < 0 ? -__fixuns##mode##ti(-value) : __fixuns##mode##ti(value);   \
    }
CUGRADE_CONVERSIONS(float, sf)
CUGRADE_CONVERSIONS(double, df)
#undef CUGRADE_CONVERSIONS
#undef CUGRADE_LIBRARY
#endif
