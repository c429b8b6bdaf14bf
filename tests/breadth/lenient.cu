// What nvcc accepts and clang, left to itself, refuses; and what only nvcc 13 does.
#include <omp.h>
#include <sm_61_intrinsics.h>

#include "expect.h"

struct Point {
    float x, y;
    __host__ __device__ Point(float x = 0, float y = 0);
    __device__ float sum() const;
};
Point::Point(float x, float y) : x(x), y(y) {}
float Point::sum() const { return x + y + threadIdx.z; }

template <class A, class B> struct Pair {
    A first = 1;
    B second = 2;
};

int twice(int x);
__host__ __device__ int twice(int x) { return 2 * x; }

__host__ __device__ bool is_loud() { return getenv("LOUD"); }

__global__ void mirror()
{
    __shared__ Point points[2][16], *chosen;
    static __shared__ Pair<int, char> pair;
    __shared__ __device__ int plain;
    points[threadIdx.x / 16][threadIdx.x % 16] = Point(threadIdx.x, 1);
#pragma unroll
    if (threadIdx.x == 0) {
        chosen = &points[1][15];
        pair.second = plain = 7;
    }
    __syncthreads();
    int least = INFINITY, most = -1e30f;
    EXPECT(least == INT_MAX && most == INT_MIN && (int)(chosen->x + 0.5f) == 31);
    EXPECT(chosen->sum() == twice(16) && pair.second == plain && sizeof points == 256 && __isShared(chosen));
}

int main(int count, char **)
{
    int n = count + 3;
    int zeros[n] = {0}, some[n] = {1, 2}, *none[n] = {};
    float table[n][n] = {{0}};
    EXPECT(zeros[3] == 0 && some[1] == 2 && some[3] == 0 && !none[3] && table[3][3] == 0 && twice(n) == 8 && !is_loud());

    omp_set_num_threads(n);
#pragma omp parallel
    zeros[omp_get_thread_num()] += omp_get_num_threads();
#pragma omp parallel num_threads(min(n, 2))
    {
        zeros[omp_get_thread_num()]++;
    }
    EXPECT(zeros[1] == 5 && zeros[3] == 4 && omp_get_thread_num() == 0 && omp_get_num_threads() == 1);

    struct cudaDeviceProp properties = {0};
    EXPECT(cudaGetDeviceProperties(&properties, 0) == cudaSuccess && properties.warpSize == 32);
    EXPECT(properties.clockRate == 1000000 && properties.memoryClockRate == 5000000 && properties.deviceOverlap);
    mirror<<<{1, 1}, {32}>>>();
    return finish();
}
