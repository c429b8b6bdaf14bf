// A file of scenarios is one program, which runs the scenario that its argument names. In a scenario,
//     // evidence: KIND field=value...   is host evidence that this line must get; the run must have no other;
//     // kernel evidence                 allows evidence about kernels, which is otherwise a failure;
//     // ends: crashed|stopped           says that the scenario does not reach its end;
//     // prints: TEXT                    is part of the output.
// The field other=N is a line N lines from this one.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Scenario {
    const char *name;
    void (*run)();
    Scenario *next;
    static Scenario *first;
    Scenario(const char *name, void (*run)()) : name(name), run(run), next(first)
    {
        first = this;
    }
};
Scenario *Scenario::first;

#define SCENARIO(name)                            \
    static void name();                           \
    static Scenario name##_scenario(#name, name); \
    static void name()

#define EXPECT(expression, expected)                                                                  \
    do {                                                                                              \
        long long found_ = (long long)(expression);                                                   \
        if (found_ != (long long)(expected)) printf("MISMATCH on line %d: %lld\n", __LINE__, found_); \
    } while (0)
#define OK(call) EXPECT(call, cudaSuccess)

// Frees itself, so that scenarios about other things have no leak.
template <class T> struct DeviceArray {
    T *data;
    explicit DeviceArray(size_t count)
    {
        OK(cudaMalloc(&data, count * sizeof(T)));
    }
    ~DeviceArray()
    {
        cudaFree(data);
        cudaGetLastError();
    }
    operator T *() const
    {
        return data;
    }
};

__global__ void fill(int *values, int value)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void add_one(int *out, const int *in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i] + 1;
}

__global__ void nothing()
{
}

int main(int, char **argv)
{
    for (Scenario *scenario = Scenario::first; scenario; scenario = scenario->next)
        if (strcmp(scenario->name, argv[1]) == 0) scenario->run();
    puts("reached the end");
}
