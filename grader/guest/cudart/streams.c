// Streams and events. Work is done as soon as it is given, so a query always finds it finished, and counts as a wait.
#include "guest/cudart/cudart.h"

static cudaError_t call(Operation operation, const char *name, const void *first, const void *second)
{
    return cugrade_simple_call(operation, name, (uintptr_t)first, (uintptr_t)second).error;
}

static cudaError_t create_stream(const char *name, cudaStream_t *stream, unsigned flags, int priority)
{
    if (!stream) return cugrade_local_call(name, cudaErrorInvalidValue);
    Command answer = cugrade_simple_call(OP_CREATE_STREAM, name, flags, priority);
    *stream = (cudaStream_t)answer.values[0];
    return answer.error;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return create_stream(__func__, stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return create_stream(__func__, stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    return create_stream(__func__, stream, flags, priority);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    Command answer = cugrade_simple_call(OP_DESCRIBE_STREAM, __func__, (uintptr_t)stream, 0);
    if (flags) *flags = answer.values[0];
    return answer.error;
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    Command answer = cugrade_simple_call(OP_DESCRIBE_STREAM, __func__, (uintptr_t)stream, 0);
    if (priority) *priority = (int)answer.values[1];
    return answer.error;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return call(OP_DESTROY_STREAM, __func__, stream, NULL);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return call(OP_AWAIT_STREAM, __func__, stream, NULL);
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return call(OP_AWAIT_STREAM, __func__, stream, NULL);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, UNUSED unsigned flags)
{
    return call(OP_STREAM_WAIT_EVENT, __func__, stream, event);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data, UNUSED unsigned flags)
{
    if (!callback) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    cudaError_t error = call(OP_AWAIT_STREAM, __func__, stream, NULL);
    callback(stream, error, data);
    return error;
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    if (!function) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    cudaError_t error = call(OP_AWAIT_STREAM, __func__, stream, NULL);
    if (!error) function(data);
    return error;
}

static cudaError_t create_event(const char *name, cudaEvent_t *event, unsigned flags)
{
    if (!event) return cugrade_local_call(name, cudaErrorInvalidValue);
    Command answer = cugrade_simple_call(OP_CREATE_EVENT, name, flags, 0);
    *event = (cudaEvent_t)answer.values[0];
    return answer.error;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return create_event(__func__, event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return create_event(__func__, event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return call(OP_DESTROY_EVENT, __func__, event, NULL);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return call(OP_RECORD_EVENT, __func__, event, stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, UNUSED unsigned flags)
{
    return call(OP_RECORD_EVENT, __func__, event, stream);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return call(OP_AWAIT_EVENT, __func__, event, NULL);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return call(OP_AWAIT_EVENT, __func__, event, NULL);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    if (!milliseconds) return cugrade_local_call(__func__, cudaErrorInvalidValue);
    Command answer = cugrade_simple_call(OP_ELAPSED_TIME, __func__, (uintptr_t)start, (uintptr_t)end);
    if (!answer.error) *milliseconds = (float)(int64_t)answer.values[0] / 1e6F;
    return answer.error;
}

// CUDA 12.8's name for it.
__typeof__(cudaEventElapsedTime) cudaEventElapsedTime_v2 __attribute__((alias("cudaEventElapsedTime")));
