// The device's intrinsics. Each is written as the PTX instruction that it stands for, which every clang accepts alike.
#pragma once

#include "vector_types.h"

#ifdef __CUDA__
// R, A, B and C are types; r, a, b and c are their register letters in inline assembly.
#define CUGRADE_PTX0(R, r, name, code)      \
    static CUGRADE_DEVICE R name()          \
    {                                       \
        R result;                           \
        asm volatile(code : "=" r(result)); \
        return result;                      \
    }
#define CUGRADE_PTX1(R, r, name, A, a, instruction)         \
    static CUGRADE_DEVICE R name(A x)                       \
    {                                                       \
        R result;                                           \
        asm(instruction " %0, %1;" : "=" r(result) : a(x)); \
        return result;                                      \
    }
#define CUGRADE_PTX2(T, t, name, instruction)                         \
    static CUGRADE_DEVICE T name(T x, T y)                            \
    {                                                                 \
        T result;                                                     \
        asm(instruction " %0, %1, %2;" : "=" t(result) : t(x), t(y)); \
        return result;                                                \
    }
#define CUGRADE_PTX3(T, t, name, instruction)                                   \
    static CUGRADE_DEVICE T name(T x, T y, T z)                                 \
    {                                                                           \
        T result;                                                               \
        asm(instruction " %0, %1, %2, %3;" : "=" t(result) : t(x), t(y), t(z)); \
        return result;                                                          \
    }

// The C library.
extern "C" {
__device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const char *);
__device__ void *malloc(size_t) __attribute__((nothrow, malloc));
__device__ void free(void *) __attribute__((nothrow));
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);
static CUGRADE_DEVICE void __assert_fail(const char *message, const char *file, unsigned line, const char *function)
{
    __assertfail(message, file, line, function, sizeof(char));
}
static CUGRADE_DEVICE void *memcpy(void *to, const void *from, size_t size)
{
    return __builtin_memcpy(to, from, size);
}
static CUGRADE_DEVICE void *memset(void *to, int byte, size_t size)
{
    return __builtin_memset(to, byte, size);
}
}
CUGRADE_PTX0(long, "l", clock, "mov.u64 %0, %%clock64;")
CUGRADE_PTX0(long long, "l", clock64, "mov.u64 %0, %%clock64;")

// Barriers and fences. __syncthreads is built into clang.
#define CUGRADE_BARRIER_VOTE(name, instruction)                                    \
    static CUGRADE_DEVICE int name(int predicate)                                  \
    {                                                                              \
        int result;                                                                \
        asm volatile("{ .reg .pred %%q; setp.ne.u32 %%q, %1, 0; " instruction " }" \
                     : "=r"(result)                                                \
                     : "r"(predicate)                                              \
                     : "memory");                                                  \
        return result;                                                             \
    }
CUGRADE_BARRIER_VOTE(__syncthreads_count, "bar.red.popc.u32 %0, 0, %%q;")
CUGRADE_BARRIER_VOTE(__syncthreads_and, "bar.red.and.pred %%q, 0, %%q; selp.u32 %0, 1, 0, %%q;")
CUGRADE_BARRIER_VOTE(__syncthreads_or, "bar.red.or.pred %%q, 0, %%q; selp.u32 %0, 1, 0, %%q;")
#undef CUGRADE_BARRIER_VOTE
static CUGRADE_DEVICE void __syncwarp(unsigned mask = 0xffffffff)
{
    asm volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
}
static CUGRADE_DEVICE void __threadfence_block()
{
    asm volatile("membar.cta;" ::: "memory");
}
static CUGRADE_DEVICE void __threadfence()
{
    asm volatile("membar.gl;" ::: "memory");
}
static CUGRADE_DEVICE void __threadfence_system()
{
    asm volatile("membar.sys;" ::: "memory");
}
static CUGRADE_DEVICE void __nanosleep(unsigned nanoseconds)
{
    asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
}
static CUGRADE_DEVICE void __trap()
{
    asm volatile("trap;");
}

// Loads and stores with a cache hint.
#define CUGRADE_LOAD(name)                                            \
    template <class T> static CUGRADE_DEVICE T name(const T *address) \
    {                                                                 \
        return *address;                                              \
    }
#define CUGRADE_STORE(name)                                                                  \
    template <class T, class Value> static CUGRADE_DEVICE void name(T *address, Value value) \
    {                                                                                        \
        *address = value;                                                                    \
    }
CUGRADE_LOAD(__ldg)
CUGRADE_LOAD(__ldca)
CUGRADE_LOAD(__ldcg)
CUGRADE_LOAD(__ldcs)
CUGRADE_LOAD(__ldlu)
CUGRADE_LOAD(__ldcv)
CUGRADE_STORE(__stwb)
CUGRADE_STORE(__stcg)
CUGRADE_STORE(__stcs)
CUGRADE_STORE(__stwt)
#undef CUGRADE_LOAD
#undef CUGRADE_STORE

// Address spaces.
#define CUGRADE_IS_IN(name, space)                                                                                    \
    static CUGRADE_DEVICE unsigned name(const void *address)                                                          \
    {                                                                                                                 \
        unsigned result;                                                                                              \
        asm("{ .reg .pred %%q; isspacep." space " %%q, %1; selp.u32 %0, 1, 0, %%q; }" : "=r"(result) : "l"(address)); \
        return result;                                                                                                \
    }
CUGRADE_IS_IN(__isGlobal, "global")
CUGRADE_IS_IN(__isShared, "shared")
CUGRADE_IS_IN(__isLocal, "local")
#undef CUGRADE_IS_IN

// Integers.
CUGRADE_PTX1(int, "r", __popc, unsigned, "r", "popc.b32")
CUGRADE_PTX1(int, "r", __popcll, unsigned long long, "l", "popc.b64")
CUGRADE_PTX1(int, "r", __clz, int, "r", "clz.b32")
CUGRADE_PTX1(int, "r", __clzll, long long, "l", "clz.b64")
CUGRADE_PTX1(unsigned, "r", __brev, unsigned, "r", "brev.b32")
CUGRADE_PTX1(unsigned long long, "l", __brevll, unsigned long long, "l", "brev.b64")
CUGRADE_PTX2(int, "r", __mul24, "mul24.lo.s32")
CUGRADE_PTX2(unsigned, "r", __umul24, "mul24.lo.u32")
CUGRADE_PTX2(int, "r", __mulhi, "mul.hi.s32")
CUGRADE_PTX2(unsigned, "r", __umulhi, "mul.hi.u32")
CUGRADE_PTX2(long long, "l", __mul64hi, "mul.hi.s64")
CUGRADE_PTX2(unsigned long long, "l", __umul64hi, "mul.hi.u64")
CUGRADE_PTX3(int, "r", __dp4a, "dp4a.s32.s32")
CUGRADE_PTX3(unsigned, "r", __dp4a, "dp4a.u32.u32")
CUGRADE_PTX3(int, "r", __sad, "sad.s32")
CUGRADE_PTX3(unsigned, "r", __usad, "sad.u32")
CUGRADE_PTX3(unsigned, "r", cugrade_permute, "prmt.b32")
CUGRADE_PTX3(unsigned, "r", __funnelshift_l, "shf.l.wrap.b32")
CUGRADE_PTX3(unsigned, "r", __funnelshift_lc, "shf.l.clamp.b32")
CUGRADE_PTX3(unsigned, "r", __funnelshift_r, "shf.r.wrap.b32")
CUGRADE_PTX3(unsigned, "r", __funnelshift_rc, "shf.r.clamp.b32")
static CUGRADE_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)
{
    return cugrade_permute(x, y, selector & 0x7777);
}
static CUGRADE_DEVICE int __ffs(int x)
{
    return 32 - __clz((int)(x & -(unsigned)x));
}
static CUGRADE_DEVICE int __ffsll(long long x)
{
    return 64 - __clzll((long long)(x & -(unsigned long long)x));
}
static CUGRADE_DEVICE int __hadd(int x, int y)
{
    return (int)(((long long)x + y) >> 1);
}
static CUGRADE_DEVICE int __rhadd(int x, int y)
{
    return (int)(((long long)x + y + 1) >> 1);
}
static CUGRADE_DEVICE unsigned __uhadd(unsigned x, unsigned y)
{
    return (unsigned)(((long long)x + y) >> 1);
}
static CUGRADE_DEVICE unsigned __urhadd(unsigned x, unsigned y)
{
    return (unsigned)(((long long)x + y + 1) >> 1);
}

// Arithmetic and conversions in each rounding mode.
#define CUGRADE_ROUNDED_ARITHMETIC(T, t, prefix, suffix, mode) \
    CUGRADE_PTX2(T, t, prefix##add_##mode, "add" suffix)       \
    CUGRADE_PTX2(T, t, prefix##sub_##mode, "sub" suffix)       \
    CUGRADE_PTX2(T, t, prefix##mul_##mode, "mul" suffix)       \
    CUGRADE_PTX2(T, t, prefix##div_##mode, "div" suffix)       \
    CUGRADE_PTX1(T, t, prefix##rcp_##mode, T, t, "rcp" suffix) \
    CUGRADE_PTX1(T, t, prefix##sqrt_##mode, T, t, "sqrt" suffix)
#define CUGRADE_ROUNDED_CONVERSIONS(I, i, name, type, mode, rounding)                         \
    CUGRADE_PTX1(I, i, __float2##name##_##mode, float, "f", "cvt" rounding "i" type ".f32")   \
    CUGRADE_PTX1(I, i, __double2##name##_##mode, double, "d", "cvt" rounding "i" type ".f64") \
    CUGRADE_PTX1(float, "f", __##name##2float_##mode, I, i, "cvt" rounding ".f32" type)       \
    CUGRADE_PTX1(double, "d", __##name##2double_##mode, I, i, "cvt" rounding ".f64" type)
#define CUGRADE_ROUNDED(mode, rounding)                                                     \
    CUGRADE_ROUNDED_ARITHMETIC(float, "f", __f, rounding ".f32", mode)                      \
    CUGRADE_ROUNDED_ARITHMETIC(double, "d", __d, rounding ".f64", mode)                     \
    CUGRADE_PTX3(float, "f", __fmaf_##mode, "fma" rounding ".f32")                          \
    CUGRADE_PTX3(double, "d", __fma_##mode, "fma" rounding ".f64")                          \
    CUGRADE_PTX1(float, "f", __double2float_##mode, double, "d", "cvt" rounding ".f32.f64") \
    CUGRADE_ROUNDED_CONVERSIONS(int, "r", int, ".s32", mode, rounding)                      \
    CUGRADE_ROUNDED_CONVERSIONS(unsigned, "r", uint, ".u32", mode, rounding)                \
    CUGRADE_ROUNDED_CONVERSIONS(long long, "l", ll, ".s64", mode, rounding)                 \
    CUGRADE_ROUNDED_CONVERSIONS(unsigned long long, "l", ull, ".u64", mode, rounding)
CUGRADE_ROUNDED(rn, ".rn")
CUGRADE_ROUNDED(rz, ".rz")
CUGRADE_ROUNDED(ru, ".rp")
CUGRADE_ROUNDED(rd, ".rm")
#undef CUGRADE_ROUNDED
#undef CUGRADE_ROUNDED_CONVERSIONS
#undef CUGRADE_ROUNDED_ARITHMETIC
CUGRADE_PTX1(float, "f", __saturatef, float, "f", "cvt.sat.f32.f32")
static CUGRADE_DEVICE float __frsqrt_rn(float x)
{
    return (float)(1 / __dsqrt_rn(x));
}

// The same bits as another type.
CUGRADE_PTX1(int, "r", __float_as_int, float, "f", "mov.b32")
CUGRADE_PTX1(unsigned, "r", __float_as_uint, float, "f", "mov.b32")
CUGRADE_PTX1(float, "f", __int_as_float, int, "r", "mov.b32")
CUGRADE_PTX1(float, "f", __uint_as_float, unsigned, "r", "mov.b32")
CUGRADE_PTX1(long long, "l", __double_as_longlong, double, "d", "mov.b64")
CUGRADE_PTX1(double, "d", __longlong_as_double, long long, "l", "mov.b64")
static CUGRADE_DEVICE int __double2hiint(double x)
{
    return (int)(__double_as_longlong(x) >> 32);
}
static CUGRADE_DEVICE int __double2loint(double x)
{
    return (int)__double_as_longlong(x);
}
static CUGRADE_DEVICE double __hiloint2double(int high, int low)
{
    return __longlong_as_double((long long)((unsigned long long)high << 32 | (unsigned)low));
}

// Warps.
CUGRADE_PTX0(unsigned, "r", __activemask, "activemask.b32 %0;")
#define CUGRADE_VOTE(R, name, instruction)                                         \
    static CUGRADE_DEVICE R name(unsigned mask, int predicate)                     \
    {                                                                              \
        R result;                                                                  \
        asm volatile("{ .reg .pred %%q; setp.ne.u32 %%q, %1, 0; " instruction " }" \
                     : "=r"(result)                                                \
                     : "r"(predicate), "r"(mask));                                 \
        return result;                                                             \
    }
CUGRADE_VOTE(unsigned, __ballot_sync, "vote.sync.ballot.b32 %0, %%q, %2;")
CUGRADE_VOTE(int, __all_sync, "vote.sync.all.pred %%q, %%q, %2; selp.u32 %0, 1, 0, %%q;")
CUGRADE_VOTE(int, __any_sync, "vote.sync.any.pred %%q, %%q, %2; selp.u32 %0, 1, 0, %%q;")
CUGRADE_VOTE(int, __uni_sync, "vote.sync.uni.pred %%q, %%q, %2; selp.u32 %0, 1, 0, %%q;")
#undef CUGRADE_VOTE

#define CUGRADE_SHUFFLE_WORD(T, t, name, Lane, mode, last)                             \
    static CUGRADE_DEVICE T name(unsigned mask, T value, Lane lane, int width = 32)    \
    {                                                                                  \
        T result;                                                                      \
        asm volatile("shfl.sync." mode ".b32 %0, %1, %2, %3, %4;"                      \
                     : "=" t(result)                                                   \
                     : t(value), "r"(lane), "r"((32 - width) << 8 | last), "r"(mask)); \
        return result;                                                                 \
    }
#define CUGRADE_SHUFFLE_PAIR(T, name, Lane)                                                           \
    static CUGRADE_DEVICE T name(unsigned mask, T value, Lane lane, int width = 32)                   \
    {                                                                                                 \
        unsigned long long low = name(mask, (unsigned)value, lane, width);                            \
        return (T)((unsigned long long)name(mask, (unsigned)(value >> 32), lane, width) << 32 | low); \
    }
#define CUGRADE_SHUFFLE(name, Lane, mode, last)                                               \
    CUGRADE_SHUFFLE_WORD(int, "r", name, Lane, mode, last)                                    \
    CUGRADE_SHUFFLE_WORD(unsigned, "r", name, Lane, mode, last)                               \
    CUGRADE_SHUFFLE_WORD(float, "f", name, Lane, mode, last)                                  \
    CUGRADE_SHUFFLE_PAIR(long, name, Lane)                                                    \
    CUGRADE_SHUFFLE_PAIR(unsigned long, name, Lane)                                           \
    CUGRADE_SHUFFLE_PAIR(long long, name, Lane)                                               \
    CUGRADE_SHUFFLE_PAIR(unsigned long long, name, Lane)                                      \
    static CUGRADE_DEVICE double name(unsigned mask, double value, Lane lane, int width = 32) \
    {                                                                                         \
        return __longlong_as_double(name(mask, __double_as_longlong(value), lane, width));    \
    }
CUGRADE_SHUFFLE(__shfl_sync, int, "idx", 31)
CUGRADE_SHUFFLE(__shfl_up_sync, unsigned, "up", 0)
CUGRADE_SHUFFLE(__shfl_down_sync, unsigned, "down", 31)
CUGRADE_SHUFFLE(__shfl_xor_sync, int, "bfly", 31)
#undef CUGRADE_SHUFFLE
#undef CUGRADE_SHUFFLE_PAIR
#undef CUGRADE_SHUFFLE_WORD

#define CUGRADE_MATCH(T, t, bits)                                                                \
    static CUGRADE_DEVICE unsigned __match_any_sync(unsigned mask, T value)                      \
    {                                                                                            \
        unsigned result;                                                                         \
        asm volatile("match.any.sync" bits " %0, %1, %2;" : "=r"(result) : t(value), "r"(mask)); \
        return result;                                                                           \
    }                                                                                            \
    static CUGRADE_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *all_same)       \
    {                                                                                            \
        unsigned result;                                                                         \
        asm volatile("match.all.sync" bits " %0, %1, %2;" : "=r"(result) : t(value), "r"(mask)); \
        *all_same = result != 0;                                                                 \
        return result;                                                                           \
    }
CUGRADE_MATCH(int, "r", ".b32")
CUGRADE_MATCH(unsigned, "r", ".b32")
CUGRADE_MATCH(float, "f", ".b32")
CUGRADE_MATCH(long, "l", ".b64")
CUGRADE_MATCH(unsigned long, "l", ".b64")
CUGRADE_MATCH(long long, "l", ".b64")
CUGRADE_MATCH(unsigned long long, "l", ".b64")
CUGRADE_MATCH(double, "d", ".b64")
#undef CUGRADE_MATCH

#undef CUGRADE_PTX0
#undef CUGRADE_PTX1
#undef CUGRADE_PTX2
#undef CUGRADE_PTX3
#endif
