#include "shared.h"

__constant__ int weights[2];
__device__ int offset = 5;

__device__ int weighted(int value)
{
    return weights[0] * value;
}

void upload_weights()
{
    const int values[] = {3, 4};
    cudaMemcpyToSymbol(weights, values, sizeof values);
}
