// Names that old tutorials use and that CUDA has dropped. Both compilers read this before a submission.
// They are templates, so that a declaration in an older toolkit or in the program itself wins.
#pragma once

#ifdef __CUDACC__
// Which of these come unasked differs between compilers and releases.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset

#define CUGRADE_WITHOUT_MASK(name)                                                                       \
    template <class... T>                                                                                \
    static __device__ __forceinline__ auto name(T... arguments)->decltype(name##_sync(0U, arguments...)) \
    {                                                                                                    \
        return name##_sync(__activemask(), arguments...);                                                \
    }
CUGRADE_WITHOUT_MASK(__shfl)
CUGRADE_WITHOUT_MASK(__shfl_up)
CUGRADE_WITHOUT_MASK(__shfl_down)
CUGRADE_WITHOUT_MASK(__shfl_xor)
CUGRADE_WITHOUT_MASK(__ballot)
CUGRADE_WITHOUT_MASK(__all)
CUGRADE_WITHOUT_MASK(__any)
#undef CUGRADE_WITHOUT_MASK

// CUDA 13 takes a location where every earlier release took a device's number.
#if !defined(__CUDA__) && CUDART_VERSION >= 13000
static inline cudaMemLocation cugrade_location(int device)
{
    return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
}

static inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, int device, cudaStream_t stream = 0)
{
    return cudaMemPrefetchAsync(pointer, size, cugrade_location(device), 0, stream);
}

static inline cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice, int device)
{
    return cudaMemAdvise(pointer, size, advice, cugrade_location(device));
}
#endif
#endif
