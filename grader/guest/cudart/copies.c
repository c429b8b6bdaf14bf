// Every form of copy and memset, as one request for slices of rows.
#include "guest/cudart/cudart.h"

#include <sys/mman.h>
#include <unistd.h>

extern const char __executable_start[], __data_start[], _end[];

// NULL for a call that waits.
typedef const cudaStream_t *Async;

bool cugrade_is_mapped(uintptr_t address, size_t size)
{
    uintptr_t start = address & -(uintptr_t)getpagesize();
    return address + size > address && msync((void *)start, address + size - start, MS_ASYNC) == 0;
}

static Region region_around(uintptr_t address, size_t size, bool is_written)
{
    bool is_argument = address - ARGUMENT_WINDOWS < cugrade_greeting.argument_count * ARGUMENT_WINDOW_SIZE;
    if (!address || is_argument || cugrade_is_device_address(address)) return (Region){.kind = REGION_NONE};
    Region block = cugrade_heap_region(address);
    if (block.kind != REGION_NONE) return block;
    if (address >= (uintptr_t)&block && address < cugrade_stack_top())
        return (Region){REGION_STACK, address, cugrade_stack_top() - address, 0};
    if (address >= (uintptr_t)__executable_start && address < (uintptr_t)_end) {
        if (is_written && address < (uintptr_t)__data_start) return (Region){.kind = REGION_NONE};
        return (Region){REGION_STATIC, address, (uintptr_t)_end - address, 0};
    }
    return (Region){cugrade_is_mapped(address, size) ? REGION_OTHER : REGION_NONE, address, size, 0};
}

static CopyEnd rows_at(const void *address, size_t pitch)
{
    return (CopyEnd){.address = (uintptr_t)address, .pitch = pitch};
}

static CopyEnd slices_at(struct cudaPitchedPtr pointer, struct cudaPos position)
{
    size_t slice_pitch = pointer.pitch * pointer.ysize;
    uintptr_t address = (uintptr_t)pointer.ptr + position.z * slice_pitch + position.y * pointer.pitch + position.x;
    return (CopyEnd){.address = address, .pitch = pointer.pitch, .slice_pitch = slice_pitch};
}

static CopyEnd with_region(CopyEnd end, struct cudaExtent extent, bool is_written)
{
    size_t size = (extent.depth - 1) * end.slice_pitch + (extent.height - 1) * end.pitch + extent.width;
    end.region = region_around(end.address, size, is_written);
    return end;
}

static Request transfer(Operation operation, const char *name, CopyEnd to, CopyEnd from, struct cudaExtent extent,
                        bool is_pitched, Async stream)
{
    Request request = cugrade_request(operation, name);
    request.as.copy.to = with_region(to, extent, true);
    request.as.copy.from = with_region(from, extent, false);
    request.as.copy.width = extent.width;
    request.as.copy.rows = extent.height;
    request.as.copy.slices = extent.depth;
    request.as.copy.is_pitched = is_pitched;
    request.as.copy.is_async = stream != NULL;
    request.as.copy.stream = stream ? (uintptr_t)*stream : 0;
    return request;
}

static cudaError_t send_copy(Request request, enum cudaMemcpyKind kind)
{
    request.as.copy.direction = kind;
    return cugrade_runtime_call(&request, NULL).error;
}

static Request byte_copy(const char *name, void *to, const void *from, size_t size, Async stream)
{
    return transfer(OP_COPY, name, rows_at(to, 0), rows_at(from, 0), (struct cudaExtent){size, 1, 1}, false, stream);
}

static cudaError_t copy_bytes(const char *name, void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
                              Async stream)
{
    return send_copy(byte_copy(name, to, from, size, stream), kind);
}

static cudaError_t copy_rows(const char *name, CopyEnd to, CopyEnd from, size_t width, size_t height,
                             enum cudaMemcpyKind kind, Async stream)
{
    return send_copy(transfer(OP_COPY, name, to, from, (struct cudaExtent){width, height, 1}, true, stream), kind);
}

static cudaError_t copy_slices(const char *name, const struct cudaMemcpy3DParms *copy, Async stream)
{
    if (!copy || copy->srcArray || copy->dstArray) return cugrade_local_call(name, cudaErrorInvalidValue);
    CopyEnd to = slices_at(copy->dstPtr, copy->dstPos), from = slices_at(copy->srcPtr, copy->srcPos);
    return send_copy(transfer(OP_COPY, name, to, from, copy->extent, true, stream), copy->kind);
}

static cudaError_t set(const char *name, CopyEnd to, int byte, struct cudaExtent extent, bool is_pitched, Async stream)
{
    Request request = transfer(OP_SET, name, to, rows_at(NULL, 0), extent, is_pitched, stream);
    request.as.copy.byte = (uint8_t)byte;
    return cugrade_runtime_call(&request, NULL).error;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
    return copy_bytes(__func__, to, from, size, kind, NULL);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_bytes(__func__, to, from, size, kind, &stream);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height,
                         enum cudaMemcpyKind kind)
{
    return copy_rows(__func__, rows_at(to, to_pitch), rows_at(from, from_pitch), width, height, kind, NULL);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_rows(__func__, rows_at(to, to_pitch), rows_at(from, from_pitch), width, height, kind, &stream);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
    return copy_slices(__func__, copy, NULL);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    return copy_slices(__func__, copy, &stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    if (to_device || from_device) return cugrade_local_call(__func__, cudaErrorInvalidDevice);
    return copy_bytes(__func__, to, from, size, cudaMemcpyDeviceToDevice, NULL);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device, size_t size,
                                cudaStream_t stream)
{
    if (to_device || from_device) return cugrade_local_call(__func__, cudaErrorInvalidDevice);
    return copy_bytes(__func__, to, from, size, cudaMemcpyDeviceToDevice, &stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t size)
{
    return set(__func__, rows_at(to, 0), byte, (struct cudaExtent){size, 1, 1}, false, NULL);
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream)
{
    return set(__func__, rows_at(to, 0), byte, (struct cudaExtent){size, 1, 1}, false, &stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height)
{
    return set(__func__, rows_at(to, pitch), byte, (struct cudaExtent){width, height, 1}, true, NULL);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height, cudaStream_t stream)
{
    return set(__func__, rows_at(to, pitch), byte, (struct cudaExtent){width, height, 1}, true, &stream);
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent)
{
    return set(__func__, slices_at(to, (struct cudaPos){0}), byte, extent, true, NULL);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int byte, struct cudaExtent extent, cudaStream_t stream)
{
    return set(__func__, slices_at(to, (struct cudaPos){0}), byte, extent, true, &stream);
}

static cudaError_t copy_to_symbol(const char *name, const void *symbol, const void *from, size_t size, size_t offset,
                                  enum cudaMemcpyKind kind, Async stream)
{
    Command found = cugrade_find_symbol(name, symbol);
    if (found.error) return found.error;
    Request request = byte_copy(name, (char *)found.values[0] + offset, from, size, stream);
    request.as.copy.symbol_side = cudaMemcpyHostToDevice;
    return send_copy(request, kind);
}

static cudaError_t copy_from_symbol(const char *name, void *to, const void *symbol, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, Async stream)
{
    Command found = cugrade_find_symbol(name, symbol);
    if (found.error) return found.error;
    Request request = byte_copy(name, to, (char *)found.values[0] + offset, size, stream);
    request.as.copy.symbol_side = cudaMemcpyDeviceToHost;
    return send_copy(request, kind);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               enum cudaMemcpyKind kind)
{
    return copy_to_symbol(__func__, symbol, from, size, offset, kind, NULL);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                    enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_to_symbol(__func__, symbol, from, size, offset, kind, &stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind)
{
    return copy_from_symbol(__func__, to, symbol, size, offset, kind, NULL);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy_from_symbol(__func__, to, symbol, size, offset, kind, &stream);
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    Command found = cugrade_find_symbol(__func__, symbol);
    if (pointer && !found.error) *pointer = (void *)found.values[0];
    return found.error;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    Command found = cugrade_find_symbol(__func__, symbol);
    if (size && !found.error) *size = found.values[1];
    return found.error;
}
