#include <cuda_runtime.h>
#include <parts.h>

int tripled(int value)
{
    return (int)dim3(3).x * value;
}
