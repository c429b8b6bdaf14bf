#include "include/parts.h"

static __device__ int result;

static __global__ void kernel(int value)
{
    result = 2 * value;
}

int doubled_on_device(int value)
{
    kernel<<<1, 1>>>(value);
    return cudaGetLastError() || cudaMemcpyFromSymbol(&value, result, sizeof value) ? -1 : value;
}

template <class T> __global__ void nothing(T)
{
}
template __global__ void nothing<int>(int);
