// Atomic operations, in the three scopes. Each is one `atom` instruction on a generic address.
#pragma once

#include "host_defines.h"

#ifdef __CUDA__
#define CUGRADE_ATOMIC(name, T, t, instruction)                                                      \
    static CUGRADE_DEVICE T name(T *address, T value)                                                \
    {                                                                                                \
        T old;                                                                                       \
        asm volatile(instruction " %0, [%1], %2;" : "=" t(old) : "l"(address), t(value) : "memory"); \
        return old;                                                                                  \
    }
#define CUGRADE_COMPARE_AND_SWAP(name, T, t, instruction)                                                             \
    static CUGRADE_DEVICE T name(T *address, T expected, T value)                                                     \
    {                                                                                                                 \
        T old;                                                                                                        \
        asm volatile(instruction " %0, [%1], %2, %3;" : "=" t(old) : "l"(address), t(expected), t(value) : "memory"); \
        return old;                                                                                                   \
    }

#define CUGRADE_ORDERING_ATOMICS(scope, atom, T, t, type, bits) \
    CUGRADE_ATOMIC(atomicMin##scope, T, t, atom ".min" type)    \
    CUGRADE_ATOMIC(atomicMax##scope, T, t, atom ".max" type)    \
    CUGRADE_ATOMIC(atomicAnd##scope, T, t, atom ".and" bits)    \
    CUGRADE_ATOMIC(atomicOr##scope, T, t, atom ".or" bits)      \
    CUGRADE_ATOMIC(atomicXor##scope, T, t, atom ".xor" bits)
#define CUGRADE_INTEGER_ATOMICS(scope, atom, T, t, type, bits) \
    CUGRADE_ORDERING_ATOMICS(scope, atom, T, t, type, bits)    \
    CUGRADE_ATOMIC(atomicAdd##scope, T, t, atom ".add" type)   \
    CUGRADE_ATOMIC(atomicExch##scope, T, t, atom ".exch" bits) \
    CUGRADE_COMPARE_AND_SWAP(atomicCAS##scope, T, t, atom ".cas" bits)

#define CUGRADE_ATOMICS(scope, atom)                                                   \
    CUGRADE_INTEGER_ATOMICS(scope, atom, int, "r", ".s32", ".b32")                     \
    CUGRADE_INTEGER_ATOMICS(scope, atom, unsigned, "r", ".u32", ".b32")                \
    CUGRADE_INTEGER_ATOMICS(scope, atom, unsigned long long, "l", ".u64", ".b64")      \
    CUGRADE_ORDERING_ATOMICS(scope, atom, long long, "l", ".s64", ".b64")              \
    CUGRADE_ATOMIC(atomicAdd##scope, float, "f", atom ".add.f32")                      \
    CUGRADE_ATOMIC(atomicAdd##scope, double, "d", atom ".add.f64")                     \
    CUGRADE_ATOMIC(atomicExch##scope, float, "f", atom ".exch.b32")                    \
    CUGRADE_ATOMIC(atomicInc##scope, unsigned, "r", atom ".inc.u32")                   \
    CUGRADE_ATOMIC(atomicDec##scope, unsigned, "r", atom ".dec.u32")                   \
    CUGRADE_COMPARE_AND_SWAP(atomicCAS##scope, unsigned short, "h", atom ".cas.b16")   \
    static CUGRADE_DEVICE int atomicSub##scope(int *address, int value)                \
    {                                                                                  \
        return atomicAdd##scope(address, (int)-(unsigned)value);                       \
    }                                                                                  \
    static CUGRADE_DEVICE unsigned atomicSub##scope(unsigned *address, unsigned value) \
    {                                                                                  \
        return atomicAdd##scope(address, -value);                                      \
    }

CUGRADE_ATOMICS(, "atom")
CUGRADE_ATOMICS(_block, "atom.cta")
CUGRADE_ATOMICS(_system, "atom.sys")

#undef CUGRADE_ATOMICS
#undef CUGRADE_INTEGER_ATOMICS
#undef CUGRADE_ORDERING_ATOMICS
#undef CUGRADE_COMPARE_AND_SWAP
#undef CUGRADE_ATOMIC
#endif
