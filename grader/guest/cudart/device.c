// Queries and settings of the one device. Settings are remembered, and change nothing.
#include "guest/cudart/cudart.h"

#include <stdio.h>
#include <string.h>

// From toolkit_version.h; absent under clang.
extern int cugrade_toolkit_version __attribute__((weak));

enum { CUDA_13 = 13000, ATTRIBUTE_LIMIT = 256, LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

typedef struct {
    uint8_t element_size, count, attribute;
    bool in_cuda_13;
    uint32_t values[3];
} Property;

static const Property device_properties[] = {
#define CUGRADE_PROPERTY(type, field, extent, attribute, in_cuda_13, ...) \
    {sizeof(type), sizeof(type extent) / sizeof(type), attribute, in_cuda_13, {__VA_ARGS__}},
#include "guest/include/cudart/properties.def"
#undef CUGRADE_PROPERTY
};

enum { PROPERTY_COUNT = sizeof device_properties / sizeof *device_properties };

static struct {
    unsigned flags;
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
    enum cudaFuncCache cache;
    enum cudaSharedMemConfig banks;
} settings = {.limits = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0}, .banks = cudaSharedMemBankSizeFourByte};

int cugrade_runtime_version(void)
{
    return &cugrade_toolkit_version ? cugrade_toolkit_version : CUDART_VERSION;
}

int cugrade_attribute(enum cudaDeviceAttr attribute)
{
    if (attribute == cudaDevAttrHostRegisterSupported || attribute == cudaDevAttrMemoryPoolsSupported) return 1;
    for (const Property *property = device_properties; property < device_properties + PROPERTY_COUNT; property++) {
        unsigned index = attribute - property->attribute;
        if (property->attribute && index < property->count) return (int)property->values[index];
    }
    return 0;
}

static cudaError_t check_device(int device)
{
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

// Ends a call that gives one value about `device`.
static cudaError_t answer(const char *name, int device, void *result, const void *value, size_t size)
{
    if (result && device == 0) memcpy(result, value, size);
    return cugrade_local_call(name, result ? check_device(device) : cudaErrorInvalidValue);
}

static cudaError_t answer_int(const char *name, int device, void *result, int value)
{
    return answer(name, device, result, &value, sizeof value);
}

// Later versions add fields at the end, for features that this device lacks.
static size_t properties_size(int version)
{
    return version >= CUDA_13 ? 1008 : version >= 12000 ? 1032 : sizeof(struct cudaDeviceProp);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    char bytes[2 * sizeof *properties] = "cugrade simulated GPU";
    size_t offset = offsetof(struct cudaDeviceProp, totalGlobalMem);
    bool is_cuda_13 = cugrade_runtime_version() >= CUDA_13;
    for (const Property *property = device_properties; property < device_properties + PROPERTY_COUNT; property++) {
        if (is_cuda_13 && !property->in_cuda_13) continue;
        offset += -offset % property->element_size;
        for (int i = 0; i < property->count; i++, offset += property->element_size)
            memcpy(bytes + offset, &property->values[i], sizeof *property->values);
    }
    size_t size = &cugrade_toolkit_version ? properties_size(cugrade_toolkit_version) : sizeof *properties;
    return answer(__func__, device, properties, bytes, size);
}

// CUDA 12's name for it.
__typeof__(cudaGetDeviceProperties) cudaGetDeviceProperties_v2 __attribute__((alias("cudaGetDeviceProperties")));

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    bool is_valid = attribute > 0 && (int)attribute < ATTRIBUTE_LIMIT;
    return answer_int(__func__, device, is_valid ? value : NULL, cugrade_attribute(attribute));
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return answer_int(__func__, 0, count, 1);
}

cudaError_t cudaGetDevice(int *device)
{
    return answer_int(__func__, 0, device, 0);
}

cudaError_t cudaChooseDevice(int *device, UNUSED const struct cudaDeviceProp *wanted)
{
    return answer_int(__func__, 0, device, 0);
}

cudaError_t cudaSetDevice(int device)
{
    return cugrade_local_call(__func__, check_device(device));
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    if (device == 0 && flags & cudaInitDeviceFlagsAreValid) settings.flags = device_flags;
    return cugrade_local_call(__func__, check_device(device));
}

cudaError_t cudaSetValidDevices(int *devices, int count) // NOLINT(readability-non-const-parameter): CUDA's signature
{
    int any = 0;
    for (int i = 0; devices && i < count; i++) any |= devices[i];
    return cugrade_local_call(__func__, count < 0 || (count && !devices) ? cudaErrorInvalidValue : check_device(any));
}

// The limit is the shared memory of a multiprocessor, and what the kernel may ask for.
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *size, const void *kernel, int blocks, int block_size)
{
    struct cudaFuncAttributes attributes;
    cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
    if (error) return error;
    if (!size || blocks <= 0 || block_size <= 0) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    size_t share = cugrade_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / blocks;
    *size = share > attributes.sharedSizeBytes ? share - attributes.sharedSizeBytes : 0;
    if (*size > (size_t)attributes.maxDynamicSharedSizeBytes) *size = attributes.maxDynamicSharedSizeBytes;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device)
{
    if (text && length > 0) snprintf(text, length, "0000:%02x:00.0", cugrade_attribute(cudaDevAttrPciBusId));
    return cugrade_local_call(__func__, check_device(device));
}

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    return answer_int(__func__, device | peer, can_access, 0);
}

cudaError_t cudaDeviceGetP2PAttribute(UNUSED int *value, UNUSED enum cudaDeviceP2PAttr attribute, UNUSED int device,
                                      UNUSED int peer)
{
    return cugrade_local_call(__func__, cudaErrorInvalidDevice);
}

// The one pool, from which cudaMallocAsync() allocates. It never holds on to freed memory.
#define DEFAULT_POOL ((cudaMemPool_t)&settings)

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    return answer(__func__, device, pool, &(void *){DEFAULT_POOL}, sizeof(void *));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    return answer(__func__, device, pool, &(void *){DEFAULT_POOL}, sizeof(void *));
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, UNUSED enum cudaMemPoolAttr attribute, void *value)
{
    return cugrade_local_call(__func__, pool == DEFAULT_POOL && value ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, UNUSED size_t kept)
{
    return cugrade_local_call(__func__, pool == DEFAULT_POOL ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceEnablePeerAccess(UNUSED int peer, UNUSED unsigned flags)
{
    return cugrade_local_call(__func__, cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(UNUSED int peer)
{
    return cugrade_local_call(__func__, cudaErrorInvalidDevice);
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    settings.flags = flags;
    return cugrade_local_call(__func__, cudaSuccess);
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    return answer_int(__func__, 0, flags, (int)settings.flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    if (limit > cudaLimitPersistingL2CacheSize) return cugrade_local_call(__func__, cudaErrorUnsupportedLimit);
    settings.limits[limit] = value;
    return cugrade_local_call(__func__, cudaSuccess);
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    if (limit > cudaLimitPersistingL2CacheSize) return cugrade_local_call(__func__, cudaErrorUnsupportedLimit);
    return answer(__func__, 0, value, &settings.limits[limit], sizeof *value);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache config)
{
    settings.cache = config;
    return cugrade_local_call(__func__, cudaSuccess);
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *config)
{
    return answer_int(__func__, 0, config, settings.cache);
}

cudaError_t cudaDeviceSetSharedMemConfig(UNUSED enum cudaSharedMemConfig config)
{
    return cugrade_local_call(__func__, cudaSuccess);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *config)
{
    return answer_int(__func__, 0, config, settings.banks);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least) *least = LEAST_PRIORITY;
    if (greatest) *greatest = GREATEST_PRIORITY;
    return cugrade_local_call(__func__, cudaSuccess);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return answer_int(__func__, 0, version, cugrade_runtime_version());
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return answer_int(__func__, 0, version, cugrade_runtime_version());
}

cudaError_t cudaDeviceSynchronize(void)
{
    return cugrade_simple_call(OP_AWAIT_DEVICE, __func__, 0, 0).error;
}

cudaError_t cudaThreadSynchronize(void)
{
    return cugrade_simple_call(OP_AWAIT_DEVICE, __func__, 0, 0).error;
}

cudaError_t cudaDeviceReset(void)
{
    return cugrade_simple_call(OP_RESET, __func__, 0, 0).error;
}

cudaError_t cudaThreadExit(void)
{
    return cugrade_simple_call(OP_RESET, __func__, 0, 0).error;
}

cudaError_t cudaProfilerStart(void)
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void)
{
    return cudaSuccess;
}
