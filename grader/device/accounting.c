// Follows each word of device memory to see whether it led anywhere. A wrong offset or copy size that stays in bounds
// leaves no other trace than bytes uploaded but never read, or computed but never copied back.
#include "device/device.h"

static uint64_t word_count(const Allocation *allocation)
{
    return (allocation->object->info.size + 3) / 4;
}

static bool is_accounted(const Device *device, const Allocation *allocation)
{
    return device->options->account_bytes && allocation->kind == MEMORY_DEVICE && allocation->record >= 0;
}

void accounting_set(Device *device, Allocation *allocation, Range range, Fate fate)
{
    if (!is_accounted(device, allocation) || range.start >= range.end) return;
    if (!allocation->fates) allocation->fates = g_malloc0(word_count(allocation));
    memset(allocation->fates + range.start / 4, fate, (range.end + 3) / 4 - range.start / 4);
    if (fate == FATE_UPLOADED) allocation->uploaded_by = device->call;
}

void accounting_mark(Device *device, Allocation *allocation, Range range, uint8_t marks)
{
    if (marks & MARK_WRITTEN) allocation->computed_by = call_at(device, device->call)->launch;
    accounting_set(device, allocation, range, marks & MARK_WRITTEN ? FATE_COMPUTED : FATE_SETTLED);
}

static void report(Device *device, EvidenceKind kind, const Allocation *allocation, Tally tally, int call, int launch)
{
    if (!tally.count) return;
    if (launch >= 0) call = g_array_index(device->run->launches, LaunchRecord, launch).call;
    Evidence evidence = tally_evidence(device, kind, allocation, tally);
    evidence.size = allocation->object->info.size;
    evidence.call = call;
    evidence.launch = launch;
    evidence.site.at = evidence.site.caller = call_line(device, call);
    device_report_apart(device, &evidence);
}

// Managed memory is never copied back, so its gaps come to light only here.
static void report_gaps(Device *device, Allocation *allocation)
{
    if (!device->options->account_bytes || allocation->computed_by < 0 || !allocation->object->undefined_bytes) return;
    Range all = {0, allocation->object->info.size};
    if (!device->has_ended) mirror_fetch(device, allocation, all);
    Tally unwritten = {0}, undefined = {0};
    values_inspect(device, allocation, all, &unwritten, &undefined);
    report(device, EVIDENCE_UNWRITTEN_COPY, allocation, unwritten, -1, allocation->computed_by);
}

void accounting_close(Device *device, Allocation *allocation)
{
    g_autofree uint8_t *fates = g_steal_pointer(&allocation->fates);
    // After a kernel's fault nothing more could be read or copied.
    if (device->sticky_error || device->kernel_error) return;
    if (allocation->kind == MEMORY_MANAGED) report_gaps(device, allocation);
    if (!fates) return;
    Tally tallies[FATE_COMPUTED + 1] = {0};
    for (uint64_t start = 0, end; start < word_count(allocation); start = end) {
        end = run_end(fates, (Range){start, word_count(allocation)});
        tally_add(&tallies[fates[start]], (Range){start * 4, MIN(end * 4, allocation->object->info.size)});
    }
    report(device, EVIDENCE_UNREAD_UPLOAD, allocation, tallies[FATE_UPLOADED], allocation->uploaded_by, -1);
    report(device, EVIDENCE_UNCOPIED_RESULT, allocation, tallies[FATE_COMPUTED], -1, allocation->computed_by);
}
