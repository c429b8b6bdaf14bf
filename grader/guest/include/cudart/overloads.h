// The C++ forms of the runtime API, which spare the casts. Part of cuda_runtime_api.h.
#pragma once

#define CUGRADE_OVERLOAD static inline __attribute__((always_inline, nodebug))

template <class T> CUGRADE_OVERLOAD cudaError_t cudaMalloc(T **pointer, size_t size)
{
    return cudaMalloc((void **)(void *)pointer, size);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream)
{
    return cudaMallocAsync((void **)(void *)pointer, size, stream);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaMallocManaged(T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal)
{
    return cudaMallocManaged((void **)(void *)pointer, size, flags);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0)
{
    if (flags) return cudaHostAlloc((void **)(void *)pointer, size, flags);
    cudaError_t (*plain)(void **, size_t) = cudaMallocHost;
    return plain((void **)(void *)pointer, size);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned flags)
{
    return cudaHostAlloc((void **)(void *)pointer, size, flags);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height)
{
    return cudaMallocPitch((void **)(void *)pointer, pitch, width, height);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaHostGetDevicePointer(T **pointer, void *host, unsigned flags)
{
    return cudaHostGetDevicePointer((void **)(void *)pointer, host, flags);
}

// CUDA 13 names a place by a cudaMemLocation.
CUGRADE_OVERLOAD cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, cudaMemLocation place, unsigned,
                                                  cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync(pointer, size, place.id, stream);
}

CUGRADE_OVERLOAD cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice,
                                           cudaMemLocation place)
{
    return cudaMemAdvise(pointer, size, advice, place.id);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                                cudaMemcpyKind kind = cudaMemcpyHostToDevice)
{
    return cudaMemcpyToSymbol((const void *)&symbol, from, size, offset, kind);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t size, size_t offset = 0,
                                                  cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
{
    return cudaMemcpyFromSymbol(to, (const void *)&symbol, size, offset, kind);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t size, size_t offset = 0,
                                                     cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                     cudaStream_t stream = 0)
{
    return cudaMemcpyToSymbolAsync((const void *)&symbol, from, size, offset, kind, stream);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t size, size_t offset = 0,
                                                       cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                       cudaStream_t stream = 0)
{
    return cudaMemcpyFromSymbolAsync(to, (const void *)&symbol, size, offset, kind, stream);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol)
{
    return cudaGetSymbolAddress(pointer, (const void *)&symbol);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol)
{
    return cudaGetSymbolSize(size, (const void *)&symbol);
}

CUGRADE_OVERLOAD cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags)
{
    return cudaEventCreateWithFlags(event, flags);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                                              cudaStream_t stream = 0)
{
    cudaError_t (*plain)(const void *, dim3, dim3, void **, size_t, cudaStream_t) = cudaLaunchKernel;
    return plain((const void *)kernel, grid, block, arguments, shared, stream);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                                         size_t shared = 0, cudaStream_t stream = 0)
{
    cudaError_t (*plain)(const void *, dim3, dim3, void **, size_t, cudaStream_t) = cudaLaunchCooperativeKernel;
    return plain((const void *)kernel, grid, block, arguments, shared, stream);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel)
{
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value)
{
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache config)
{
    return cudaFuncSetCacheConfig((const void *)kernel, config);
}

template <class T> CUGRADE_OVERLOAD cudaError_t cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig config)
{
    return cudaFuncSetSharedMemConfig((const void *)kernel, config);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int block_size,
                                                                           size_t shared)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel, block_size, shared, 0);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T *kernel,
                                                                                    int block_size, size_t shared,
                                                                                    unsigned)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, block_size, shared);
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *size, T *kernel, int blocks,
                                                                       int block_size)
{
    return cudaOccupancyAvailableDynamicSMemPerBlock(size, (const void *)kernel, blocks, block_size);
}

// The largest of the block sizes that keep the most threads on a multiprocessor.
template <class Bytes, class T>
CUGRADE_OVERLOAD cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid_size, int *block_size,
                                                                                     T kernel, Bytes shared_for,
                                                                                     int block_limit = 0, unsigned = 0)
{
    cudaFuncAttributes attributes;
    cudaDeviceProp device;
    cudaError_t error = cudaFuncGetAttributes(&attributes, (const void *)kernel);
    if (error != cudaSuccess || (error = cudaGetDeviceProperties(&device, 0)) != cudaSuccess) return error;
    int size =
        block_limit > 0 && block_limit < attributes.maxThreadsPerBlock ? block_limit : attributes.maxThreadsPerBlock;
    *grid_size = *block_size = 0;
    for (int most = 0; size > 0 && most < device.maxThreadsPerMultiProcessor; size = (size - 1) / 32 * 32) {
        int blocks = 0;
        error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)kernel, size,
                                                              (size_t)shared_for(size));
        if (blocks * size <= most) continue;
        most = blocks * size;
        *grid_size = blocks * device.multiProcessorCount;
        *block_size = size;
    }
    return error;
}

template <class T>
CUGRADE_OVERLOAD cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size, T kernel,
                                                                         size_t shared = 0, int block_limit = 0,
                                                                         unsigned = 0)
{
    auto fixed = [shared](int) { return shared; };
    return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel, fixed, block_limit);
}

#define cudaOccupancyMaxPotentialBlockSize cudaOccupancyMaxPotentialBlockSizeWithFlags
#define cudaOccupancyMaxPotentialBlockSizeVariableSMem cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags

CUGRADE_OVERLOAD cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
    return cudaExtent{width, height, depth};
}

CUGRADE_OVERLOAD cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
    return cudaPos{x, y, z};
}

CUGRADE_OVERLOAD cudaPitchedPtr make_cudaPitchedPtr(void *pointer, size_t pitch, size_t width, size_t height)
{
    return cudaPitchedPtr{pointer, pitch, width, height};
}

#undef CUGRADE_OVERLOAD
