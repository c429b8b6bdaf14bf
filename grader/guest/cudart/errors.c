// Each thread's last error, through which every call passes, and the errors' names.
#include "guest/cudart/cudart.h"

static __thread cudaError_t last_error;

Command cugrade_runtime_call(const Request *request, const void *payload)
{
    Command answer = cugrade_ask(request, payload);
    if (answer.error) last_error = answer.error;
    return answer;
}

Command cugrade_simple_call(Operation operation, const char *name, uint64_t first, uint64_t second)
{
    Request request = cugrade_request(operation, name);
    request.as.values[0] = first;
    request.as.values[1] = second;
    return cugrade_runtime_call(&request, NULL);
}

cudaError_t cugrade_local_call(const char *name, cudaError_t error)
{
    return cugrade_simple_call(OP_LOCAL_CALL, name, error, 0).error;
}

void cugrade_simple_note(Operation operation, const char *name, uint64_t value)
{
    Request request = cugrade_request(operation, name);
    request.as.values[0] = value;
    cugrade_note(&request, NULL);
}

cudaError_t cudaPeekAtLastError(void)
{
    cugrade_simple_note(OP_ERROR_FETCHED, __func__, last_error);
    return last_error;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    cugrade_simple_note(OP_ERROR_FETCHED, __func__, error);
    last_error = cudaSuccess;
    return error;
}

static const char *describe(cudaError_t error, bool wants_name)
{
    if (error != cudaSuccess) cugrade_simple_note(OP_ERROR_NAMED, "", error);
    switch (error) {
#define CUGRADE_ERROR(name, value, text) \
    case name:                           \
        return wants_name ? #name : text;
#include "guest/include/cudart/errors.def"
#undef CUGRADE_ERROR
    }
    return "unrecognized error code";
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error, true);
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error, false);
}
