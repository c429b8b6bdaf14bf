// Each program here checks its own results, on the device and on the host, and prints "ok" if all of them hold.
#pragma once

#include <stdio.h>

static __device__ int failed_line;
static int failed_host_line;

static __host__ __device__ void fail_at(int line)
{
#ifdef __CUDA_ARCH__
    atomicMax(&failed_line, line);
#else
    failed_host_line = line;
#endif
}

#define EXPECT(condition) ((condition) ? (void)0 : fail_at(__LINE__))
#define EXPECT_NEAR(value, expected) EXPECT(fabs((double)(value) - (expected)) < 1e-5 * (1 + fabs((double)(expected))))

static int finish()
{
    int line = -1;
    if (cudaGetLastError() != cudaSuccess || cudaMemcpyFromSymbol(&line, failed_line, sizeof line) != cudaSuccess)
        return 2;
    if (failed_host_line) line = failed_host_line;
    if (line) printf("line %d fails\n", line);
    if (!line) printf("ok\n");
    return line != 0;
}
