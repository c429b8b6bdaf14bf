// Calls that make, free and describe device, managed and pinned memory.
#include "guest/cudart/cudart.h"

enum { PITCH_ALIGNMENT = 512 };

static cudaError_t allocate(const char *name, MemoryKind kind, void **pointer, size_t size, size_t pitch)
{
    if (!pointer) return cugrade_local_call(name, cudaErrorInvalidValue);
    Request request = cugrade_request(OP_ALLOCATE, name);
    request.as.allocate.kind = kind;
    request.as.allocate.size = size;
    request.as.allocate.pitch = pitch;
    Command answer = cugrade_runtime_call(&request, NULL);
    *pointer = (void *)answer.values[0];
    return answer.error;
}

static cudaError_t allocate_rows(const char *name, void **pointer, size_t *pitch, size_t width, size_t rows)
{
    if (!pitch) return cugrade_local_call(name, cudaErrorInvalidValue);
    *pitch = width + -width % PITCH_ALIGNMENT;
    size_t size;
    if (*pitch < width || __builtin_mul_overflow(*pitch, rows, &size)) size = SIZE_MAX;
    return allocate(name, MEMORY_DEVICE, pointer, size, *pitch);
}

cudaError_t cudaMalloc(void **pointer, size_t size)
{
    return allocate(__func__, MEMORY_DEVICE, pointer, size, 0);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, UNUSED cudaStream_t stream)
{
    return allocate(__func__, MEMORY_DEVICE, pointer, size, 0);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, UNUSED unsigned flags)
{
    return allocate(__func__, MEMORY_MANAGED, pointer, size, 0);
}

static cudaError_t allocate_pinned(const char *name, void **pointer, size_t size, unsigned flags)
{
    cudaError_t error = allocate(name, MEMORY_PINNED, pointer, size, 0);
    if (pointer && !error) cugrade_remember_host_flags(*pointer, flags);
    return error;
}

cudaError_t cudaMallocHost(void **pointer, size_t size)
{
    return allocate_pinned(__func__, pointer, size, cudaHostAllocDefault);
}

cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags)
{
    return allocate_pinned(__func__, pointer, size, flags);
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    return allocate_rows(__func__, pointer, pitch, width, height);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer, struct cudaExtent extent)
{
    if (!pointer) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    pointer->xsize = extent.width;
    pointer->ysize = extent.height;
    return allocate_rows(__func__, &pointer->ptr, &pointer->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaHostRegister(void *pointer, size_t size, UNUSED unsigned flags)
{
    if (!pointer || !size) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    Request request = cugrade_request(OP_ALLOCATE, __func__);
    request.as.allocate.kind = MEMORY_REGISTERED;
    request.as.allocate.size = size;
    request.as.allocate.host_address = (uintptr_t)pointer;
    return cugrade_runtime_call(&request, NULL).error;
}

static cudaError_t release(const char *name, MemoryKind kind, void *pointer, cudaStream_t stream, bool is_async)
{
    Request request = cugrade_request(OP_FREE, name);
    request.as.free.kind = kind;
    request.as.free.address = (uintptr_t)pointer;
    request.as.free.stream = (uintptr_t)stream;
    request.as.free.is_async = is_async;
    return cugrade_runtime_call(&request, NULL).error;
}

cudaError_t cudaFree(void *pointer)
{
    return release(__func__, MEMORY_DEVICE, pointer, NULL, false);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return release(__func__, MEMORY_DEVICE, pointer, stream, true);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return release(__func__, MEMORY_PINNED, pointer, NULL, false);
}

cudaError_t cudaHostUnregister(void *pointer)
{
    return release(__func__, MEMORY_REGISTERED, pointer, NULL, false);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer)
{
    if (!attributes) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    Command answer = cugrade_simple_call(OP_DESCRIBE_POINTER, __func__, (uintptr_t)pointer, 0);
    enum cudaMemoryType type = answer.values[0];
    int device = type == cudaMemoryTypeUnregistered ? cudaInvalidDeviceId : 0;
    *attributes = (struct cudaPointerAttributes){type, device, (void *)answer.values[1], (void *)answer.values[2]};
    return answer.error;
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *host_pointer, UNUSED unsigned flags)
{
    Command answer = cugrade_simple_call(OP_DESCRIBE_POINTER, __func__, (uintptr_t)host_pointer, 0);
    if (answer.error) return answer.error;
    if (!device_pointer || !answer.values[1] || !answer.values[2])
        return cugrade_local_call(__func__, cudaErrorInvalidValue);
    *device_pointer = (void *)answer.values[1];
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    Command answer = cugrade_simple_call(OP_MEMORY_INFO, __func__, 0, 0);
    if (free_bytes) *free_bytes = answer.values[0];
    if (total_bytes) *total_bytes = answer.values[1];
    return answer.error;
}

// Hints move nothing here. That is as well, since CUDA 13 changed their later parameters.

cudaError_t cudaMemPrefetchAsync(const void *pointer, UNUSED size_t size, UNUSED int device, UNUSED cudaStream_t stream)
{
    return cugrade_local_call(__func__, pointer ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaMemAdvise(const void *pointer, UNUSED size_t size, UNUSED enum cudaMemoryAdvise advice,
                          UNUSED int device)
{
    return cugrade_local_call(__func__, pointer ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaStreamAttachMemAsync(UNUSED cudaStream_t stream, void *pointer, UNUSED size_t size,
                                     UNUSED unsigned flags)
{
    return cugrade_local_call(__func__, pointer ? cudaSuccess : cudaErrorInvalidValue);
}

__typeof__(cudaMemPrefetchAsync) cudaMemPrefetchAsync_v2 __attribute__((alias("cudaMemPrefetchAsync")));
__typeof__(cudaMemAdvise) cudaMemAdvise_v2 __attribute__((alias("cudaMemAdvise")));
