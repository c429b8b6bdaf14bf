// What the runtime answers to misuse. The codes are those of CUDA 13.0 on an H200.
#include "scenario.h"

static void expect_after_launch(int at_once, int on_waiting)
{
    void *more = NULL;
    EXPECT(cudaPeekAtLastError(), at_once);
    EXPECT(cudaDeviceSynchronize(), on_waiting);
    EXPECT(cudaGetLastError(), at_once | on_waiting);
    EXPECT(cudaGetLastError(), cudaSuccess);
    EXPECT(cudaMalloc(&more, 4), on_waiting);
    cudaFree(more);
    cudaGetLastError();
}

SCENARIO(block_too_large)
{
    nothing<<<1, dim3(128, 128)>>>(); // evidence: LAUNCH_THREADS amount=16384 limit=1024
    expect_after_launch(1, 0);
}

SCENARIO(block_depth_zero)
{
    nothing<<<1, dim3(4, 4, 0)>>>(); // evidence: EMPTY_LAUNCH text=block.z
    expect_after_launch(1, 0);
}

SCENARIO(grid_empty)
{
    nothing<<<0, 32>>>(); // evidence: EMPTY_LAUNCH text=grid.x
    expect_after_launch(1, 0);
}

SCENARIO(grid_too_tall)
{
    nothing<<<dim3(1, 65536), 1>>>(); // evidence: LAUNCH_EXTENT text=grid.y amount=65536 limit=65535
    expect_after_launch(1, 0);
}

SCENARIO(block_too_deep)
{
    nothing<<<1, dim3(1, 1, 65)>>>(); // evidence: LAUNCH_EXTENT text=block.z amount=65 limit=64
    expect_after_launch(1, 0);
}

SCENARIO(too_much_shared_memory)
{
    nothing<<<1, 1, 49152>>>();
    OK(cudaGetLastError());
    nothing<<<1, 1, 49153>>>(); // evidence: LAUNCH_SHARED amount=49153 limit=49152
    expect_after_launch(1, 0);
    OK(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    nothing<<<1, 1, 60000>>>();
    expect_after_launch(0, 0);
}

__global__ void use_shared()
{
    __shared__ int tile[10000];
    tile[threadIdx.x] = 1;
}

SCENARIO(static_and_dynamic_shared_memory_add_up)
{
    use_shared<<<1, 1, 10000>>>(); // evidence: LAUNCH_SHARED amount=50000 size=40000 limit=49152
    expect_after_launch(1, 0);
}

__global__ void __launch_bounds__(64) bounded()
{
}

SCENARIO(past_launch_bounds)
{
    bounded<<<1, 65>>>(); // evidence: LAUNCH_THREADS amount=65 limit=64 text=__launch_bounds__
    expect_after_launch(1, 0);
}

SCENARIO(host_pointer_in_kernel) // kernel evidence
{
    int values[32];
    fill<<<1, 32>>>(values, 1); // evidence: HOST_POINTER_ARGUMENT text=values offset=0
    expect_after_launch(0, 700);
}

__global__ void store_at(int *values, long long byte)
{
    *(int *)((char *)values + byte) = 1;
}

SCENARIO(write_just_past_an_allocation) // kernel evidence
{
    DeviceArray<int> d(1024);
    store_at<<<1, 1>>>(d, 4096);
    expect_after_launch(0, 0);
}

SCENARIO(write_far_past_an_allocation) // kernel evidence
{
    DeviceArray<int> d(1024);
    store_at<<<1, 1>>>(d, 4096 + (1 << 30));
    expect_after_launch(0, 700);
}

SCENARIO(misaligned_write) // kernel evidence
{
    DeviceArray<int> d(1024);
    store_at<<<1, 1>>>(d, 1);
    expect_after_launch(0, 716);
}

template <class T> __global__ void copy_from(T *to, const char *from)
{
    *to = *(const T *)from;
}

template <class T> static void expect_alignment_of_16()
{
    T *d;
    OK(cudaMalloc(&d, 3 * sizeof(T)));
    OK(cudaMemset(d, 0, 3 * sizeof(T)));
    copy_from<<<1, 1>>>(d, (char *)(d + 1) + 16);
    expect_after_launch(0, 0);
    copy_from<<<1, 1>>>(d, (char *)(d + 1) + 8);
    expect_after_launch(0, 716);
    OK(cudaDeviceReset());
}

struct __align__(16) Particle
{
    float position[3], velocity[3];
};

SCENARIO(wide_types_are_copied_whole) // kernel evidence
{
    expect_alignment_of_16<float4>();
    expect_alignment_of_16<int4>();
    expect_alignment_of_16<double2>();
    expect_alignment_of_16<Particle>();
}

struct Quad {
    float a, b, c, d;
};

__device__ Quad quad_of(float4 v)
{
    return {v.x, v.y, v.z, v.w};
}

__global__ void pass_vectors(float *values, int made, int passed)
{
    *(float4 *)(values + made) = make_float4(1, 2, 3, 4);
    *(Quad *)(values + 9) = quad_of(*(float4 *)(values + passed));
}

SCENARIO(vectors_to_and_from_calls_are_moved_whole) // kernel evidence
{
    for (int wrong = 0; wrong < 3; wrong++) {
        float *d;
        OK(cudaMalloc(&d, 64));
        OK(cudaMemset(d, 0, 64));
        pass_vectors<<<1, 1>>>(d, wrong == 1 ? 2 : 4, wrong == 2 ? 2 : 4);
        expect_after_launch(0, wrong ? 716 : 0);
        OK(cudaDeviceReset());
    }
}

SCENARIO(bad_copies)
{
    DeviceArray<int> d(1024);
    static int h[1024], h2[1024];
    EXPECT(cudaMemcpy(d, h, 4096, cudaMemcpyDeviceToHost), 1);     // evidence: COPY_DIRECTION amount=1
    EXPECT(cudaMemcpy(h, d, 4096, cudaMemcpyHostToDevice), 1);     // evidence: COPY_DIRECTION amount=2
    EXPECT(cudaMemcpy(d, h, 4096, cudaMemcpyDeviceToDevice), 1);   // evidence: COPY_DIRECTION amount=1
    EXPECT(cudaMemcpy(h2, h, 4096, cudaMemcpyHostToDevice), 1);    // evidence: COPY_DIRECTION amount=0
    EXPECT(cudaMemcpy(h2, h, 4096, cudaMemcpyDeviceToHost), 1);    // evidence: COPY_DIRECTION amount=0
    EXPECT(cudaMemcpy(d + 1, h, 4096, cudaMemcpyHostToDevice), 1); // evidence: DEVICE_OVERRUN offset=4 access=write
    EXPECT(cudaMemcpy(h, d + 1, 4096, cudaMemcpyDeviceToHost), 1); // evidence: DEVICE_OVERRUN size=4096 access=read
    EXPECT(cudaMemcpy(d, h, 0, cudaMemcpyHostToDevice), 0);
    EXPECT(cudaMemcpy(NULL, h, 4, cudaMemcpyHostToDevice), 1); // evidence: BAD_POINTER_CALL access=write
    EXPECT(cudaMemset(d, 0, 4097), 1);                         // evidence: DEVICE_OVERRUN size=4097
    EXPECT(cudaMemset(h, 0, 4), 1);                            // evidence: HOST_POINTER_CALL
    EXPECT(cudaGetLastError(), 1);
    EXPECT(cudaGetLastError(), 0);
}

SCENARIO(bad_allocations_and_frees)
{
    int h[4], *d, *z = h;
    OK(cudaMalloc(&d, 4096));
    OK(cudaMalloc(&z, 0));
    EXPECT(z, 0);
    z = h;
    EXPECT(cudaMalloc(&z, 1ull << 45), 2); // evidence: RESOURCE_LIMIT amount=35184372088832
    EXPECT(z, 0);
    OK(cudaFree(NULL));
    EXPECT(cudaFree(h), 1);     // evidence: INVALID_FREE
    EXPECT(cudaFree(d + 1), 1); // evidence: INVALID_FREE offset=4
    OK(cudaFree(d));
    EXPECT(cudaFree(d), 1); // evidence: DOUBLE_FREE other=-1
    EXPECT(cudaGetLastError(), 1);
}

__global__ void return_before_barrier()
{
    if (threadIdx.x >= 40) return;
    __syncthreads();
}

__global__ void skip_barrier()
{
    if (threadIdx.x < 40) __syncthreads();
}

SCENARIO(barriers_that_hardware_forgives) // kernel evidence
{
    return_before_barrier<<<1, 64>>>();
    expect_after_launch(0, 0);
    skip_barrier<<<1, 64>>>();
    expect_after_launch(0, 0);
}

__global__ void divide(int *results, int a, int b)
{
    results[0] = a / b;
    results[1] = a % b;
}

SCENARIO(division_by_zero) // kernel evidence
{
    DeviceArray<int> d(2);
    int h[2];
    divide<<<1, 1>>>(d, 7, 0);
    expect_after_launch(0, 0);
    OK(cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost));
    EXPECT(h[0], -1);
    EXPECT(h[1], 7);
}

SCENARIO(invalid_launch_then_a_valid_one)
{
    DeviceArray<int> d(1);
    int h = 0;
    fill<<<1, 2048>>>(d, 4); // evidence: LAUNCH_THREADS
    fill<<<1, 1>>>(d, 5);
    OK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    EXPECT(h, 5);
    expect_after_launch(1, 0);
}

__global__ void trap()
{
    __trap();
}

SCENARIO(trapped) // kernel evidence
{
    trap<<<1, 1>>>();
    expect_after_launch(0, 719);
    OK(cudaDeviceReset());
    nothing<<<1, 1>>>();
    expect_after_launch(0, 0);
}

SCENARIO(repeated_launches_keep_their_order_and_errors) // kernel evidence
{
    DeviceArray<int> d(2);
    int h = 0;
    fill<<<1, 1>>>(d, 0);
    for (int i = 0; i < 1000; i++) {
        add_one<<<1, 1>>>(d, d);
        OK(cudaGetLastError());
    }
    OK(cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost));
    EXPECT(h, 1000);
    for (int byte = 0; byte < 2; byte++) store_at<<<1, 1>>>(d, byte);
    expect_after_launch(0, 716);
    store_at<<<1, 1>>>(d, 0);
    EXPECT(cudaGetLastError(), 716);
}

SCENARIO(error_texts)
{
    EXPECT(strcmp(cudaGetErrorName(cudaErrorIllegalAddress), "cudaErrorIllegalAddress"), 0);
    EXPECT(strcmp(cudaGetErrorString(cudaErrorInvalidValue), "invalid argument"), 0);
    EXPECT(strcmp(cudaGetErrorString(cudaSuccess), "no error"), 0);
    EXPECT(strcmp(cudaGetErrorString((cudaError_t)998), "unrecognized error code"), 0);
}

SCENARIO(launch_error_never_looked_at)
{
    nothing<<<1, 0>>>(); // evidence: EMPTY_LAUNCH // evidence: IGNORED_ERROR text=cudaErrorInvalidValue
    OK(cudaDeviceSynchronize());
}

SCENARIO(bad_handles)
{
    cudaStream_t stream;
    cudaEvent_t event;
    float time;
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamDestroy(stream));
    OK(cudaEventCreate(&event));
    EXPECT(cudaStreamSynchronize(stream), 400);             // evidence: INVALID_CALL amount=400
    EXPECT(cudaEventElapsedTime(&time, event, event), 400); // evidence: INVALID_CALL
    EXPECT(cudaSetDevice(7), 101);                          // evidence: KERNEL
    EXPECT(cudaGetLastError(), 101);
}
