// The host's mistakes with memory: pointers on the wrong side, copies that failed, lifetimes, and impatience.
#include "diagnose/host.h"

#include <string.h>

static const char *say_call(const Subject *subject, const RuntimeCall *call)
{
    if (!call) return "the host code";
    return call->kind == CALL_LAUNCH ? "a kernel" : say(subject, "`%s`", call->name);
}

static Excerpt excerpt_faulty_end(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    if (!call) return excerpt_statement(subject, evidence->site.at);
    bool is_source = call->kind == CALL_COPY && evidence->site.access == ACCESS_READ;
    return excerpt_argument(subject, call, is_source ? ARGUMENT_SOURCE : ARGUMENT_DESTINATION);
}

static void explain_bad_pointer(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    Excerpt pointer = excerpt_faulty_end(subject, evidence, call);
    const Finding *earlier = FIND_ERROR(subject, FINDING_HOST_POINTER);
    if (earlier && strstr(earlier->message, say_quoted(subject, pointer, ""))) return;
    const char *what = evidence->kind == EVIDENCE_HOST_POINTER_CALL ? "is host memory where device memory is needed"
                       : evidence->address                          ? "points to no memory at all"
                                                                    : "is null";
    Finding *finding = add_error(subject, FINDING_HOST_POINTER, pointer, "%s fails, because %s %s",
                                 say_call(subject, call), say_quoted(subject, pointer, "its pointer"), what);
    add_label(finding, pointer, "the call is refused and does nothing");
    if (token_is(pointer.code, pointer.span.first, "&"))
        finding_note(finding,
                     "`&` gives the address of the host's variable; only `cudaMalloc` wants that, to fill it in");
    finding_help(finding, "pass the pointer that the allocation gave you, and check that the allocation came first");
}

static void explain_dereference(const Subject *subject, const Evidence *evidence)
{
    bool writes = evidence->site.access != ACCESS_READ;
    const char *name = say_host_object(subject, evidence->object.id);
    g_autofree char *bare = g_strndup(name + 1, strlen(name) - 2);
    Excerpt use = excerpt_name(subject, evidence->site.at, bare);
    Finding *finding =
        add_error(subject, FINDING_DEVICE_POINTER, use, "the host code %s %s, which is device memory, and crashes",
                  writes ? "writes to" : "reads", name);
    add_label(finding, use, "this runs on the CPU");
    label_origin(subject, finding, &evidence->object, "this memory is on the GPU");
    finding_help(finding, "move the data with `cudaMemcpy`, and let the host code use only its own copy");
}

static void explain_direction(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    static const char *const ways[] = {"within the host", "from the host to the device", "from the device to the host",
                                       "within the device"};
    Excerpt direction = excerpt_argument(subject, call, ARGUMENT_DIRECTION);
    Finding *finding =
        add_error(subject, FINDING_COPY_DIRECTION, direction, "this copy says %s, but its pointers go %s",
                  say_quoted(subject, direction, "one direction"), ways[evidence->amount % 4]);
    add_label(finding, direction, "this does not match the pointers");
    bool to_device = evidence->amount & 1, from_device = evidence->amount & 2;
    finding_note(finding, "the destination, %s, is %s memory, and the source, %s, is %s memory",
                 say_quoted(subject, excerpt_argument(subject, call, ARGUMENT_DESTINATION), "the first argument"),
                 to_device ? "device" : "host",
                 say_quoted(subject, excerpt_argument(subject, call, ARGUMENT_SOURCE), "the second"),
                 from_device ? "device" : "host");
    finding_help(finding, "decide which way the data should go: the destination comes first, as in an assignment, and "
                          "the direction must agree");
}

// In a lab, a copy of exactly one whole array or one row of it has the right size.
static bool moves_lab_array(const Subject *subject, const RuntimeCall *call)
{
    int parameter = MAX(call->to.argument, call->from.argument);
    if (!subject->tried || parameter < 0) return false;
    uint64_t size = subject->tried->data->arguments[parameter].size, moved = call->size * MAX(call->rows, 1);
    return moved == size || moved * subject->tried->lab_case->shapes[parameter].rows == size;
}

static void explain_device_overrun(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    const AllocationRecord *allocation = run_allocation(subject->run, evidence->object.id);
    const RuntimeCall *maker = allocation ? subject_call(subject, allocation->allocated_by) : NULL;
    bool blames_allocation = maker && evidence->offset == 0 && moves_lab_array(subject, call);
    Excerpt size = excerpt_argument(subject, call, ARGUMENT_SIZE);
    Excerpt where = blames_allocation ? excerpt_blamed_size(subject, maker) : size;
    Finding *finding =
        add_error(subject, FINDING_COPY_SIZE, where, "%s has %s, too few for the %s that `%s` %s it%s",
                  say_host_object(subject, evidence->object.id), say_count(subject, evidence->object.size, "byte"),
                  say_number(subject, evidence->size), call->name,
                  evidence->site.access == ACCESS_READ ? "takes from" : "puts into",
                  evidence->offset ? say(subject, " from byte %s on", say_number(subject, evidence->offset)) : "");
    add_label(finding, size, "%s; the call fails", say_count(subject, evidence->size, "byte"));
    if (maker)
        add_label(finding, excerpt_blamed_size(subject, maker), "%s allocated",
                  say_count(subject, evidence->object.size, "byte"));
    finding_help(finding, "work out both sizes in bytes, from this array's own rows, columns and element size");
}

static void explain_host_overrun(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    Excerpt pointer = excerpt_faulty_end(subject, evidence, call), size = excerpt_blamed_size(subject, call);
    bool is_address = token_is(pointer.code, pointer.span.first, "&") && pointer.span.end == pointer.span.first + 2;
    Finding *finding =
        add_error(subject, FINDING_COPY_SIZE, is_address ? pointer : size,
                  "`%s` %s %s %s %s, which has room for only %s", call->name,
                  evidence->site.access == ACCESS_READ ? "reads" : "writes", say_count(subject, evidence->size, "byte"),
                  evidence->site.access == ACCESS_READ ? "from" : "to", say_quoted(subject, pointer, "a host array"),
                  say_number(subject, MAX((int64_t)evidence->limit - evidence->offset, 0)));
    add_label(finding, size, "%s", say_count(subject, evidence->size, "byte"));
    add_label(finding, pointer, "the copy runs past the end of this");
    if (evidence->other.at.line)
        add_label(finding, excerpt_statement(subject, evidence->other.at), "%s allocated",
                  say_count(subject, evidence->limit, "byte"));
    finding_help(
        finding,
        is_address
            ? "pass the pointer itself, or a vector's `.data()`: with `&`, the copy uses the variable's own bytes"
            : "work out the size in bytes, from this array's own rows, columns and element size");
}

static void explain_pitch(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    Excerpt where = excerpt_call(subject, call, 0);
    Finding *finding =
        add_error(subject, FINDING_COPY_SIZE, where, "`%s` fails, because rows of %s do not fit in a pitch of %s",
                  call->name, say_count(subject, evidence->amount, "byte"), say_number(subject, evidence->limit));
    add_label(finding, where, "the width is more than the pitch");
    finding_help(finding,
                 "give each pointer its own pitch, the distance between its rows; pitches and the width are in bytes");
}

static void explain_freed_use(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    const AllocationRecord *allocation = run_allocation(subject->run, evidence->object.id);
    const RuntimeCall *release = allocation ? subject_call(subject, allocation->freed_by) : NULL;
    bool in_kernel = evidence->kind == EVIDENCE_FREED_ACCESS;
    Excerpt use = call && !in_kernel ? excerpt_call(subject, call, 0) : excerpt_statement(subject, evidence->site.at);
    Excerpt freeing = release ? excerpt_call(subject, release, 0) : use;
    Finding *finding =
        add_error(subject, FINDING_USE_AFTER_FREE, freeing, "%s is freed here, but %s still uses it afterwards",
                  say_host_object(subject, evidence->object.id), in_kernel ? "a kernel" : say_call(subject, call));
    add_label(finding, use, "used after it was freed");
    add_label(finding, freeing, "freed here");
    finding_help(finding, "free a buffer once, after the last kernel and the last copy that use it");
}

static bool was_used_after_free(const Run *run, int object)
{
    FOR_EACH_EVIDENCE (evidence, run)
        if ((evidence->kind == EVIDENCE_FREED_USE || evidence->kind == EVIDENCE_FREED_ACCESS) &&
            evidence->object.id == object)
            return true;
    return false;
}

static void explain_double_free(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    if (was_used_after_free(subject->run, evidence->object.id)) return;
    Excerpt second = call ? excerpt_call(subject, call, 0) : excerpt_statement(subject, evidence->site.at);
    Finding *finding = add_error(subject, FINDING_INVALID_FREE, second, "%s is freed twice",
                                 say_host_object(subject, evidence->object.id));
    add_label(finding, second, "freed again here, which fails");
    add_label(finding, excerpt_statement(subject, evidence->other.at), "first freed here");
    finding_help(finding, "give each buffer one owner, which frees it exactly once");
}

static void explain_invalid_free(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    Excerpt pointer = excerpt_faulty_end(subject, evidence, call);
    const char *name = say_host_object(subject, evidence->object.id), *problem;
    if (!evidence->object.id)
        problem = say(subject, "%s, which no CUDA allocation returned", say_quoted(subject, pointer, "a pointer"));
    else if (evidence->text && evidence->kind == EVIDENCE_INVALID_FREE)
        problem = say(subject, "%s, which only `%s` can release", name, evidence->text);
    else
        problem = say(subject, "a pointer %s into %s, not its start",
                      say_count(subject, call ? call->to.offset : evidence->offset, "byte"), name);
    Finding *finding = add_error(subject, FINDING_INVALID_FREE, pointer, "%s is given %s",
                                 call ? say_call(subject, call) : "`free` or `delete`", problem);
    add_label(finding, pointer, "this cannot be freed here");
    if (evidence->object.id) label_origin(subject, finding, &evidence->object, "allocated here");
    finding_help(finding, "give back exactly the pointer that you were given, to its own partner: `cudaFree` for "
                          "`cudaMalloc`, `cudaFreeHost` for `cudaMallocHost`, `free` for `malloc`");
}

static void explain_impatience(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    const RuntimeCall *pending = subject_call(subject, (int)evidence->amount);
    Excerpt use = call ? excerpt_call(subject, call, 0) : excerpt_statement(subject, evidence->site.at);
    Finding *earlier = FIND_ERROR(subject, FINDING_MISSING_HOST_SYNC);
    if (earlier) {
        add_label(earlier, use, "this does not wait either");
        return;
    }
    Finding *finding =
        add_error(subject, FINDING_MISSING_HOST_SYNC, use, "%s %s %s while %s may still be %s it",
                  say_call(subject, call), evidence->site.access == ACCESS_READ ? "reads" : "writes",
                  say_host_object(subject, evidence->object.id), pending ? say_call(subject, pending) : "the GPU",
                  evidence->other.access == ACCESS_READ ? "reading" : "writing");
    add_label(finding, use, "nothing makes this wait");
    add_label(finding, pending ? excerpt_call(subject, pending, 0) : excerpt_statement(subject, evidence->other.at),
              "this only starts the work");
    if (evidence->kind == EVIDENCE_STREAM_CONFLICT)
        finding_help(
            finding,
            "work in different streams runs in any order: use one stream for both, or order them with an event");
    else
        finding_help(finding,
                     "a launch or an asynchronous copy returns at once: synchronize before the host uses the memory");
}

static void explain_lost_print(const Subject *subject, const RuntimeCall *call)
{
    Excerpt launch = excerpt_call(subject, call, 0);
    Finding *finding =
        add_error(subject, FINDING_MISSING_HOST_SYNC, launch,
                  "the program ends without waiting for this kernel, so a GPU may never show what it prints");
    add_label(finding, launch, "this only starts the kernel");
    finding_help(finding, "wait with `cudaDeviceSynchronize()` before the program ends");
}

static void explain_invalid_call(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    bool allocates = g_str_has_prefix(call->name, "cudaMalloc"), launches = call->kind == CALL_LAUNCH;
    Excerpt where = excerpt_call(subject, call, 0);
    Finding *finding =
        add_error(subject,
                  allocates  ? FINDING_HOST_POINTER
                  : launches ? FINDING_LAUNCH_INVALID
                             : FINDING_CRASH,
                  where, "%s is refused with `%s`", launches ? "this launch" : say_call(subject, call), evidence->text);
    add_label(finding, where, "this fails");
    finding_help(finding,
                 allocates
                     ? "an allocation needs the address of your pointer, as in `&d_a`, so that it can fill it in"
                     : "check each argument, and that any stream or event has been created and not yet destroyed");
}

// A 2D copy that takes the rows of a pitched buffer, or of a lab's array, to be another distance apart than they are.
static void explain_wrong_pitches(const Subject *subject)
{
    FOR_EACH_CALL (call, subject->run) {
        for (ArgumentRole end = ARGUMENT_DESTINATION;
             end <= ARGUMENT_SOURCE && call->kind == CALL_COPY && call->rows > 1; end++) {
            const Pointer *pointer = end == ARGUMENT_SOURCE ? &call->from : &call->to;
            const AllocationRecord *buffer = run_allocation(subject->run, pointer->object);
            uint64_t given = end == ARGUMENT_SOURCE ? call->from_pitch : call->to_pitch,
                     real = buffer ? buffer->pitch : 0;
            if (subject->tried && pointer->argument >= 0)
                real = subject->tried->data->arguments[pointer->argument].size /
                       subject->tried->lab_case->shapes[pointer->argument].rows;
            if (!real || given == real || !subject_failed(subject) || FIND_ERROR(subject, FINDING_COPY_SIZE)) continue;
            Excerpt where = excerpt_argument(subject, call, end);
            Finding *finding = add_error(subject, FINDING_COPY_SIZE, where,
                                         "this copy takes the rows of %s to be %s apart, but they are %s apart",
                                         say_quoted(subject, where, "an array"), say_count(subject, given, "byte"),
                                         say_number(subject, real));
            add_label(finding, where, "the pitch after this is not its own");
            finding_help(
                finding,
                "give each pointer its own pitch, the distance between its rows; pitches and the width are in bytes");
        }
    }
}

static void explain_failed_call(const Subject *subject, const Evidence *evidence, const RuntimeCall *call)
{
    // Wrong sizes fail in different ways at different sizes, and a wrong offset also overruns.
    bool size_is_known = subject->tried && FIND_ERROR(subject, FINDING_COPY_SIZE, FINDING_MISSING_COPY,
                                                      FINDING_INDEX_FORMULA, FINDING_OUT_OF_BOUNDS);
    switch (evidence->kind) {
    case EVIDENCE_HOST_POINTER_CALL:
    case EVIDENCE_BAD_POINTER_CALL: explain_bad_pointer(subject, evidence, call); break;
    case EVIDENCE_COPY_DIRECTION: explain_direction(subject, evidence, call); break;
    case EVIDENCE_DEVICE_OVERRUN:
        if (!size_is_known) explain_device_overrun(subject, evidence, call);
        break;
    case EVIDENCE_HOST_OVERRUN:
        if (!size_is_known) explain_host_overrun(subject, evidence, call);
        break;
    case EVIDENCE_BAD_PITCH:
        if (!size_is_known) explain_pitch(subject, evidence, call);
        break;
    case EVIDENCE_LOST_PRINT:
        if (evidence_is_fault(evidence)) explain_lost_print(subject, call);
        break;
    case EVIDENCE_INVALID_CALL:
        if (evidence_is_fault(evidence)) explain_invalid_call(subject, evidence, call);
        break;
    default: break;
    }
}

void explain_memory_calls(const Subject *subject)
{
    explain_wrong_pitches(subject);
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        const RuntimeCall *call = subject_call(subject, evidence->call);
        switch (evidence->kind) {
        case EVIDENCE_DEVICE_DEREFERENCE: explain_dereference(subject, evidence); break;
        case EVIDENCE_FREED_ACCESS:
        case EVIDENCE_FREED_USE: explain_freed_use(subject, evidence, call); break;
        case EVIDENCE_DOUBLE_FREE:
            if (call && call->to.offset)
                explain_invalid_free(subject, evidence, call);
            else
                explain_double_free(subject, evidence, call);
            break;
        case EVIDENCE_INVALID_FREE: explain_invalid_free(subject, evidence, call); break;
        case EVIDENCE_EARLY_HOST_ACCESS:
        case EVIDENCE_STREAM_CONFLICT: explain_impatience(subject, evidence, call); break;
        default:
            if (call) explain_failed_call(subject, evidence, call);
        }
    }
}

// Whether the line that made a leaked buffer, perhaps in a helper, also made one that was freed.
static bool has_freed_sibling(const Subject *subject, const RuntimeCall *call)
{
    for (guint i = 0; call && i < subject->run->allocations->len; i++) {
        const AllocationRecord *allocation = &g_array_index(subject->run->allocations, AllocationRecord, i);
        const RuntimeCall *maker = subject_call(subject, allocation->allocated_by);
        if (maker && allocation->freed_by >= 0 && location_same_line(maker->stack[0], call->stack[0])) return true;
    }
    return false;
}

void explain_leaks(const Subject *subject, Severity severity)
{
    Finding *finding = NULL;
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        if (evidence->kind != EVIDENCE_LEAK) continue;
        const RuntimeCall *call = subject_call(subject, evidence->call);
        Excerpt where =
            has_freed_sibling(subject, call) ? excerpt_outermost(subject, call) : excerpt_call(subject, call, 0);
        if (!finding) {
            finding = add_finding(subject, finding_new(FINDING_LEAK, severity, where.at, "%s is never freed",
                                                       say_host_object(subject, evidence->object.id)));
            finding_note(finding,
                         "its memory stays taken until the program ends, and every call of this code takes more");
            finding_help(finding, "free each buffer after its last use");
        }
        add_label(finding, where, "%s allocated here and not freed", say_count(subject, evidence->object.size, "byte"));
    }
}

void note_freed_by_reset(const Subject *subject)
{
    Finding *finding = NULL;
    for (guint i = 0; i < subject->run->allocations->len; i++) {
        const AllocationRecord *allocation = &g_array_index(subject->run->allocations, AllocationRecord, i);
        const RuntimeCall *release = subject_call(subject, allocation->freed_by);
        if (!release || g_strcmp0(release->name, "cudaDeviceReset") != 0) continue;
        Excerpt where = excerpt_call(subject, subject_call(subject, allocation->allocated_by), 0);
        if (!finding) {
            finding = add_finding(subject, finding_new(FINDING_LEAK, SEVERITY_NOTE, where.at,
                                                       "only `cudaDeviceReset()` releases %s",
                                                       say_host_object(subject, allocation->info.id)));
            finding_help(finding, "free each buffer after its last use");
        }
        add_label(finding, where, "%s allocated here", say_count(subject, allocation->info.size, "byte"));
    }
}
