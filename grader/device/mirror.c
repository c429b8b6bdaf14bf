// Managed and pinned memory, of which the program has a copy. No memory is shared: the copy is fetched before the
// device reads it, and updated after the device writes it. Where the device has never-written bytes, the copy has
// HOST_POISON_WORD, so a word that differs is one that the host wrote.
//
// While work is pending, the copy's pages are protected, and a fault is judged by its exact address. After one that is
// legal its page stays open until the next call, unless the program can be stepped past it. A large copy is also kept
// read-only after it has been fetched, so that it need not be fetched again until the host writes to it.
#include "device/device.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SMALLEST_WATCHED = 1 << 16, STEP_LIMIT = 8192 };

static uint64_t page_below(uint64_t offset)
{
    return offset - offset % getpagesize();
}

static uint64_t page_above(uint64_t offset)
{
    return page_below(offset + getpagesize() - 1);
}

// Registered memory shares its pages with other things, as does a variable's shadow where pages are large.
static bool has_own_pages(const Allocation *allocation)
{
    return allocation->host_address == allocation->object->info.address ||
           (allocation->kind == MEMORY_MANAGED && allocation->host_address && getpagesize() <= MANAGED_ALIGNMENT);
}

static void protect(Device *device, const Allocation *allocation, Range range, int access)
{
    if (range.start < range.end)
        link_command(&device->link, COMMAND_PROTECT, allocation->host_address + range.start, range.end - range.start,
                     access);
}

static void set_guard(Device *device, Allocation *allocation, bool is_watched, Guard guard)
{
    Range all = {0, page_above(allocation->object->info.size)};
    protect(device, allocation, is_watched || allocation->is_watched ? all : allocation->guard.range,
            is_watched ? PROT_READ : PROT_READ | PROT_WRITE);
    protect(device, allocation, guard.range, guard.access);
    allocation->is_watched = is_watched;
    allocation->guard = guard;
    allocation->guard_has_holes = false;
}

static void lift_guard(Device *device, Allocation *allocation)
{
    set_guard(device, allocation, false, (Guard){0});
}

bool mirror_attach(Device *device, Allocation *allocation, uint64_t host_address)
{
    const ObjectInfo *info = &allocation->object->info;
    uint8_t is_mapped = host_address != 0;
    if (!is_mapped) {
        link_command(&device->link, COMMAND_MAP, info->address, info->size, 0);
        link_receive(&device->link, &is_mapped, 1);
    }
    if (!is_mapped) return false;
    allocation->object->host_may_write = true;
    allocation->host_address = host_address ? host_address : info->address;
    // Pinned memory mostly serves copies, and fetching all of it for every launch would be slow.
    allocation->is_exposed = allocation->kind == MEMORY_MANAGED;
    device->has_unexposed |= !allocation->is_exposed;
    g_ptr_array_add(device->mirrored, allocation);
    return true;
}

void mirror_detach(Device *device, Allocation *allocation)
{
    if (!allocation->host_address) return;
    if (has_own_pages(allocation))
        link_command(&device->link, COMMAND_UNMAP, allocation->host_address, allocation->object->info.size, 0);
    allocation->host_address = 0;
    g_ptr_array_remove(device->mirrored, allocation);
}

void mirror_expose(Device *device, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; device->has_unexposed && i + sizeof(uint64_t) <= size; i += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, bytes + i, sizeof word);
        const MemoryObject *object =
            word >= MEMORY_GLOBAL_START && word < MEMORY_GLOBAL_END ? memory_find(device->memory, word) : NULL;
        if (object && object->owner && word - object->info.address <= object->info.size)
            ((Allocation *)object->owner)->is_exposed = true;
    }
}

// What the copy holds if the host has not changed it: the object's own bytes, or `buffer`.
static const uint8_t *host_view(const MemoryObject *object, Range range, uint8_t *buffer)
{
    if (!object->states || !object->undefined_bytes) return object->bytes + range.start;
    for (uint64_t start = range.start, end; start < range.end; start = end) {
        end = run_end(object->states, (Range){start, range.end});
        if (object->states[start] == BYTE_NEVER_WRITTEN)
            fill_with_poison(buffer + start - range.start, end - start, start);
        else
            memcpy(buffer + start - range.start, object->bytes + start, end - start);
    }
    return buffer;
}

// Where the run of words from `start` that are the same in both, or that differ, ends.
static size_t words_end(const uint8_t *a, const uint8_t *b, size_t start, size_t size, bool are_same)
{
    size_t i = start;
    while (i + 4 <= size && (memcmp(a + i, b + i, 4) == 0) == are_same) i += 4;
    if (i + 4 > size && (memcmp(a + i, b + i, size - i) == 0) == are_same) i = size;
    return i;
}

// Takes what the host has changed in `range`, whose bytes are in Device.chunk.
static void take_changes(Device *device, Allocation *allocation, Range range, uint8_t *buffer)
{
    const uint8_t *known = host_view(allocation->object, range, buffer);
    size_t size = range.end - range.start;
    if (memcmp(known, device->chunk, size) == 0) return;
    for (size_t end = 0, start; (start = words_end(known, device->chunk, end, size, true)) < size;) {
        end = words_end(known, device->chunk, start, size, false);
        values_store(device, allocation, range.start + start, device->chunk + start, end - start,
                     &(uint32_t){HOST_POISON_WORD}, NULL);
        if (allocation->kind == MEMORY_MANAGED) device->run->uploaded_bytes += end - start;
    }
}

void mirror_fetch(Device *device, Allocation *allocation, Range range)
{
    if (!allocation->host_address || allocation->is_current) return;
    range.start -= range.start % 4;
    range.end = MIN(range.end + -range.end % 4, allocation->object->info.size);
    if (!device_spend(device, range.end - range.start)) return;
    lift_guard(device, allocation);
    link_command(&device->link, COMMAND_READ, allocation->host_address + range.start, range.end - range.start, 1);
    g_autofree uint8_t *buffer = g_malloc(MIN(CHUNK_SIZE, range.end - range.start));
    for (uint64_t start = range.start; start < range.end; start += CHUNK_SIZE) {
        Range part = {start, MIN(start + CHUNK_SIZE, range.end)};
        if (!link_receive(&device->link, device->chunk, part.end - part.start)) return;
        take_changes(device, allocation, part, buffer);
    }
    allocation->is_current = range.end - range.start == allocation->object->info.size;
}

// Fetching one allocation may expose another.
void mirror_fetch_exposed(Device *device)
{
    for (bool fetched = true; fetched && !device->has_ended && !device->link.closed;) {
        fetched = false;
        for (guint i = 0; i < device->mirrored->len; i++) {
            Allocation *allocation = device->mirrored->pdata[i];
            if (!allocation->is_exposed || allocation->is_current) continue;
            mirror_fetch(device, allocation, (Range){0, allocation->object->info.size});
            fetched = true;
        }
    }
}

void mirror_update(Device *device, Allocation *allocation, Range range)
{
    if (!allocation->host_address || range.start == range.end || !device_spend(device, range.end - range.start)) return;
    lift_guard(device, allocation);
    link_command(&device->link, COMMAND_WRITE, allocation->host_address + range.start, range.end - range.start, 0);
    for (uint64_t start = range.start; start < range.end; start += CHUNK_SIZE) {
        Range part = {start, MIN(start + CHUNK_SIZE, range.end)};
        link_send(&device->link, host_view(allocation->object, part, device->chunk), part.end - part.start);
    }
}

// A system call on a protected page fails instead of faulting, so a page that is partly free for the host stays open,
// unless that would leave nothing protected.
static Range whole_pages(const Allocation *allocation, Range range)
{
    if (range.start == range.end) return (Range){0};
    bool reaches_end = range.end == allocation->object->info.size;
    Range inside = {page_above(range.start), reaches_end ? page_above(range.end) : page_below(range.end)};
    return inside.start < inside.end ? inside : (Range){page_below(range.start), page_above(range.end)};
}

static Guard wanted_guard(Device *device, Allocation *allocation)
{
    Guard guard = pending_guard(device, allocation);
    guard.range = whole_pages(allocation, guard.range);
    Range undefined = allocation->undefined;
    if (guard.range.start == guard.range.end && undefined.start < undefined.end)
        return (Guard){{page_below(undefined.start), page_above(undefined.end)}, PROT_NONE};
    return guard.range.start == guard.range.end ? (Guard){0} : guard;
}

void mirror_guard_all(Device *device)
{
    // Thousands of allocations make every call slow, which the limit on copying then ends.
    if (!device_spend(device, (uint64_t)device->mirrored->len * 8)) return;
    for (guint i = 0; i < device->mirrored->len; i++) {
        Allocation *allocation = device->mirrored->pdata[i];
        Guard wanted = has_own_pages(allocation) ? wanted_guard(device, allocation) : (Guard){0};
        // Another thread could write while the pages are open for a call.
        allocation->is_current &= has_own_pages(allocation) && !device->request.has_threads &&
                                  allocation->object->info.size >= SMALLEST_WATCHED;
        const Guard *guard = &allocation->guard;
        if (allocation->guard_has_holes || allocation->is_watched != allocation->is_current ||
            wanted.access != guard->access || wanted.range.start != guard->range.start ||
            wanted.range.end != guard->range.end)
            set_guard(device, allocation, allocation->is_current, wanted);
    }
}

// A small buffer has its finished and its unfinished parts, or its results and its padding, on one page. Not every
// machine can step, so a lab, whose score must not depend on the machine, goes without. So does a library, which may be
// about to make a system call.
static bool can_step(const Device *device)
{
    return !device->options->arguments && host_debug_line(device->debug, device->request.as.signal.steppable_code).line;
}

static bool holds_undefined(const Device *device, const Allocation *allocation, Range range)
{
    Range suspect = {MAX(range.start, allocation->undefined.start), MIN(range.end, allocation->undefined.end)};
    Tally unwritten = {0}, undefined = {0};
    if (suspect.start < suspect.end) values_inspect(device, allocation, suspect, &unwritten, &undefined);
    return undefined.count;
}

// Without stepping, an undefined value counts as having reached the host when the host reads from its page.
static bool check_undefined(Device *device, Allocation *allocation, Range page, uint64_t offset, AccessKind access)
{
    if (!holds_undefined(device, allocation, page)) return false;
    bool is_defined = offset >= allocation->object->info.size || allocation->object->states[offset] == BYTE_DEFINED;
    if (access == ACCESS_READ && is_defined && can_step(device)) return false;
    Tally unwritten = {0}, all = {0};
    values_inspect(device, allocation, allocation->undefined, &unwritten, &all);
    if (access == ACCESS_READ) values_report_undefined(device, allocation, all);
    allocation->undefined = (Range){0};
    return true;
}

static void open_page(Device *device, const Allocation *allocation, Range page, AccessKind access)
{
    protect(device, allocation, page, access == ACCESS_READ ? PROT_READ : PROT_READ | PROT_WRITE);
    if (device->host_steps == STEP_LIMIT || !can_step(device) ||
        !(pending_conflicts(device, allocation, page, access) || holds_undefined(device, allocation, page)))
        return;
    device->host_steps++;
    device->answer[0] = allocation->host_address + page.start;
    device->answer[1] = allocation->guard.access;
}

bool mirror_explain_fault(Device *device, Allocation *allocation, uint64_t offset, AccessKind access)
{
    const Guard *guard = &allocation->guard;
    if (!has_own_pages(allocation) || offset >= page_above(allocation->object->info.size)) return false;
    if (guard->access == PROT_READ) access = ACCESS_WRITE;
    Range page = {page_below(offset), page_below(offset) + getpagesize()};
    if (allocation->is_watched) set_guard(device, allocation, false, *guard);
    allocation->is_current = false;
    allocation->guard_has_holes = true;
    // The page was only watched, or another thread's call has lifted the guard since the fault.
    if (offset < guard->range.start || offset >= guard->range.end)
        protect(device, allocation, page, PROT_READ | PROT_WRITE);
    else if (pending_check_host(device, allocation, offset, access) ||
             check_undefined(device, allocation, page, offset, access))
        protect(device, allocation, guard->range, PROT_READ | PROT_WRITE);
    else
        open_page(device, allocation, page, access);
    return true;
}
