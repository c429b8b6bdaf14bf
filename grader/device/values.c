// Values that cross between host and device: which of them nothing had set, and what work they hold.
#include "device/device.h"

#include "engine/trace.h"

enum { WIDEST_PADDING = 7 };

void tally_add(Tally *tally, Range range)
{
    tally->count += range.end - range.start;
    tally->hull = range_join(tally->hull, range);
}

Evidence tally_evidence(const Device *device, EvidenceKind kind, const Allocation *allocation, Tally tally)
{
    Evidence evidence = allocation_evidence(device, kind, allocation, (int64_t)tally.hull.start);
    evidence.highest = (int64_t)tally.hull.end - 1;
    evidence.amount = tally.count;
    return evidence;
}

uint64_t run_end(const uint8_t *bytes, Range range)
{
    uint64_t end = range.start + 1;
    for (size_t step = 4096; step >= 16; step /= 16)
        while (end + step <= range.end && bytes[end] == bytes[end - 1] && !memcmp(bytes + end - 1, bytes + end, step))
            end += step;
    while (end < range.end && bytes[end] == bytes[range.start]) end++;
    return end;
}

void values_overwritten(Device *device, Allocation *allocation, Range range)
{
    if (device->options->trace)
        trace_host_write(device->options->trace, allocation->object->info.id, (int64_t)range.start,
                         range.end - range.start);
}

// Where the run of words from `start` that equal `word`, or that do not, ends.
static size_t word_run_end(const uint8_t *bytes, size_t start, size_t size, uint32_t word, bool are_equal)
{
    for (; start + sizeof word <= size; start += sizeof word)
        if ((memcmp(bytes + start, &word, sizeof word) == 0) != are_equal) break;
    return start;
}

void values_store(Device *device, Allocation *to, uint64_t offset, const uint8_t *bytes, size_t size,
                  const uint32_t *unset, Tally *unset_bytes)
{
    memory_write(to->object, offset, bytes, size);
    values_overwritten(device, to, (Range){offset, offset + size});
    if (size > -offset % 8) mirror_expose(device, bytes + -offset % 8, size - -offset % 8);
    for (size_t end = 0; unset && end + sizeof *unset <= size;) {
        size_t start = word_run_end(bytes, end, size, *unset, false);
        end = word_run_end(bytes, start, size, *unset, true);
        if (start == end) break;
        memory_forget(to->object, offset + start, end - start);
        if (unset_bytes) tally_add(unset_bytes, (Range){offset + start, offset + end});
    }
}

// Copying a struct copies its padding, which is undefined and harmless. A vector type, such as float2, has none.
static bool may_be_padding(const PtxVariable *variable, Range run)
{
    const char *type = variable->type_name;
    uint64_t size = run.end - run.start;
    bool is_vector = type && *type && g_ascii_isdigit(type[strlen(type) - 1]) && g_ascii_islower(*type);
    return size <= WIDEST_PADDING && size < variable->element_size && !is_vector;
}

// So is a member that nobody uses, as long as it is only copied along with the others.
static bool may_be_unused_member(const MemoryObject *object, Range run)
{
    uint64_t size = object->info.variable.element_size;
    if (run.end - run.start >= size) return false;
    uint64_t element = run.start - run.start % size;
    return memchr(object->states + element, BYTE_DEFINED, MIN(size, object->info.size - element));
}

void values_inspect(const Device *device, const Allocation *allocation, Range range, Tally *unwritten, Tally *undefined)
{
    const MemoryObject *object = allocation->object;
    if (!object->states || !object->undefined_bytes) return;
    for (Range run = {0, range.start}; run.end < range.end;) {
        run = (Range){run.end, run_end(object->states, (Range){run.end, range.end})};
        uint8_t state = object->states[run.start];
        if (state == BYTE_DEFINED) continue;
        bool is_computed = state != BYTE_NEVER_WRITTEN && memory_origin(device->memory, state)->is_computed;
        if (!is_computed && may_be_padding(&object->info.variable, run)) continue;
        Tally *tally =
            state == BYTE_NEVER_WRITTEN || (!is_computed && may_be_unused_member(object, run)) ? unwritten : undefined;
        if (!tally->count) tally->state = state;
        tally_add(tally, run);
    }
}

void values_report_undefined(Device *device, const Allocation *allocation, Tally undefined)
{
    if (!undefined.count) return;
    Evidence evidence = tally_evidence(device, EVIDENCE_UNDEFINED_RESULT, allocation, undefined);
    evidence.origin = *memory_origin(device->memory, undefined.state);
    evidence.call = device->call;
    evidence.launch = allocation->object->written_by >= 0 ? allocation->object->written_by : evidence.origin.launch;
    evidence.site.at = evidence.site.caller = request_line(device);
    device_report_apart(device, &evidence);
}

// An object's work is counted once, however many copies it takes to fetch it.
void values_count_download(Device *device, Allocation *allocation, uint64_t size)
{
    uint64_t work = allocation->object->work;
    device->run->downloaded_bytes += size;
    device->run->downloaded_work += work - allocation->work_counted;
    allocation->work_counted = work;
}
