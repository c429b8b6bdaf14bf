// The math library and the intrinsics, with nothing included for them.
#include "expect.h"

using namespace std;

__global__ void real(float two, double half, int nine)
{
    EXPECT(sqrtf(two * 8) == 4 && sqrt(nine) == 3 && std::sqrt(two * two) == two && sqrt(half * half) == half);
    EXPECT(fabsf(-two) == 2 && abs(-two) == 2 && abs(-nine) == 9 && std::abs(-half) == half);
    EXPECT(floorf(-two - 0.5f) == -3 && ceil(half) == 1 && roundf(two + 0.5f) == 3 && rintf(two + 0.5f) == 2);
    EXPECT(trunc(-half) == 0 && lround(half) == 1 && fmodf(nine, two) == 1 && copysignf(two, -1) == -2);
    EXPECT(fmaf(two, two, 1) == 5 && std::fma(two, two, two) == 6 && fminf(two, NAN) == 2 && fmax(half, 1.0) == 1);
    EXPECT(min(nine, 3) == 3 && max(nine, 3U) == 9 && min(two, half) == half && std::max(nine, 1) == 9);
    EXPECT(min(threadIdx.x + 5, nine) == 5 && max((size_t)nine, sizeof(int)) == 9);
    EXPECT(isnan(two * NAN) && isinf(two / 0) && isfinite(half) && signbit(-half));
    EXPECT_NEAR(expf(two), 7.389056);
    EXPECT_NEAR(exp(half), 1.648721);
    EXPECT_NEAR(std::log(two), 0.693147);
    EXPECT_NEAR(pow(two, 10) + powf(two, 0.5f) + pow(nine, half), 1028.414214);
    EXPECT_NEAR(sin(two) * sinf(two) + __cosf(two) * cos(2.0 * two * half), 1);
    EXPECT_NEAR(rsqrtf(two) + tanhf(two) + atan2f(two, two) + erff(two), 3.451855);
    EXPECT_NEAR(__expf(__logf(two)) + __fdividef(1, two) + hypotf(3, 2 * two) + cbrt(half / 4), 8);
    float sine, cosine, whole;
    int exponent;
    sincosf(two, &sine, &cosine);
    EXPECT_NEAR(sine / cosine, -2.185040);
    EXPECT(modff(two + 0.25f, &whole) == 0.25f && whole == 2);
    EXPECT(frexpf(two * 3, &exponent) == 0.75f && exponent == 3 && ldexpf(two, 3) == 16);
    float sides[] = {1, two, two};
    EXPECT(remquof(-nine - two, two, &exponent) == 1 && exponent == -6 && scalblnf(two, nine) == 1024);
    EXPECT_NEAR(normf(3, sides) + rnorm4df(two, two, two, two), 3.25);
    EXPECT(__isnanf(two * NAN) && !__isinff(two) && __signbit(-half));
}

__global__ void intrinsics(int twelve, float tenth)
{
    EXPECT(__popc(twelve) == 2 && __clz(twelve) == 28 && __ffs(twelve) == 3 && __ffs(twelve - 12) == 0);
    EXPECT(__popcll(-twelve) == 61 && __ffsll((long long)twelve << 40) == 43 && __brev(twelve) == 0x30000000);
    EXPECT(__mul24(twelve, -3) == -36 && __umulhi(twelve, 1U << 31) == 6 && __sad(twelve, 20, 1) == 9);
    EXPECT(__byte_perm(0x33221100, 0x77665544, 0x7310 + twelve - 12) == 0x77331100);
    EXPECT(__funnelshift_l(0x80000000, 1, twelve) == 0x1800 && __hadd(twelve, 3) == 7);
    EXPECT(__dp4a(0x01FF0200 + twelve, 0x02030405, 1) == 68);
    EXPECT(__float_as_int(tenth) == 0x3DCCCCCD && __int_as_float(0x3DCCCCCD) == tenth);
    EXPECT(__longlong_as_double(__double_as_longlong(tenth)) == tenth && __saturatef(twelve) == 1);
    EXPECT(__float2int_ru(tenth) == 1 && __float2int_rd(-tenth) == -1 && __float2uint_rn(twelve + tenth) == 12);
    EXPECT(__fadd_ru(1, tenth) > __fadd_rd(1, tenth) && __fmul_rn(tenth, 10) == 1 && __int2float_rn(twelve) == 12);
}

int main()
{
    real<<<1, 1>>>(2, 0.5, 9);
    intrinsics<<<1, 1>>>(12, 0.1f);
    EXPECT(min(3, 4U) == 3 && max(1.5f, 2.0) == 2 && abs(-1.5) == 1.5 && INT_MAX > 0 && strlen("ab") == 2);
    EXPECT_NEAR(normcdf(1.0) + normcdfinvf(0.975f) + erfinv(0.5) + cospi(1.0) + rsqrtf(4), 2.778245);
    return finish();
}
