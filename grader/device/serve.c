// The serving loop: reads each request, hands it to its server, and answers. Every field of a request is untrusted.
#include "device/device.h"

typedef enum {
    // A call of the program, which is recorded and may be made to fail. After a kernel's fault it gives that error.
    FORM_CALL,
    // The same, but it is served after such a fault too.
    FORM_STEADY_CALL,
    // The same, but with no answer.
    FORM_QUEUED_CALL,
    // A question that the stand-in asks on the way. It is recorded only if it fails.
    FORM_QUESTION,
    FORM_NOTE,
} Form;

static cudaError_t serve_ready(Device *device)
{
    device->has_started = true;
    return cudaSuccess;
}

static const struct {
    Server *serve;
    Form form;
    CallKind kind;
} operations[OP_COUNT] = {
    [OP_ALLOCATE] = {serve_allocate, FORM_CALL, CALL_ALLOCATE},
    [OP_FREE] = {serve_free, FORM_STEADY_CALL, CALL_FREE},
    [OP_DESCRIBE_POINTER] = {serve_describe_pointer, FORM_CALL, CALL_OTHER},
    [OP_MEMORY_INFO] = {serve_memory_info, FORM_CALL, CALL_OTHER},
    [OP_COPY] = {serve_copy, FORM_STEADY_CALL, CALL_COPY},
    [OP_SET] = {serve_set, FORM_STEADY_CALL, CALL_SET},
    [OP_FIND_SYMBOL] = {serve_find_symbol, FORM_QUESTION, CALL_OTHER},
    [OP_FIND_KERNEL] = {serve_find_kernel, FORM_QUESTION, CALL_OTHER},
    [OP_DESCRIBE_KERNEL] = {serve_describe_kernel, FORM_QUESTION, CALL_OTHER},
    [OP_KERNEL_LIMITS] = {serve_kernel_limits, FORM_CALL, CALL_OTHER},
    [OP_ALLOW_SHARED] = {serve_allow_shared, FORM_CALL, CALL_OTHER},
    [OP_LAUNCH] = {serve_launch, FORM_STEADY_CALL, CALL_LAUNCH},
    [OP_CREATE_STREAM] = {serve_create_stream, FORM_CALL, CALL_OTHER},
    [OP_DESCRIBE_STREAM] = {serve_describe_stream, FORM_CALL, CALL_OTHER},
    [OP_DESTROY_STREAM] = {serve_destroy_stream, FORM_CALL, CALL_OTHER},
    [OP_AWAIT_STREAM] = {serve_await_stream, FORM_CALL, CALL_SYNCHRONIZE},
    [OP_STREAM_WAIT_EVENT] = {serve_stream_wait_event, FORM_CALL, CALL_OTHER},
    [OP_CREATE_EVENT] = {serve_create_event, FORM_CALL, CALL_OTHER},
    [OP_DESTROY_EVENT] = {serve_destroy_event, FORM_CALL, CALL_OTHER},
    [OP_RECORD_EVENT] = {serve_record_event, FORM_CALL, CALL_OTHER},
    [OP_AWAIT_EVENT] = {serve_await_event, FORM_CALL, CALL_SYNCHRONIZE},
    [OP_ELAPSED_TIME] = {serve_elapsed_time, FORM_CALL, CALL_OTHER},
    [OP_AWAIT_DEVICE] = {await_device, FORM_CALL, CALL_SYNCHRONIZE},
    [OP_RESET] = {serve_reset, FORM_STEADY_CALL, CALL_OTHER},
    [OP_LOCAL_CALL] = {serve_local_call, FORM_STEADY_CALL, CALL_OTHER},
    [OP_CATCH_UP] = {serve_ready, FORM_QUESTION, CALL_OTHER},
    [OP_QUEUED_LAUNCH] = {serve_launch, FORM_QUEUED_CALL, CALL_LAUNCH},
    [OP_SIGNAL] = {serve_signal, FORM_QUESTION, CALL_OTHER},
    [OP_READY] = {serve_ready, FORM_NOTE, CALL_OTHER},
    [OP_ERROR_FETCHED] = {serve_error_fetched, FORM_NOTE, CALL_OTHER},
    [OP_ERROR_NAMED] = {serve_error_named, FORM_NOTE, CALL_OTHER},
    [OP_HEAP_FULL] = {serve_heap_full, FORM_NOTE, CALL_OTHER},
    [OP_BAD_HOST_FREE] = {serve_bad_host_free, FORM_NOTE, CALL_OTHER},
    [OP_ANNOTATE] = {serve_annotate, FORM_NOTE, CALL_OTHER},
    [OP_OVERSLEPT] = {serve_overslept, FORM_NOTE, CALL_OTHER},
    [OP_RETURNED] = {serve_returned, FORM_NOTE, CALL_OTHER},
    [OP_EXITED] = {serve_exited, FORM_NOTE, CALL_OTHER},
};

const char *error_name(cudaError_t error)
{
    switch (error) {
#define CUGRADE_ERROR(name, value, text) \
    case name:                           \
        return #name;
#include "guest/include/cudart/errors.def"
#undef CUGRADE_ERROR
    }
    return "cudaErrorUnknown";
}

void device_stop(Device *device)
{
    device->has_ended = true;
    device->run->end = RUN_STOPPED;
}

void device_report_apart(Device *device, const Evidence *evidence)
{
    guint before = device->run->evidence->items->len;
    evidence_add(device->run->evidence, evidence);
    if (device->run->evidence->items->len > before) call_keep(device);
}

void device_report(Device *device, Evidence evidence)
{
    evidence.call = device->call;
    evidence.launch = device->call >= 0 ? call_at(device, device->call)->launch : -1;
    evidence.site.at = evidence.site.caller = request_line(device);
    device_report_apart(device, &evidence);
}

cudaError_t device_invalid(Device *device, cudaError_t error)
{
    if (device->call < 0) call_begin(device, CALL_OTHER, true);
    device_report(device, (Evidence){.kind = EVIDENCE_INVALID_CALL, .amount = error, .text = error_name(error)});
    return error;
}

cudaError_t device_refuse(Device *device)
{
    device_report_apart(device, &(Evidence){.kind = EVIDENCE_BROKEN_PROTOCOL, .call = -1, .launch = -1});
    device_stop(device);
    return cudaErrorUnknown;
}

bool device_within(Device *device, uint64_t used, uint64_t limit, const char *what)
{
    if (used <= limit) return true;
    if (device->call < 0) call_begin(device, CALL_OTHER, false);
    device_report(device, (Evidence){.kind = EVIDENCE_RESOURCE_LIMIT, .limit = limit, .text = what});
    device_stop(device);
    return false;
}

bool device_spend(Device *device, uint64_t bytes)
{
    device->copied_bytes += MIN(bytes, device->limits.copied_bytes + 1);
    return device_within(device, device->copied_bytes, device->limits.copied_bytes, "bytes copied");
}

static bool is_identifier(const char *name)
{
    for (int i = 0; i < NAME_LIMIT; i++)
        if (!g_ascii_isalnum(name[i]) && name[i] != '_') return name[i] == '\0';
    return false;
}

// The first word is judged by itself, so that a few stray bytes are noticed without waiting for more.
static bool receive_request(Device *device)
{
    Request *request = &device->request;
    device->call = -1;
    if (!link_receive(&device->link, &request->operation, sizeof request->operation)) return false;
    size_t head = sizeof request->operation;
    bool is_valid = request->operation < OP_COUNT;
    if (is_valid && !link_receive(&device->link, (char *)request + head, sizeof *request - head)) return false;
    if (!is_valid || request->payload_size > PAYLOAD_LIMIT || !is_identifier(request->name)) {
        device_refuse(device);
        return false;
    }
    device->payload[request->payload_size] = '\0';
    return link_receive(&device->link, device->payload, request->payload_size);
}

static void serve_request(Device *device)
{
    Operation operation = device->request.operation;
    Form form = operations[operation].form;
    memset(device->answer, 0, sizeof device->answer);
    if (form != FORM_QUESTION && form != FORM_NOTE) call_begin(device, operations[operation].kind, true);
    cudaError_t error = form == FORM_CALL ? device->sticky_error : cudaSuccess;
    if (!error) error = operations[operation].serve(device);
    CallKind kind = operations[operation].kind;
    device->has_lost_work |= (device->sticky_error || device->kernel_error) &&
                             (kind == CALL_ALLOCATE || kind == CALL_COPY || kind == CALL_SET);
    if (device->call >= 0) error = call_end(device, error);
    if (form == FORM_NOTE || form == FORM_QUEUED_CALL || device->has_ended) return;

    if (operation != OP_SIGNAL) mirror_guard_all(device);
    bool is_calm = !device->sticky_error && !device->mirrored->len && !device->options->failing_site;
    Command done = {.kind = COMMAND_DONE, .is_calm = is_calm, .error = error};
    memcpy(done.values, device->answer, sizeof done.values);
    link_send(&device->link, &done, sizeof done);
}

// Looks at the evidence from `*seen` on.
static bool has_new_fault(const EvidenceLog *log, guint *seen)
{
    for (; *seen < log->items->len; ++*seen)
        if (evidence_is_fault(&g_array_index(log->items, Evidence, *seen))) return true;
    return false;
}

static void greet(Device *device)
{
    const RunOptions *options = device->options;
    Greeting greeting = {options->variant, options->argument_count, device->limits.host_bytes, MEMORY_GLOBAL_START,
                         MEMORY_GLOBAL_END};
    link_send(&device->link, &greeting, sizeof greeting);
    for (int i = 0; i < options->argument_count; i++) {
        const RunArgument *argument = &options->arguments[i];
        ArgumentHeader header = {argument_address(options, i), argument->size, argument->role == PARAMETER_OUTPUT};
        link_send(&device->link, &header, sizeof header);
        if (!header.is_output) link_send(&device->link, argument->bytes, argument->size);
    }
}

void device_serve(Device *device)
{
    greet(device);
    guint seen = 0;
    uint64_t requests = 0;
    while (!device->has_ended && receive_request(device)) {
        // Faults on guarded pages are our own doing, and the program's CPU time bounds them.
        requests += device->request.operation != OP_SIGNAL;
        if (!device_within(device, requests, device->limits.calls, "runtime calls")) break;
        serve_request(device);
        if (device->options->stop_at_fault && !device->has_ended && has_new_fault(device->run->evidence, &seen))
            device_stop(device);
    }
    device->call = -1;
}
