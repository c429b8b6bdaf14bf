// 128-bit integers, and the inline assembly of courses and their libraries.
#include "expect.h"

typedef unsigned long long Word;

__global__ void integers(Word prime)
{
    unsigned __int128 most = ~Word(0), square = most * most;
    EXPECT((Word)(square >> 64) == ~Word(1) && (Word)square == 1 && square + most + most + 1 == 0);
    EXPECT((Word)((square - 2) >> 64) == ~Word(2) && square / most == most);
    Word almost = prime - 1 - threadIdx.x;
    EXPECT((unsigned __int128)almost * almost % prime == (1 + threadIdx.x) * (1 + threadIdx.x));
    __int128 negative = -(__int128)prime * 70 - 3;
    EXPECT(negative / 7 == -(__int128)prime * 10 && negative % (__int128)prime == -3 && negative < 0);
}

__global__ void assembly()
{
    unsigned low = ~0U, high = 5, lane, result, other;
    asm("add.cc.u32 %0, %0, %2; addc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(threadIdx.x));
    EXPECT(low == threadIdx.x - 1 && high == 5 + (threadIdx.x > 0));
    asm("sub.cc.u32 %0, %0, %2; subc.u32 %1, %1, 0;" : "+r"(low), "+r"(high) : "r"(threadIdx.x));
    EXPECT(low == ~0U && high == 5);
    asm("mad.lo.cc.u32 %0, %2, %2, %0; madc.hi.u32 %1, %2, %2, %1;" : "+&r"(low), "+&r"(high) : "r"(0x10001));
    EXPECT(low == 0x20000 && high == 7);
    asm("lop3.b32 %0, %1, %2, %3, 0xE4;" : "=r"(result) : "r"(0x1234), "r"(0xABCD), "r"(0xFF00));
    EXPECT(result == 0x12CD);
    asm("{ .reg .pred p, q, r; setp.ne.u32 r, %2, 3; setp.lt.and.u32 p|q, %2, 2, r;"
        " selp.u32 %0, 1, 0, p; selp.u32 %1, 1, 0, q; }"
        : "=r"(result), "=r"(other)
        : "r"(threadIdx.x));
    EXPECT(result == (threadIdx.x < 2) && other == (threadIdx.x >= 2 && threadIdx.x != 3));
    asm volatile("{ all: .branchtargets ten, twenty, ten; brx.idx %1, all;"
                 " ten: mov.u32 %0, 10; bra done; twenty: mov.u32 %0, 20; done: }"
                 : "=r"(result)
                 : "r"(threadIdx.x % 3));
    EXPECT(result == (threadIdx.x % 3 == 1 ? 20 : 10));
    asm("mov.u32 %0, %laneid;" : "=r"(lane));
    EXPECT(lane == threadIdx.x % 32);
}

int main()
{
    integers<<<1, 4>>>(1000000000000000003);
    assembly<<<1, 40>>>();
    return finish();
}
