// Copies and memsets: finds what each end is, refuses what a GPU refuses, reports what it would let pass, and moves
// the rows.
#include "device/device.h"

enum { COPY_NANOSECONDS = 2000, BYTES_PER_NANOSECOND = 16, ROW_COST = 64 };

typedef struct {
    const CopyEnd *given;
    AccessKind access;
    Pointer pointer;
    Allocation *allocation; // NULL for ordinary host memory
    // The block or the object that it points into.
    uint64_t start, size;
    int64_t offset;
    bool exists;
    const char *name;
    Location made_at;
} End;

typedef struct {
    End to, from;
    uint64_t width, rows, slices;
    Work work;
} Copy;

static void find_host_block(Device *device, End *end)
{
    const Region *region = &end->given->region;
    end->exists = region->kind > REGION_NONE && region->kind < REGION_KINDS;
    if (!end->exists) return;
    end->pointer.region = region->kind;
    end->start = region->start;
    end->size = region->size;
    if (region->kind == REGION_HEAP) end->made_at = host_debug_line(device->debug, region->made_at);
    if (region->kind != REGION_STACK && region->kind != REGION_STATIC) return;
    HostVariable variable = host_debug_variable(device->debug, &device->request, end->given->address);
    if (!variable.name) return;
    end->start = variable.address;
    end->size = variable.size;
    end->name = variable.name;
    end->made_at = variable.at;
}

static End find_end(Device *device, const CopyEnd *given, AccessKind access)
{
    End end = {.given = given, .access = access, .pointer = pointer_to(device, given->address), .exists = true};
    end.allocation = allocation_at(device, given->address);
    if (end.allocation) {
        end.start = given->address - allocation_offset(end.allocation, given->address);
        end.size = end.allocation->object->info.size;
    } else if (end.pointer.argument >= 0) {
        end.start = argument_address(device->options, end.pointer.argument);
        end.size = device->options->arguments[end.pointer.argument].size;
    } else {
        find_host_block(device, &end);
    }
    end.offset = (int64_t)(given->address - end.start);
    if (end.pointer.region != REGION_NONE) end.pointer.offset = end.offset;
    return end;
}

static Copy begin_copy(Device *device, bool has_source)
{
    const Request *request = &device->request;
    Copy copy = {.width = request->as.copy.width, .rows = request->as.copy.rows, .slices = request->as.copy.slices};
    RuntimeCall *call = call_at(device, device->call);
    copy.to = find_end(device, &request->as.copy.to, ACCESS_WRITE);
    call->to = copy.to.pointer;
    if (has_source) {
        copy.from = find_end(device, &request->as.copy.from, ACCESS_READ);
        call->from = copy.from.pointer;
        call->direction = (int)request->as.copy.direction;
    }
    call->size = copy.width;
    call->rows = copy.rows * copy.slices;
    call->to_pitch = request->as.copy.to.pitch;
    call->from_pitch = request->as.copy.from.pitch;
    return copy;
}

static bool is_empty(const Copy *copy)
{
    return !copy->width || !copy->rows || !copy->slices;
}

static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t result;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result) ? UINT64_MAX : result;
}

// From the first byte to the last; UINT64_MAX if that overflows.
static uint64_t extent(const Copy *copy, const End *end)
{
    return multiply_add(copy->slices - 1, end->given->slice_pitch,
                        multiply_add(copy->rows - 1, end->given->pitch, copy->width));
}

static uint64_t room(const End *end)
{
    return (uint64_t)end->offset < end->size ? end->size - end->offset : 0;
}

// Where a row is in its block or object. Rows are numbered through all slices.
static Range row_range(const Copy *copy, const End *end, uint64_t row)
{
    uint64_t start = end->offset + row / copy->rows * end->given->slice_pitch + row % copy->rows * end->given->pitch;
    return (Range){start, start + copy->width};
}

static Range whole_range(const Copy *copy, const End *end)
{
    return (Range){end->offset, end->offset + extent(copy, end)};
}

static Evidence end_evidence(const Device *device, EvidenceKind kind, const End *end)
{
    Evidence evidence = {.kind = kind, .address = end->given->address, .offset = end->offset};
    if (end->allocation) evidence = allocation_evidence(device, kind, end->allocation, end->offset);
    evidence.site.access = end->access;
    return evidence;
}

static cudaError_t check_end(Device *device, const Copy *copy, const End *end)
{
    if (!end->exists || (end->allocation && end->allocation->object->freed)) {
        Evidence evidence = end_evidence(device, end->exists ? EVIDENCE_FREED_USE : EVIDENCE_BAD_POINTER_CALL, end);
        evidence.size = copy->width;
        device_report(device, evidence);
        return cudaErrorInvalidValue;
    }
    if (copy->width <= end->given->pitch || (copy->rows == 1 && !device->request.as.copy.is_pitched))
        return cudaSuccess;
    Evidence evidence = end_evidence(device, EVIDENCE_BAD_PITCH, end);
    evidence.amount = copy->width;
    evidence.limit = end->given->pitch;
    device_report(device, evidence);
    return cudaErrorInvalidPitchValue;
}

static bool fits(Device *device, const Copy *copy, const End *end)
{
    if (extent(copy, end) <= room(end)) return true;
    Evidence evidence = end_evidence(device, end->allocation ? EVIDENCE_DEVICE_OVERRUN : EVIDENCE_HOST_OVERRUN, end);
    evidence.size = extent(copy, end);
    evidence.limit = end->size;
    if (!end->allocation) {
        evidence.address = end->start;
        evidence.other.at = end->made_at;
        evidence.text = end->name;
    }
    device_report(device, evidence);
    return false;
}

static bool is_on_device(const End *end)
{
    return end->allocation && end->allocation->kind == MEMORY_DEVICE;
}

// Managed and pinned memory may be called either. A GPU refuses only host memory that is called device memory.
static cudaError_t check_direction(Device *device, const Copy *copy)
{
    uint64_t kind = device->request.as.copy.direction;
    if (kind > cudaMemcpyDefault) return device_invalid(device, cudaErrorInvalidMemcpyDirection);
    if (kind == cudaMemcpyDefault) return cudaSuccess;
    bool says_to_device = kind & cudaMemcpyHostToDevice, says_from_device = kind & cudaMemcpyDeviceToHost;
    bool is_refused = (says_to_device && !copy->to.allocation) || (says_from_device && !copy->from.allocation);
    bool is_misnamed = (!says_to_device && is_on_device(&copy->to)) || (!says_from_device && is_on_device(&copy->from));
    if (!is_refused && !is_misnamed) return cudaSuccess;

    const End *shown = is_on_device(&copy->from) || !copy->to.allocation ? &copy->from : &copy->to;
    Evidence evidence = end_evidence(device, EVIDENCE_COPY_DIRECTION, shown);
    bool to_device = copy->to.allocation && copy->to.allocation->kind <= MEMORY_MANAGED;
    bool from_device = copy->from.allocation && copy->from.allocation->kind <= MEMORY_MANAGED;
    evidence.amount = (to_device ? cudaMemcpyHostToDevice : 0) | (from_device ? cudaMemcpyDeviceToHost : 0);
    device_report(device, evidence);
    if (device->request.as.copy.symbol_side & ~kind) return cudaErrorInvalidMemcpyDirection;
    return is_refused ? cudaErrorInvalidValue : cudaSuccess;
}

// A GPU copies past the end of host memory without complaint. Here the copy stops short, so the program lives on.
static void shorten(Copy *copy, const End *end)
{
    if (is_empty(copy) || extent(copy, end) <= room(end)) return;
    copy->slices = 1;
    if (copy->width >= room(end) || !end->given->pitch) {
        copy->width = MIN(copy->width, room(end));
        copy->rows = 1;
    } else {
        copy->rows = MIN(copy->rows, (room(end) - copy->width) / end->given->pitch + 1);
    }
}

static cudaError_t check_copy(Device *device, Copy *copy)
{
    cudaError_t error = check_end(device, copy, &copy->to);
    if (!error) error = check_end(device, copy, &copy->from);
    if (!error) error = check_direction(device, copy);
    if (error) return error;
    bool to_fits = fits(device, copy, &copy->to), from_fits = fits(device, copy, &copy->from);
    if ((!to_fits && copy->to.allocation) || (!from_fits && copy->from.allocation)) return cudaErrorInvalidValue;
    shorten(copy, &copy->to);
    shorten(copy, &copy->from);
    return cudaSuccess;
}

static void note_uses(Device *device, const Copy *copy, const End *end)
{
    enum { NOTED_ROW_LIMIT = 64 };
    if (!end->allocation) return;
    if (extent(copy, end) == copy->width * copy->rows * copy->slices) {
        pending_add(device, end->allocation, copy->work, whole_range(copy, end), end->access);
        return;
    }
    for (uint64_t row = 0; row < MIN(copy->rows * copy->slices, NOTED_ROW_LIMIT); row++)
        pending_add(device, end->allocation, copy->work, row_range(copy, end, row), end->access);
}

// Takes the copy's place in its stream. If the host waits for it, a kernel's fault comes to light and stops it.
static cudaError_t schedule(Device *device, Copy *copy, bool host_waits)
{
    if (!stream_enqueue(device, device->request.as.copy.stream, &copy->work))
        return device_invalid(device, cudaErrorInvalidResourceHandle);
    uint64_t rows = multiply_add(copy->rows, copy->slices, 0);
    if (!device_spend(device, multiply_add(rows, MAX(copy->width, ROW_COST), 0))) return cudaErrorUnknown;
    device->nanoseconds += COPY_NANOSECONDS + rows * copy->width / BYTES_PER_NANOSECOND;
    if (!is_empty(copy)) {
        note_uses(device, copy, &copy->from);
        note_uses(device, copy, &copy->to);
    }
    return host_waits ? await_work(device, copy->work) : cudaSuccess;
}

// The word that the host's memory holds where the program has not set it, or NULL if there is none.
static const uint32_t *unset_word(const Device *device, const End *from)
{
    static const uint32_t in_heap = HOST_POISON_WORD, in_output = HOST_UNTOUCHED_BYTE * UINT32_C(0x01010101);
    int argument = from->pointer.argument;
    if (argument >= 0) return device->options->arguments[argument].role == PARAMETER_OUTPUT ? &in_output : NULL;
    return from->pointer.region == REGION_HEAP ? &in_heap : NULL;
}

// Asks the program for the rows of one slice.
static void request_slice(Device *device, const Copy *copy, uint64_t first_row)
{
    uint64_t address = copy->from.start + row_range(copy, &copy->from, first_row).start;
    Command read = {.kind = COMMAND_READ, .values = {address, copy->width, copy->rows, copy->from.given->pitch}};
    link_send(&device->link, &read, sizeof read);
}

static void upload(Device *device, const Copy *copy)
{
    Tally unset = {0};
    const uint32_t *word = unset_word(device, &copy->from);
    for (uint64_t row = 0; row < copy->rows * copy->slices; row++) {
        if (row % copy->rows == 0) request_slice(device, copy, row);
        Range range = row_range(copy, &copy->to, row);
        for (uint64_t start = range.start; start < range.end; start += CHUNK_SIZE) {
            size_t size = MIN(CHUNK_SIZE, range.end - start);
            if (!link_receive(&device->link, device->chunk, size)) return;
            values_store(device, copy->to.allocation, start, device->chunk, size, word, &unset);
        }
    }
    if (unset.count) device_report(device, tally_evidence(device, EVIDENCE_UNSET_UPLOAD, copy->to.allocation, unset));
}

static void download(Device *device, const Copy *copy)
{
    for (uint64_t row = 0; row < copy->rows * copy->slices; row++) {
        link_command(&device->link, COMMAND_WRITE, copy->to.start + row_range(copy, &copy->to, row).start, copy->width,
                     0);
        link_send(&device->link, copy->from.allocation->object->bytes + row_range(copy, &copy->from, row).start,
                  copy->width);
    }
}

static void copy_on_device(Device *device, const Copy *copy)
{
    for (uint64_t row = 0; row < copy->rows * copy->slices; row++) {
        Range to = row_range(copy, &copy->to, row), from = row_range(copy, &copy->from, row);
        memory_copy(copy->to.allocation->object, to.start, copy->from.allocation->object, from.start, copy->width);
        values_overwritten(device, copy->to.allocation, to);
    }
}

static void copy_on_host(Device *device, const Copy *copy)
{
    for (uint64_t row = 0; row < copy->rows * copy->slices; row++) {
        Command move = {.kind = COMMAND_MOVE,
                        .values = {copy->to.start + row_range(copy, &copy->to, row).start, copy->width,
                                   copy->from.start + row_range(copy, &copy->from, row).start}};
        link_send(&device->link, &move, sizeof move);
    }
}

static void inspect_download(Device *device, const Copy *copy)
{
    Allocation *from = copy->from.allocation;
    Tally unwritten = {0}, undefined = {0};
    for (uint64_t row = 0; row < copy->rows * copy->slices; row++)
        values_inspect(device, from, row_range(copy, &copy->from, row), &unwritten, &undefined);
    values_report_undefined(device, from, undefined);
    uint64_t size = copy->width * copy->rows * copy->slices;
    if (unwritten.count) {
        Evidence evidence = tally_evidence(device, EVIDENCE_UNWRITTEN_COPY, from, unwritten);
        evidence.size = size;
        device_report(device, evidence);
    }
    values_count_download(device, from, size);
}

static void set_fates(Device *device, const Copy *copy, const End *end, Fate fate)
{
    for (uint64_t row = 0; end->allocation && device->options->account_bytes && row < copy->rows * copy->slices; row++)
        accounting_set(device, end->allocation, row_range(copy, end, row), fate);
}

static void update_mirror(Device *device, const Copy *copy)
{
    Allocation *to = copy->to.allocation;
    for (uint64_t row = 0; to && to->host_address && row < copy->rows * copy->slices; row++)
        mirror_update(device, to, row_range(copy, &copy->to, row));
}

static bool is_host_side(const End *end)
{
    return !end->allocation || end->allocation->kind > MEMORY_MANAGED;
}

static void move_rows(Device *device, const Copy *copy)
{
    Allocation *to = copy->to.allocation, *from = copy->from.allocation;
    bool is_upload = is_host_side(&copy->from) && !is_host_side(&copy->to);
    if (from) mirror_fetch(device, from, whole_range(copy, &copy->from));
    if (from && !is_on_device(&copy->to) && (!to || !from->host_address)) inspect_download(device, copy);
    if (is_upload) device->run->uploaded_bytes += copy->width * copy->rows * copy->slices;

    if (to && from)
        copy_on_device(device, copy);
    else if (to)
        upload(device, copy);
    else if (from)
        download(device, copy);
    else
        copy_on_host(device, copy);

    update_mirror(device, copy);
    set_fates(device, copy, &copy->from, FATE_SETTLED);
    set_fates(device, copy, &copy->to, is_upload ? FATE_UPLOADED : FATE_SETTLED);
}

cudaError_t serve_copy(Device *device)
{
    Copy copy = begin_copy(device, true);
    if (device->sticky_error || is_empty(&copy)) return device->sticky_error;
    cudaError_t error = check_copy(device, &copy);
    // A copy into ordinary host memory is never asynchronous, whatever its name.
    if (!error) error = schedule(device, &copy, !device->request.as.copy.is_async || !copy.to.allocation);
    if (!error && !is_empty(&copy)) move_rows(device, &copy);
    return error;
}

static cudaError_t check_set(Device *device, const Copy *copy)
{
    cudaError_t error = check_end(device, copy, &copy->to);
    if (error) return error;
    if (copy->to.allocation) return fits(device, copy, &copy->to) ? cudaSuccess : cudaErrorInvalidValue;
    device_report(device, end_evidence(device, EVIDENCE_HOST_POINTER_CALL, &copy->to));
    return cudaErrorInvalidValue;
}

cudaError_t serve_set(Device *device)
{
    Copy copy = begin_copy(device, false);
    if (device->sticky_error || is_empty(&copy)) return device->sticky_error;
    cudaError_t error = check_set(device, &copy);
    // The host waits for a memset only if it could see the result.
    if (!error) error = schedule(device, &copy, !device->request.as.copy.is_async && !is_on_device(&copy.to));
    if (error) return error;
    for (uint64_t row = 0; row < copy.rows * copy.slices; row++) {
        Range range = row_range(&copy, &copy.to, row);
        memory_fill(copy.to.allocation->object, range.start, (uint8_t)device->request.as.copy.byte, copy.width);
        values_overwritten(device, copy.to.allocation, range);
    }
    update_mirror(device, &copy);
    set_fates(device, &copy, &copy.to, FATE_SETTLED);
    return cudaSuccess;
}
