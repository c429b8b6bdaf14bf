// The members of cudaDeviceProp that CUDA 13 dropped, and that nearly every older device query prints.
#pragma once

#include <cuda_runtime_api.h>

#if CUDART_VERSION >= 13000 && defined(__cplusplus)
struct cugrade_properties : cudaDeviceProp {
#define CUGRADE_DROPPED_0(field, attribute) int field;
#define CUGRADE_DROPPED_1(field, attribute)
#define CUGRADE_PROPERTY(type, field, extent, attribute, is_kept, ...) CUGRADE_DROPPED_##is_kept(field, attribute)
#include "../cudart/properties.def"
#undef CUGRADE_DROPPED_0
};

static inline __attribute__((always_inline, artificial)) cudaError_t cudaGetDeviceProperties(cugrade_properties *all,
                                                                                             int device)
{
    cudaError_t error = cudaGetDeviceProperties(static_cast<cudaDeviceProp *>(all), device);
    if (error != cudaSuccess) return error;
    all->cooperativeMultiDeviceLaunch = 0;
    // That one's attribute went with it.
#define CUGRADE_DROPPED_0(field, attribute)                \
    if (&all->field != &all->cooperativeMultiDeviceLaunch) \
        cudaDeviceGetAttribute(&all->field, (cudaDeviceAttr)attribute, device);
#include "../cudart/properties.def"
#undef CUGRADE_DROPPED_0
#undef CUGRADE_DROPPED_1
#undef CUGRADE_PROPERTY
    return cudaSuccess;
}

#define cudaDeviceProp cugrade_properties
#endif
