// How a run ends: by a return, an exit, a signal or a limit, and what is then left to report.
#include "device/device.h"

#include <seccomp.h>
#include <signal.h>

// What the stack holds at the start counts against its size too.
enum { STACK_SIZE = 8 << 20, STACK_MARGIN = 256 << 10 };
enum { SAMPLE_LIMIT = 300 };

static void end_run(Device *device, RunEnd end, int code)
{
    device->has_ended = true;
    device->run->end = end;
    device->run->code = code;
}

static void report_timeout(Device *device, bool was_idle)
{
    device_report(device,
                  (Evidence){.kind = EVIDENCE_HOST_TIMEOUT, .limit = was_idle ? 0 : device->limits.cpu_seconds});
    device_stop(device);
}

// One look would find an endless loop at any of its lines, or in any function that it calls. Many give its span.
static void sample_whereabouts(Device *device)
{
    Whereabouts *seen = &device->whereabouts;
    Location inner_first[FRAME_LIMIT], stack[FRAME_LIMIT] = {0};
    int count = request_stack(device, inner_first, FRAME_LIMIT);
    for (int i = 0; i < count; i++)
        stack[i] = (Location){inner_first[count - 1 - i].file, inner_first[count - 1 - i].line, 0};
    if (++seen->samples == SAMPLE_LIMIT) device_stop(device);
    if (!count) return;
    if (!seen->first.line) {
        memcpy(seen->stack, stack, sizeof stack);
        seen->depth = count;
    }
    int depth = 0;
    while (depth < MIN(seen->depth, count - 1) && location_same_line(stack[depth], seen->stack[depth])) depth++;
    if (depth < seen->depth) seen->first = seen->last = seen->stack[depth];
    seen->depth = depth;
    if (stack[depth].file != seen->first.file) return;
    seen->first.line = MIN(seen->first.line, stack[depth].line);
    seen->last.line = MAX(seen->last.line, stack[depth].line);
}

// It was out of time at the first sample, even if it went on to finish.
static void report_whereabouts(Device *device)
{
    const Whereabouts *seen = &device->whereabouts;
    device_report_apart(device, &(Evidence){.kind = EVIDENCE_HOST_TIMEOUT,
                                            .call = -1,
                                            .launch = -1,
                                            .site = {.at = seen->first, .caller = seen->first},
                                            .other.at = seen->last,
                                            .limit = device->limits.cpu_seconds});
    device_stop(device);
}

static void report_forbidden(Device *device, int number)
{
    char *name = number >= 0 ? seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number) : NULL;
    device_report(device, (Evidence){.kind = EVIDENCE_FORBIDDEN_CALL, .text = name});
    free(name);
    device_stop(device);
}

static void report_crash(Device *device, int number, uint64_t address, AccessKind access)
{
    const char *abbreviation = sigabbrev_np(number);
    g_autofree char *name = g_strconcat("SIG", abbreviation ? abbreviation : "?", NULL);
    device_report(
        device,
        (Evidence){.kind = EVIDENCE_CRASH, .site.access = access, .address = address, .amount = number, .text = name});
}

// Returns whether the program may go on.
static bool explain_bad_access(Device *device, int number)
{
    uint64_t address = device->request.as.signal.address;
    AccessKind access = device->request.as.signal.is_write ? ACCESS_WRITE : ACCESS_READ;
    Allocation *allocation = allocation_at(device, address);
    int64_t offset = allocation ? allocation_offset(allocation, address) : 0;
    if (allocation && mirror_explain_fault(device, allocation, offset, access)) return true;

    Pointer pointer = pointer_to(device, address);
    Evidence evidence;
    if (allocation && !allocation->host_address) {
        EvidenceKind kind = allocation->kind == MEMORY_DEVICE ? EVIDENCE_DEVICE_DEREFERENCE : EVIDENCE_FREED_USE;
        evidence = allocation_evidence(device, kind, allocation, offset);
    } else if (pointer.argument >= 0) {
        evidence = (Evidence){.kind = EVIDENCE_ARRAY_OVERRUN,
                              .address = address,
                              .offset = pointer.offset,
                              .amount = pointer.argument,
                              .limit = device->options->arguments[pointer.argument].size};
    } else if ((int64_t)device->request.as.signal.stack_used > STACK_SIZE - STACK_MARGIN) {
        evidence = (Evidence){.kind = EVIDENCE_HOST_STACK_OVERFLOW, .limit = STACK_SIZE};
    } else {
        report_crash(device, number, address, access);
        return false;
    }
    evidence.site.access = access;
    device_report(device, evidence);
    return false;
}

cudaError_t serve_signal(Device *device)
{
    if (device->request.as.signal.number >= NSIG) return device_refuse(device);
    int number = (int)device->request.as.signal.number;
    if (number == SIGXCPU && device->link.process && process_state(device->link.process) == PROCESS_IDLE) {
        report_timeout(device, true);
    } else if (number == SIGXCPU) {
        sample_whereabouts(device);
    } else if (number == SIGSYS) {
        report_forbidden(device, (int)device->request.as.signal.system_call);
    } else if (number != SIGSEGV && number != SIGBUS) {
        report_crash(device, number, 0, ACCESS_READ);
        end_run(device, RUN_CRASHED, number);
    } else if (!explain_bad_access(device, number)) {
        end_run(device, RUN_CRASHED, number);
    }
    return cudaSuccess;
}

cudaError_t serve_heap_full(Device *device)
{
    device_report(device, (Evidence){.kind = EVIDENCE_RESOURCE_LIMIT,
                                     .amount = device->request.as.values[0],
                                     .limit = device->limits.host_bytes,
                                     .text = "bytes of host memory"});
    return cudaSuccess;
}

// glibc would abort.
cudaError_t serve_bad_host_free(Device *device)
{
    uint64_t address = device->request.as.values[0];
    const Allocation *allocation = allocation_at(device, address);
    if (!allocation) return cudaSuccess;
    Evidence evidence =
        allocation_evidence(device, EVIDENCE_INVALID_FREE, allocation, allocation_offset(allocation, address));
    evidence.text = allocation->kind == MEMORY_PINNED ? "cudaFreeHost" : "cudaFree";
    device_report(device, evidence);
    end_run(device, RUN_CRASHED, SIGABRT);
    return cudaSuccess;
}

cudaError_t serve_overslept(Device *device)
{
    report_timeout(device, true);
    return cudaSuccess;
}

cudaError_t serve_returned(Device *device)
{
    const RunOptions *options = device->options;
    if (!options->arguments) return device_refuse(device);
    for (int i = 0; i < options->argument_count; i++) {
        size_t size = options->arguments[i].size;
        GBytes *output = NULL;
        if (options->arguments[i].role == PARAMETER_OUTPUT) {
            void *bytes = g_malloc(size);
            link_receive(&device->link, bytes, size);
            output = g_bytes_new_take(bytes, size);
        }
        g_ptr_array_add(device->run->outputs, output);
    }
    if (!device->link.closed) end_run(device, RUN_RETURNED, (int)device->request.as.values[0]);
    return cudaSuccess;
}

cudaError_t serve_exited(Device *device)
{
    end_run(device, RUN_EXITED, (uint8_t)device->request.as.values[0]);
    return cudaSuccess;
}

// For a program that could not say how it ended. If that was inside a call, the last request has the line.
static void take_process_end(Device *device, ProcessEnd end)
{
    bool died_in_call = end.exit.end == SANDBOX_SIGNALLED && end.exit.code == SIGSEGV;
    if (!died_in_call && end.exit.end != SANDBOX_OUT_OF_TIME) memset(&device->request, 0, sizeof device->request);
    if (end.state == PROCESS_IDLE || end.exit.end == SANDBOX_OUT_OF_TIME) {
        report_timeout(device, end.state == PROCESS_IDLE);
    } else if (end.exit.end == SANDBOX_FORBIDDEN_CALL) {
        report_forbidden(device, -1);
    } else if (end.exit.end == SANDBOX_EXITED) {
        end_run(device, RUN_EXITED, end.exit.code);
    } else if (end.exit.code == SIGXFSZ) {
        device_within(device, UINT64_MAX, SANDBOX_FILE_LIMIT, "bytes of output");
    } else {
        report_crash(device, end.exit.code, 0, ACCESS_READ);
        end_run(device, RUN_CRASHED, end.exit.code);
    }
}

static void report_lost_print(Device *device)
{
    int call = g_array_index(device->run->launches, LaunchRecord, device->printing_launch).call;
    Location at = call_line(device, call);
    device_report_apart(device, &(Evidence){.kind = EVIDENCE_LOST_PRINT,
                                            .call = call,
                                            .launch = device->printing_launch,
                                            .site = {.at = at, .caller = at}});
}

// A program that gives up is not blamed for what it leaves allocated.
static void report_loose_ends(Device *device)
{
    if (device->unprinted->len) report_lost_print(device);
    g_string_truncate(device->unprinted, 0);
    for (guint i = 0; i < device->live->len; i++) accounting_close(device, device->live->pdata[i]);
    if (device->run->code == 0) report_leaks(device);
}

// An allocation is named at its first launch, which may come after evidence about it.
static void name_objects(Device *device)
{
    for (guint i = 0; i < device->allocations->len; i++) {
        const Allocation *allocation = device->allocations->pdata[i];
        if (allocation->record >= 0)
            g_array_index(device->run->allocations, AllocationRecord, allocation->record).info =
                allocation->object->info;
    }
    GArray *items = device->run->evidence->items;
    for (guint i = 0; i < items->len; i++) {
        ObjectInfo *object = &g_array_index(items, Evidence, i).object;
        const AllocationRecord *record = object->variable.name ? NULL : run_allocation(device->run, object->id);
        if (record) object->variable = record->info.variable;
    }
}

void device_conclude(Device *device, ProcessEnd end)
{
    enum { SHOWN_UNPRINTED = 16 << 10 };
    Run *run = device->run;
    if (end.state == PROCESS_FLOODING) {
        memset(&device->request, 0, sizeof device->request);
        device_within(device, UINT64_MAX, OUTPUT_LIMIT, "bytes of output");
    } else if (device->whereabouts.samples) {
        report_whereabouts(device);
    }
    if (!device->has_ended) take_process_end(device, end);
    if (run->end != RUN_RETURNED) g_ptr_array_set_size(run->outputs, 0);
    if (run->end == RUN_RETURNED || run->end == RUN_EXITED) report_loose_ends(device);
    if (run->end != RUN_STOPPED) report_ignored_errors(device);
    // What a kernel printed before the run was cut short may explain why.
    g_string_append_len(run->output, device->unprinted->str, MIN(device->unprinted->len, SHOWN_UNPRINTED));
    run->output_cut = end.output_cut || device->unprinted->len > SHOWN_UNPRINTED;
    name_objects(device);
}
