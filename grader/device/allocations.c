// Making and freeing memory, and telling what a pointer points to.
#include "device/device.h"

void allocation_free(void *pointer)
{
    Allocation *allocation = pointer;
    if (allocation->uses) g_array_unref(allocation->uses);
    g_clear_pointer(&allocation->pools, g_hash_table_unref);
    g_clear_pointer(&allocation->regions, g_hash_table_unref);
    g_free(allocation->fates);
    g_free(allocation);
}

static Allocation *adopt(Device *device, MemoryObject *object)
{
    if (object->owner) return object->owner;
    Allocation *allocation = g_new(Allocation, 1);
    *allocation = (Allocation){.object = object, .record = -1, .uploaded_by = -1, .computed_by = -1};
    g_ptr_array_add(device->allocations, allocation);
    if (!object->freed) g_ptr_array_add(device->live, allocation);
    return object->owner = allocation;
}

static AllocationRecord *record_of(const Device *device, const Allocation *allocation)
{
    return allocation->record >= 0 ? &g_array_index(device->run->allocations, AllocationRecord, allocation->record)
                                   : NULL;
}

Allocation *allocation_at(Device *device, uint64_t address)
{
    MemoryObject *object = memory_find(device->memory, address);
    if (object) return adopt(device, object);
    for (guint i = 0; i < device->mirrored->len; i++) {
        Allocation *allocation = device->mirrored->pdata[i];
        if (address - allocation->host_address < allocation->object->info.size) return allocation;
    }
    return NULL;
}

int64_t allocation_offset(const Allocation *allocation, uint64_t address)
{
    const ObjectInfo *info = &allocation->object->info;
    bool is_in_copy = allocation->host_address && address - allocation->host_address < info->size;
    return (int64_t)(address - (is_in_copy ? allocation->host_address : info->address));
}

// An array ends where a page does, in the middle of its window, so that the first byte past it faults.
uint64_t argument_address(const RunOptions *options, int argument)
{
    if (options->arguments[argument].role == PARAMETER_SCALAR) return 0;
    return ARGUMENT_WINDOWS + argument * ARGUMENT_WINDOW_SIZE + ARGUMENT_WINDOW_SIZE / 2 -
           options->arguments[argument].size;
}

Pointer pointer_to(Device *device, uint64_t address)
{
    Pointer pointer = {.address = address, .argument = -1};
    uint64_t window = (address - ARGUMENT_WINDOWS) / ARGUMENT_WINDOW_SIZE;
    const Allocation *allocation = allocation_at(device, address);
    if (allocation) {
        pointer.object = allocation->object->info.id;
        pointer.offset = allocation_offset(allocation, address);
    }
    if (window < (uint64_t)device->options->argument_count && argument_address(device->options, (int)window)) {
        pointer.argument = (int)window;
        pointer.offset = (int64_t)(address - argument_address(device->options, pointer.argument));
    }
    return pointer;
}

Evidence allocation_evidence(const Device *device, EvidenceKind kind, const Allocation *allocation, int64_t offset)
{
    const AllocationRecord *record = record_of(device, allocation);
    return (Evidence){
        .kind = kind,
        .call = -1,
        .launch = -1,
        .other.at = call_line(device, record ? record->freed_by : -1),
        .object = allocation->object->info,
        .offset = offset,
        .lowest = offset,
        .highest = offset,
        .address = allocation->object->info.address + offset,
    };
}

static void release(Device *device, Allocation *allocation)
{
    accounting_close(device, allocation);
    mirror_detach(device, allocation);
    g_clear_pointer(&allocation->uses, g_array_unref);
    record_of(device, allocation)->freed_by = device->call;
    call_keep(device);
    device->allocated_bytes -= allocation->object->info.size;
    memory_release(device->memory, allocation->object);
    g_ptr_array_remove(device->live, allocation);
}

static cudaError_t refuse_allocation(Device *device, uint64_t size)
{
    device_report(device, (Evidence){.kind = EVIDENCE_RESOURCE_LIMIT,
                                     .amount = size,
                                     .limit = device->limits.device_bytes,
                                     .text = "bytes of device memory"});
    return cudaErrorMemoryAllocation;
}

static Allocation *record_allocation(Device *device, MemoryObject *object, MemoryKind kind)
{
    Allocation *allocation = adopt(device, object);
    allocation->kind = kind;
    allocation->record = (int)device->run->allocations->len;
    AllocationRecord record = {
        .info = object->info,
        .allocated_by = device->call,
        .freed_by = -1,
        .is_managed = kind == MEMORY_MANAGED,
        .is_pinned = kind == MEMORY_PINNED || kind == MEMORY_REGISTERED,
        .pitch = device->request.as.allocate.pitch,
    };
    g_array_append_val(device->run->allocations, record);
    call_keep(device);
    device->allocated_bytes += object->info.size;
    return allocation;
}

cudaError_t serve_allocate(Device *device)
{
    uint64_t kind = device->request.as.allocate.kind, size = device->request.as.allocate.size;
    uint64_t host_address = kind == MEMORY_REGISTERED ? device->request.as.allocate.host_address : 0;
    if (kind > MEMORY_REGISTERED || (kind == MEMORY_REGISTERED && !host_address)) return device_refuse(device);
    call_at(device, device->call)->size = size;
    if (size == 0) return cudaSuccess;
    if (host_address && allocation_at(device, host_address))
        return device_invalid(device, cudaErrorHostMemoryAlreadyRegistered);
    if (size > device->limits.device_bytes - device->allocated_bytes) return refuse_allocation(device, size);
    if (!device_within(device, device->run->allocations->len + 1, device->limits.allocations, "allocations") ||
        !device_spend(device, size))
        return cudaErrorMemoryAllocation;
    MemoryObject *object = memory_allocate(device->memory, size);
    if (!object) return refuse_allocation(device, size);

    Allocation *allocation = record_allocation(device, object, kind);
    if (kind != MEMORY_DEVICE && !mirror_attach(device, allocation, host_address)) {
        release(device, allocation);
        return refuse_allocation(device, size);
    }
    device->answer[0] = object->info.address;
    call_at(device, device->call)->to = pointer_to(device, object->info.address);
    return cudaSuccess;
}

// NULL if it is not for the program to free.
static const char *freeing_function(const Allocation *allocation)
{
    static const char *const names[] = {
        [MEMORY_DEVICE] = "cudaFree",
        [MEMORY_MANAGED] = "cudaFree",
        [MEMORY_PINNED] = "cudaFreeHost",
        [MEMORY_REGISTERED] = "cudaHostUnregister",
    };
    return allocation->record >= 0 ? names[allocation->kind] : NULL;
}

static cudaError_t check_free(Device *device, const Allocation *allocation, uint64_t address, MemoryKind kind)
{
    if (!allocation && kind == MEMORY_REGISTERED) return device_invalid(device, cudaErrorHostMemoryNotRegistered);
    Evidence evidence = {.kind = EVIDENCE_INVALID_FREE, .address = address};
    if (allocation) {
        evidence =
            allocation_evidence(device, EVIDENCE_INVALID_FREE, allocation, allocation_offset(allocation, address));
        bool is_right_kind = kind == (allocation->kind == MEMORY_MANAGED ? MEMORY_DEVICE : allocation->kind);
        if (allocation->object->freed)
            evidence.kind = EVIDENCE_DOUBLE_FREE;
        else if (!is_right_kind)
            evidence.text = freeing_function(allocation);
        else if (evidence.offset == 0 && allocation->record >= 0)
            return cudaSuccess;
    }
    device_report(device, evidence);
    return cudaErrorInvalidValue;
}

// A free waits for the whole device. After a kernel's fault it fails, but counts as done, so that no leak is reported.
cudaError_t serve_free(Device *device)
{
    uint64_t address = device->request.as.free.address;
    if (device->request.as.free.kind > MEMORY_REGISTERED) return device_refuse(device);
    call_at(device, device->call)->to = pointer_to(device, address);
    if (!address) return device->sticky_error;
    Allocation *allocation = allocation_at(device, address);
    cudaError_t error = check_free(device, allocation, address, device->request.as.free.kind);
    if (error) return error;

    Work work;
    if (!device->request.as.free.is_async)
        await_device(device);
    else if (stream_enqueue(device, device->request.as.free.stream, &work))
        pending_add(device, allocation, work, (Range){0, allocation->object->info.size}, ACCESS_WRITE);
    else
        return device_invalid(device, cudaErrorInvalidResourceHandle);
    release(device, allocation);
    return device->sticky_error;
}

cudaError_t serve_reset(Device *device)
{
    await_device(device);
    for (guint i = device->live->len; i-- > 0;) {
        Allocation *allocation = device->live->pdata[i];
        if (allocation->record >= 0) release(device, allocation);
    }
    return device->sticky_error = cudaSuccess;
}

cudaError_t serve_describe_pointer(Device *device)
{
    static const enum cudaMemoryType types[] = {
        [MEMORY_DEVICE] = cudaMemoryTypeDevice,
        [MEMORY_MANAGED] = cudaMemoryTypeManaged,
        [MEMORY_PINNED] = cudaMemoryTypeHost,
        [MEMORY_REGISTERED] = cudaMemoryTypeHost,
    };
    uint64_t address = device->request.as.values[0];
    const Allocation *allocation = allocation_at(device, address);
    uint64_t offset = allocation ? allocation_offset(allocation, address) : 0;
    device->answer[2] = address;
    if (!allocation || allocation->object->freed || offset >= allocation->object->info.size) return cudaSuccess;
    device->answer[0] = types[allocation->kind];
    device->answer[1] = allocation->object->info.address + offset;
    device->answer[2] = allocation->host_address ? allocation->host_address + offset : 0;
    return cudaSuccess;
}

cudaError_t serve_memory_info(Device *device)
{
    device->answer[0] = device->limits.device_bytes - device->allocated_bytes;
    device->answer[1] = device->limits.device_bytes;
    return cudaSuccess;
}

static void share_with_host(Device *device, Allocation *variable)
{
    variable->kind = MEMORY_MANAGED;
    if (mirror_attach(device, variable, device->request.as.symbol.shadow))
        mirror_update(device, variable, (Range){0, variable->object->info.size});
}

cudaError_t serve_find_symbol(Device *device)
{
    int index;
    const PtxModule *module = find_named(device, ptx_find_symbol, &index);
    const PtxSymbol *symbol = module ? &module->symbols[index] : NULL;
    if (!symbol || (symbol->space != PTX_GLOBAL && symbol->space != PTX_CONST)) {
        // A name that is only being registered has no call to fail.
        if (!device->request.name[0]) return cudaSuccess;
        call_begin(device, CALL_OTHER, true);
        Pointer given = call_at(device, device->call)->to = pointer_to(device, device->request.as.symbol.shadow);
        device_report(device, (Evidence){.kind = EVIDENCE_HOST_POINTER_CALL, .address = given.address});
        return cudaErrorInvalidSymbol;
    }
    MemoryObject *object = memory_symbol(device->memory, module, index);
    if (!object) return refuse_allocation(device, symbol->size);
    Allocation *variable = adopt(device, object);
    if (!variable->host_address && device->request.as.symbol.is_managed) share_with_host(device, variable);
    device->answer[0] = object->info.address;
    device->answer[1] = object->info.size;
    return cudaSuccess;
}

void report_leaks(Device *device)
{
    for (guint i = 0; i < device->live->len; i++) {
        const Allocation *allocation = device->live->pdata[i];
        if (allocation->record < 0 || allocation->kind == MEMORY_REGISTERED) continue;
        Evidence leak = allocation_evidence(device, EVIDENCE_LEAK, allocation, 0);
        leak.call = record_of(device, allocation)->allocated_by;
        leak.site.at = leak.site.caller = call_line(device, leak.call);
        leak.amount = leak.object.size;
        device_report_apart(device, &leak);
    }
}
