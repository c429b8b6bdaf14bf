// The work on an allocation that the host has not waited for, and what conflicts with it: the host, or another stream.
// Where a list is full, its oldest use is dropped, which can hide a conflict but never invent one.
#include "device/device.h"

#include <sys/mman.h>

enum { USE_LIMIT = 512 };

typedef struct {
    Work work;
    Range range;
    AccessKind access; // ACCESS_ATOMIC for the writes of a kernel that has atomics, any of which may be one
    int call;
} Use;

static void drop_awaited(const Device *device, GArray *uses)
{
    guint kept = 0;
    for (guint i = 0; i < uses->len; i++) {
        Use use = g_array_index(uses, Use, i);
        if (!work_is_awaited(device, use.work)) g_array_index(uses, Use, kept++) = use;
    }
    g_array_set_size(uses, kept);
}

static bool conflicts(const Use *use, Range range, AccessKind access)
{
    return range.start < use->range.end && use->range.start < range.end &&
           (access != use->access || access == ACCESS_WRITE);
}

static Evidence conflict_evidence(const Device *device, EvidenceKind kind, const Allocation *allocation, const Use *use,
                                  uint64_t offset, AccessKind access)
{
    Evidence evidence = allocation_evidence(device, kind, allocation, (int64_t)MAX(offset, use->range.start));
    evidence.site.access = access == ACCESS_READ ? ACCESS_READ : ACCESS_WRITE;
    evidence.other.access = use->access == ACCESS_READ ? ACCESS_READ : ACCESS_WRITE;
    evidence.other.at = evidence.other.caller = call_line(device, use->call);
    evidence.amount = use->call;
    return evidence;
}

void pending_add(Device *device, Allocation *allocation, Work work, Range range, AccessKind access)
{
    if (range.start >= range.end) return;
    if (!allocation->uses) allocation->uses = g_array_new(FALSE, FALSE, sizeof(Use));
    GArray *uses = allocation->uses;
    drop_awaited(device, uses);
    Use *same = NULL;
    bool reported = false;
    for (Use *use = (Use *)uses->data, *end = use ? use + uses->len : NULL; use != end; use++) {
        if (use->work.timeline == work.timeline) {
            if (use->access == access && use->range.start == range.start && use->range.end == range.end) same = use;
        } else if (!reported && conflicts(use, range, access) && !work_precedes(device, use->work, work)) {
            device_report(device,
                          conflict_evidence(device, EVIDENCE_STREAM_CONFLICT, allocation, use, range.start, access));
            reported = true;
        }
    }
    Use added = {work, range, access, device->call};
    if (same) {
        *same = added;
        return;
    }
    if (uses->len == USE_LIMIT) g_array_remove_index(uses, 0);
    g_array_append_val(uses, added);
}

Guard pending_guard(Device *device, Allocation *allocation)
{
    Guard guard = {.access = PROT_READ};
    if (!allocation->uses) return guard;
    drop_awaited(device, allocation->uses);
    for (guint i = 0; i < allocation->uses->len; i++) {
        const Use *use = &g_array_index(allocation->uses, Use, i);
        guard.range = range_join(guard.range, use->range);
        if (use->access != ACCESS_READ) guard.access = PROT_NONE;
    }
    return guard;
}

static const Use *latest_conflict(const Device *device, const Allocation *allocation, Range range, AccessKind access)
{
    for (guint i = allocation->uses ? allocation->uses->len : 0; i-- > 0;) {
        const Use *use = &g_array_index(allocation->uses, Use, i);
        if (!work_is_awaited(device, use->work) && conflicts(use, range, access)) return use;
    }
    return NULL;
}

bool pending_conflicts(const Device *device, const Allocation *allocation, Range range, AccessKind access)
{
    return latest_conflict(device, allocation, range, access);
}

bool pending_check_host(Device *device, Allocation *allocation, uint64_t offset, AccessKind access)
{
    const Use *use = latest_conflict(device, allocation, (Range){offset, offset + 1}, access);
    if (!use) return false;
    Evidence evidence = conflict_evidence(device, EVIDENCE_EARLY_HOST_ACCESS, allocation, use, offset, access);
    evidence.launch = call_at(device, use->call)->launch;
    evidence.site.at = evidence.site.caller = request_line(device);
    device_report_apart(device, &evidence);
    g_array_set_size(allocation->uses, 0);
    return true;
}
