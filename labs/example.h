// What the walkthroughs' programs share, so that each can keep to its own point.
#pragma once

#include <stdio.h>
#include <stdlib.h>

// Stops the program, and says why, if a CUDA call fails.
#define CUDA_CHECK(call)                                            \
    do {                                                            \
        cudaError_t status = (call);                                \
        if (status != cudaSuccess) {                                \
            printf("CUDA error: %s\n", cudaGetErrorString(status)); \
            exit(1);                                                \
        }                                                           \
    } while (0)

// A device buffer of `count` ints, with nothing in it yet.
inline int *allocate(int count)
{
    int *device;
    CUDA_CHECK(cudaMalloc(&device, count * sizeof(int)));
    return device;
}

// A device buffer that holds a copy of `host`.
inline int *upload(const int *host, int count)
{
    int *device = allocate(count);
    CUDA_CHECK(cudaMemcpy(device, host, count * sizeof(int), cudaMemcpyHostToDevice));
    return device;
}

// Copies a result back to `host`, and frees the device's buffer.
inline void download(int *host, int *device, int count)
{
    CUDA_CHECK(cudaMemcpy(host, device, count * sizeof(int), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaFree(device));
}

// Prints a row-major matrix.
inline void show(const int *matrix, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        for (int col = 0; col < cols; col++) printf(" %3d", matrix[row * cols + col]);
        printf("\n");
    }
}

// Says whether two arrays are equal, and returns an exit status to match.
inline int compare(const int *got, const int *wanted, int count)
{
    int wrong = 0;
    for (int i = 0; i < count; i++) wrong += got[i] != wanted[i];
    printf("%d of %d right\n", count - wrong, count);
    return wrong > 0;
}
