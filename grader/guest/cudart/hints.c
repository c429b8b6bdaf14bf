// Settings of streams and pinned memory that steer a GPU's caches or its driver. They are remembered, and change
// nothing: a device of compute capability 7.5 keeps no data resident in its L2 cache, whatever the access policy.
#include "guest/cudart/cudart.h"

#include <stdlib.h>

// The kinds of hint besides the values of cudaStreamAttrID.
enum { HINT_HOST_FLAGS = -1 };

typedef struct Hint {
    struct Hint *next;
    const void *owner;
    int kind;
    cudaStreamAttrValue value;
} Hint;

static Hint *hints;

static Hint *find_hint(const void *owner, int kind)
{
    Hint *hint = __atomic_load_n(&hints, __ATOMIC_ACQUIRE);
    while (hint && (hint->owner != owner || hint->kind != kind)) hint = hint->next;
    return hint;
}

static void remember(const void *owner, int kind, cudaStreamAttrValue value)
{
    Hint *hint = find_hint(owner, kind);
    if (hint) {
        hint->value = value;
    } else if ((hint = malloc(sizeof *hint))) {
        *hint = (Hint){NULL, owner, kind, value};
        while (!__atomic_compare_exchange_n(&hints, &hint->next, hint, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
        }
    }
}

static cudaStreamAttrValue recall(const void *owner, int kind, cudaStreamAttrValue otherwise)
{
    const Hint *hint = find_hint(owner, kind);
    return hint ? hint->value : otherwise;
}

static Command describe_stream(const char *name, cudaStream_t stream, const void *argument)
{
    if (!argument) return (Command){.error = cugrade_local_call(name, cudaErrorInvalidValue)};
    return cugrade_simple_call(OP_DESCRIBE_STREAM, name, (uintptr_t)stream, 0);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, const cudaStreamAttrValue *value)
{
    cudaError_t error = describe_stream(__func__, stream, value).error;
    if (value && !error) remember(stream, attribute, *value);
    return error;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute, cudaStreamAttrValue *value)
{
    Command answer = describe_stream(__func__, stream, value);
    cudaStreamAttrValue unset = {0};
    if (attribute == cudaStreamAttributeSynchronizationPolicy) unset.syncPolicy = cudaSyncPolicyAuto;
    if (attribute == cudaStreamAttributePriority) unset.priority = (int)answer.values[1];
    if (value && !answer.error) *value = recall(stream, attribute, unset);
    return answer.error;
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from)
{
    static const cudaStreamAttrID copied[] = {cudaStreamAttributeAccessPolicyWindow,
                                              cudaStreamAttributeSynchronizationPolicy};
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; !error && i < sizeof copied / sizeof *copied; i++) {
        cudaStreamAttrValue value;
        error = cudaStreamGetAttribute(from, copied[i], &value) ?: cudaStreamSetAttribute(to, copied[i], &value);
    }
    return error;
}

cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    return cugrade_local_call(__func__, cudaSuccess);
}

// No two streams ever have the same handle.
cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    cudaError_t error = describe_stream(__func__, stream, id).error;
    if (id && !error) *id = (uintptr_t)(stream ?: cudaStreamLegacy);
    return error;
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device)
{
    cudaError_t error = describe_stream(__func__, stream, device).error;
    if (device && !error) *device = 0;
    return error;
}

void cugrade_remember_host_flags(const void *pointer, unsigned flags)
{
    if (flags || find_hint(pointer, HINT_HOST_FLAGS))
        remember(pointer, HINT_HOST_FLAGS, (cudaStreamAttrValue){.priority = (int)flags});
}

// With unified addressing, all pinned memory is mapped.
cudaError_t cudaHostGetFlags(unsigned *flags, void *pointer)
{
    Command answer = cugrade_simple_call(OP_DESCRIBE_POINTER, __func__, (uintptr_t)pointer, 0);
    if (answer.error) return answer.error;
    if (!flags || answer.values[0] != cudaMemoryTypeHost) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    *flags = recall(pointer, HINT_HOST_FLAGS, (cudaStreamAttrValue){0}).priority | cudaHostAllocMapped;
    return cudaSuccess;
}
