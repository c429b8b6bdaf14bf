// C++ on the device, vector types, and the habits that only nvcc or only Windows accepts.
#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#include <conio.h>
#include <cuda.h>
#include <iostream>
#include <vector>

#include "expect.h"

__constant__ int weights[3] = {1, 2, 3};
__managed__ int total = 5;

struct Box {
    float2 low, high;
    __host__ __device__ float area() const { return (high.x - low.x) * (high.y - low.y); }
};

__device__ __noinline__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

template <class T, int N> __device__ __forceinline__ T sum(const T (&values)[N])
{
    T result = 0;
#pragma unroll
    for (T value : values) result += value;
    return result;
}

template <class F> __global__ void __launch_bounds__(64) apply(F function) { EXPECT(function(3) == 10); }

__global__ void language(Box box, const float4 *__restrict__ quads)
{
    register int five = weights[1] + weights[2];
    auto times_five = [=](int x) { return x * five; };
    double values[3] = {0.5, 1.5, 2};
    EXPECT(factorial(five) == 120 && times_five(2) == 10 && sum(values) == 4 && box.area() == 6);

    float4 quad = __ldg(&quads[threadIdx.x]);
    uchar4 bytes = make_uchar4(1, 2, 3, 255);
    dim3 size = blockDim;
    EXPECT(quad.w == threadIdx.x + 3 && bytes.w == 255 && size.x == 2 && warpSize == 32);
    static_assert(alignof(float4) == 16 && sizeof(int3) == 12 && alignof(double2) == 16 && alignof(short2) == 4, "");

    int *heap = new int[2];
    memset(heap, 0, 2 * sizeof(int));
    memcpy(heap, &five, sizeof five);
    assert(heap[1] == 0);
    atomicAdd(&total, heap[0]);
    delete[] heap;
}

int main()
{
    std::vector<float4> quads = {make_float4(0, 1, 2, 3), make_float4(1, 2, 3, 4)};
    float4 *device;
    if (cudaMalloc(&device, 2 * sizeof(float4)) || cudaMemcpy(device, quads.data(), 2 * sizeof(float4), cudaMemcpyHostToDevice)) return 2;
    int one = 1, seven = 7;
    dim3 grid{one, one};
    language << <grid, 2 >> >(Box{{1, 1}, {3, 4}}, device);
    apply<< < 1, 1 >> > ([=] __device__(int x) { return x + seven; });
    if (cudaThreadSynchronize()) return 2;
    EXPECT(total == 15);
    cudaFree(device);
    int *managed;
    EXPECT(!cudaMallocManaged(&managed, 4) && !cudaMemPrefetchAsync(managed, 4, 0) && !cudaFree(managed));
    system("pause");
    getch();
    return finish();
}
