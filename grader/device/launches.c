// Launches: the limits on their shape, their arguments, the run itself, and what it touched.
#include "device/device.h"

enum {
    THREAD_LIMIT = 1024,
    SHARED_LIMIT = 48 << 10,
    SHARED_OPT_IN_LIMIT = 64 << 10,
    UNPRINTED_LIMIT = 1 << 20,
    LAUNCH_NANOSECONDS = 3000,
    STEPS_PER_NANOSECOND = 8,
    KERNEL_LIMIT = 10000,
    NOTED_RANGE_LIMIT = 64,
};

typedef struct {
    const PtxModule *module;
    const PtxFunction *function;
    uint64_t static_shared, dynamic_shared_limit;
    uint64_t argument_bytes;
    bool talks_to_host; // so the host may use its memory while it runs
} Kernel;

GArray *kernels_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Kernel));
}

const PtxModule *find_named(const Device *device, int (*find)(const PtxModule *, const char *), int *index)
{
    const GPtrArray *modules = device->program->modules;
    const PtxModule *found = NULL;
    uint64_t seen = 0;
    for (guint i = 0; i < modules->len && seen <= device->request.as.symbol.occurrence; i++) {
        int here = modules->pdata[i] ? find(modules->pdata[i], (const char *)device->payload) : -1;
        if (here < 0) continue;
        found = modules->pdata[i];
        *index = here;
        seen++;
    }
    return found;
}

static int find_kernel(const PtxModule *module, const char *name)
{
    int index = ptx_find_function(module, name);
    return index >= 0 && module->functions[index].is_kernel && module->functions[index].is_defined ? index : -1;
}

static const PtxSymbol *parameter(const Kernel *kernel, int index)
{
    return &kernel->module->symbols[kernel->function->parameters[index]];
}

// Such an atomic is often in a function that the kernel calls, so the whole module is searched.
static bool has_system_atomics(const PtxModule *module)
{
    for (int i = 0; i < module->function_count; i++) {
        const PtxFunction *function = &module->functions[i];
        for (int j = 0; j < function->instruction_count; j++) {
            const char *spelling = function->instructions[j].spelling;
            if (spelling && strstr(spelling, ".sys")) return true;
        }
    }
    return false;
}

cudaError_t serve_find_kernel(Device *device)
{
    int index;
    Kernel kernel = {.module = find_named(device, find_kernel, &index)};
    if (device->kernels->len == KERNEL_LIMIT) return device_refuse(device);
    if (!kernel.module) return device_invalid(device, cudaErrorInvalidDeviceFunction);
    kernel.function = &kernel.module->functions[index];
    for (int i = 0; i < kernel.function->parameter_count; i++)
        kernel.argument_bytes += padded_argument_size(MIN(parameter(&kernel, i)->size, PAYLOAD_LIMIT + 1));
    if (kernel.argument_bytes > PAYLOAD_LIMIT) return device_invalid(device, cudaErrorInvalidValue);
    kernel.static_shared = engine_static_shared(device->engine, kernel.module, kernel.function);
    kernel.dynamic_shared_limit = SHARED_LIMIT - MIN(kernel.static_shared, SHARED_LIMIT);
    kernel.talks_to_host = has_system_atomics(kernel.module);
    device->answer[0] = device->kernels->len;
    device->answer[1] = kernel.function->parameter_count;
    g_array_append_val(device->kernels, kernel);
    return cudaSuccess;
}

static Kernel *numbered_kernel(const Device *device, uint64_t number)
{
    return number < device->kernels->len ? &g_array_index(device->kernels, Kernel, number) : NULL;
}

cudaError_t serve_describe_kernel(Device *device)
{
    const Kernel *kernel = numbered_kernel(device, device->request.as.values[0]);
    if (!kernel) return device_refuse(device);
    int count = kernel->function->parameter_count;
    link_command(&device->link, COMMAND_WRITE, device->request.as.values[1], count * sizeof(uint64_t), 0);
    for (int i = 0; i < count; i++) link_send(&device->link, &parameter(kernel, i)->size, sizeof(uint64_t));
    return cudaSuccess;
}

static uint32_t thread_limit(const Kernel *kernel)
{
    return kernel->function->max_threads ? MIN(kernel->function->max_threads, THREAD_LIMIT) : THREAD_LIMIT;
}

cudaError_t serve_kernel_limits(Device *device)
{
    const Kernel *kernel = numbered_kernel(device, device->request.as.values[0]);
    if (!kernel) return device_refuse(device);
    device->answer[0] = kernel->static_shared;
    device->answer[1] = thread_limit(kernel);
    device->answer[2] = kernel->dynamic_shared_limit;
    return cudaSuccess;
}

cudaError_t serve_allow_shared(Device *device)
{
    Kernel *kernel = numbered_kernel(device, device->request.as.values[0]);
    if (!kernel) return device_refuse(device);
    uint64_t bytes = device->request.as.values[1];
    if (bytes > SHARED_OPT_IN_LIMIT - MIN(kernel->static_shared, SHARED_OPT_IN_LIMIT))
        return device_invalid(device, cudaErrorInvalidValue);
    kernel->dynamic_shared_limit = bytes;
    return cudaSuccess;
}

// Reports the first dimension that is 0 and the first that is too large. A block with too many threads is just that.
static bool check_shape(Device *device, const Kernel *kernel, Dim3 grid, Dim3 block)
{
    const struct {
        const char *name;
        uint32_t size, limit;
    } dimensions[] = {
        {"block.x", block.x, THREAD_LIMIT}, {"block.y", block.y, THREAD_LIMIT}, {"block.z", block.z, 64},
        {"grid.x", grid.x, INT32_MAX},      {"grid.y", grid.y, UINT16_MAX},     {"grid.z", grid.z, UINT16_MAX},
    };
    enum { FIRST_OF_GRID = 3 };
    uint64_t threads;
    if (__builtin_mul_overflow((uint64_t)MAX(block.x, 1) * MAX(block.y, 1), MAX(block.z, 1), &threads))
        threads = UINT64_MAX;
    bool is_crowded = threads > thread_limit(kernel), is_empty = false, is_large = false;
    if (is_crowded)
        device_report(device, (Evidence){.kind = EVIDENCE_LAUNCH_THREADS,
                                         .amount = threads,
                                         .limit = thread_limit(kernel),
                                         .text = thread_limit(kernel) < THREAD_LIMIT ? "__launch_bounds__" : NULL});
    for (size_t i = 0; i < G_N_ELEMENTS(dimensions); i++) {
        Evidence evidence = {.amount = dimensions[i].size, .limit = dimensions[i].limit, .text = dimensions[i].name};
        if (evidence.amount == 0 && !is_empty) {
            evidence.kind = EVIDENCE_EMPTY_LAUNCH;
            is_empty = true;
            device_report(device, evidence);
        } else if (evidence.amount > evidence.limit && !is_large && (i >= FIRST_OF_GRID || !is_crowded)) {
            evidence.kind = EVIDENCE_LAUNCH_EXTENT;
            is_large = true;
            device_report(device, evidence);
        }
    }
    return !is_crowded && !is_empty && !is_large;
}

static bool check_shared(Device *device, const Kernel *kernel, uint64_t dynamic)
{
    if (kernel->static_shared <= SHARED_LIMIT && dynamic <= kernel->dynamic_shared_limit) return true;
    device_report(device, (Evidence){.kind = EVIDENCE_LAUNCH_SHARED,
                                     .amount = MAX(kernel->static_shared + dynamic, dynamic),
                                     .size = kernel->static_shared,
                                     .limit = MIN(kernel->static_shared, SHARED_LIMIT) + kernel->dynamic_shared_limit});
    return false;
}

static bool check_residence(Device *device, const LaunchRecord *record)
{
    if (!record->is_cooperative) return true;
    uint64_t blocks = dim3_volume(record->grid), limit = engine_resident_blocks(record->block);
    if (blocks <= limit) return true;
    device_report(device, (Evidence){.kind = EVIDENCE_LAUNCH_RESIDENCE, .amount = blocks, .limit = limit});
    return false;
}

// An allocation takes the name of the first parameter that points into it. A kernel may be given the host's address of
// registered memory, which becomes the device's.
static KernelArgument take_argument(Device *device, const PtxSymbol *symbol, uint8_t *bytes)
{
    KernelArgument argument = {.pointer.argument = -1};
    memcpy(&argument.value, bytes, MIN(symbol->size, sizeof argument.value));
    if (symbol->size != sizeof argument.value) return argument;
    Allocation *allocation = allocation_at(device, argument.value);
    if (allocation) {
        ObjectInfo *info = &allocation->object->info;
        argument.value = info->address + allocation_offset(allocation, argument.value);
        memcpy(bytes, &argument.value, sizeof argument.value);
        allocation->is_exposed = true;
        if (info->is_allocation && !info->variable.name && symbol->variable.is_pointer)
            info->variable = symbol->variable;
    }
    argument.pointer = pointer_to(device, argument.value);
    return argument;
}

// Fills `arguments` with a pointer into the payload for each parameter.
static LaunchRecord *record_launch(Device *device, const Kernel *kernel, const void **arguments)
{
    const uint32_t *grid = device->request.as.launch.grid, *block = device->request.as.launch.block;
    int slot = call_launch_slot(device);
    LaunchRecord *record = &g_array_index(device->run->launches, LaunchRecord, slot);
    if (record->arguments) g_array_unref(record->arguments);
    *record = (LaunchRecord){
        .call = device->call,
        .module = kernel->module,
        .kernel = kernel->function,
        .grid = {grid[0], grid[1], grid[2]},
        .block = {block[0], block[1], block[2]},
        .dynamic_shared = MIN(device->request.as.launch.shared, UINT32_MAX),
        .is_cooperative = device->request.as.launch.is_cooperative,
        .arguments = g_array_sized_new(FALSE, FALSE, sizeof(KernelArgument), kernel->function->parameter_count),
    };
    uint8_t *next = device->payload;
    for (int i = 0; i < kernel->function->parameter_count; i++) {
        KernelArgument argument = take_argument(device, parameter(kernel, i), next);
        g_array_append_val(record->arguments, argument);
        arguments[i] = next;
        next += padded_argument_size(parameter(kernel, i)->size);
    }
    return record;
}

static bool needs_marks(const Device *device, const Allocation *allocation)
{
    if (allocation->host_address) return allocation->is_exposed;
    return device->options->account_bytes || streams_are_in_use(device);
}

// Looking through the marks afterwards takes time, which counts as a little copying. Returns false past that limit.
static bool prepare_marks(Device *device)
{
    uint64_t cost = device->live->len;
    for (guint i = 0; i < device->live->len; i++) {
        const Allocation *allocation = device->live->pdata[i];
        if (allocation->object->freed || !needs_marks(device, allocation)) continue;
        memory_keep_marks(allocation->object);
        cost += 1 + allocation->object->info.size / 64;
    }
    return device_spend(device, cost);
}

// Marks are by the word, so where elements are smaller, a range's first and last words may be partly another's.
static Range certain_part(const ObjectInfo *info, Range range)
{
    if (info->variable.element_size >= 4) return range;
    uint64_t start = range.start ? range.start + 3 : 0, end = range.end < info->size ? range.end - 3 : range.end;
    return (Range){start, end};
}

// Reads and clears the marks that the launch left on an allocation.
static void collect_marks(Device *device, const Kernel *kernel, Allocation *allocation, Work work, AccessKind writing)
{
    MemoryObject *object = allocation->object;
    uint64_t words = (object->info.size + 3) / 4;
    Range written = {0};
    int noted[2] = {0};
    bool is_shared = kernel->talks_to_host && allocation->host_address;
    for (uint64_t start = 0, end; start < words; start = end) {
        end = run_end(object->marks, (Range){start, words});
        uint8_t marks = object->marks[start];
        if (!marks) continue;
        memset(object->marks + start, 0, end - start);
        Range range = {start * 4, MIN(end * 4, object->info.size)};
        bool is_written = marks & MARK_WRITTEN;
        if (is_written) written = range_join(written, range);
        accounting_mark(device, allocation, range, marks);
        if (!is_shared && noted[is_written]++ < NOTED_RANGE_LIMIT)
            pending_add(device, allocation, work, certain_part(&object->info, range),
                        is_written ? writing : ACCESS_READ);
    }
    if (!allocation->host_address || written.start == written.end) return;
    mirror_update(device, allocation, written);
    values_count_download(device, allocation, written.end - written.start);
    Tally unwritten = {0}, undefined = {0};
    values_inspect(device, allocation, range_join(written, allocation->undefined), &unwritten, &undefined);
    allocation->undefined = undefined.hull;
}

static void add_counts(LaunchCounts *sum, const LaunchCounts *counts)
{
    uint64_t total[sizeof *sum / sizeof(uint64_t)], added[G_N_ELEMENTS(total)];
    memcpy(total, sum, sizeof total);
    memcpy(added, counts, sizeof added);
    for (size_t i = 0; i < G_N_ELEMENTS(total); i++) total[i] += added[i];
    memcpy(sum, total, sizeof total);
}

typedef struct {
    const RunOptions *options;
    const char *kernel;
} Progress;

static void show_progress(uint64_t blocks_done, uint64_t blocks, void *data)
{
    const Progress *progress = data;
    progress->options->progress(progress->kernel, blocks_done, blocks, progress->options->progress_data);
}

static LaunchOutcome execute(Device *device, const LaunchRecord *record, const void *const *arguments,
                             EvidenceLog *evidence)
{
    const RunOptions *options = device->options;
    Progress progress = {options, record->kernel->source_name};
    Launch launch = {
        .index = call_at(device, device->call)->launch,
        .module = record->module,
        .kernel = record->kernel,
        .grid = record->grid,
        .block = record->block,
        .dynamic_shared = record->dynamic_shared,
        .is_cooperative = record->is_cooperative,
        .arguments = arguments,
        .budget = device->limits.launch,
        .output = device->unprinted,
        .output_limit = UNPRINTED_LIMIT,
        .trace = options->trace,
        .progress = options->progress ? show_progress : NULL,
        .progress_data = &progress,
    };
    uint64_t steps_left = device->limits.steps - device->run->counts.steps;
    launch.budget.launch_steps = MAX(MIN(launch.budget.launch_steps, steps_left), 1);
    bool wants_costs = options->measure_costs || options->exact_costs;
    CheckOutput output = {evidence, wants_costs ? device->run->line_costs : NULL, options->exact_costs};
    if (options->before_launch) options->before_launch(&launch, device->memory, options->before_launch_data);
    size_t printed = device->unprinted->len;
    LaunchOutcome outcome = checks_launch(device->engine, device->memory, &launch, &output);
    if (device->unprinted->len > printed) device->printing_launch = launch.index;
    return outcome;
}

// Passing a host pointer is legal, so it is reported only when the kernel then goes astray.
static void report_host_pointers(Device *device, const Kernel *kernel, const LaunchRecord *record, uint64_t wild)
{
    enum { NULL_REACH = 1 << 28 };
    for (guint i = 0; i < record->arguments->len; i++) {
        const KernelArgument *argument = &g_array_index(record->arguments, KernelArgument, i);
        const PtxVariable *variable = &parameter(kernel, (int)i)->variable;
        if (!variable->is_pointer || argument->pointer.object || (!argument->value && wild >= NULL_REACH)) continue;
        device_report(device, (Evidence){.kind = EVIDENCE_HOST_POINTER_ARGUMENT,
                                         .offset = i,
                                         .lowest = i,
                                         .highest = i,
                                         .address = argument->value,
                                         .text = variable->name});
    }
}

// The number, from 1, of the struct argument that holds the pointer nearest to a wild address; 0 if none is near.
static int find_carrier(const Kernel *kernel, const void *const *arguments, uint64_t wild)
{
    enum { LOWEST_POINTER = 1 << 20 };
    uint64_t nearest = MEMORY_OBJECT_LIMIT;
    int carrier = 0;
    for (int i = 0; i < kernel->function->parameter_count; i++) {
        for (uint64_t offset = 0, word;
             !parameter(kernel, i)->variable.is_pointer && offset + sizeof word <= parameter(kernel, i)->size;
             offset += sizeof word) {
            memcpy(&word, (const char *)arguments[i] + offset, sizeof word);
            if (word < LOWEST_POINTER || wild - word >= nearest) continue;
            nearest = wild - word;
            carrier = i + 1;
        }
    }
    return carrier;
}

// Looks at the evidence that the launch added, which begins at `first`.
static void review_evidence(Device *device, const Kernel *kernel, const LaunchRecord *record,
                            const void *const *arguments, guint first)
{
    const GArray *items = device->run->evidence->items;
    if (items->len > first) call_keep(device);
    for (guint i = first; i < items->len; i++) {
        Evidence *evidence = &g_array_index(items, Evidence, i);
        if (evidence->kind != EVIDENCE_WILD_ADDRESS) continue;
        evidence->amount = find_carrier(kernel, arguments, evidence->address);
        report_host_pointers(device, kernel, record, evidence->address);
        return;
    }
}

static void apply_end(Device *device, LaunchEnd end)
{
    switch (end) {
    case LAUNCH_FINISHED: break;
    case LAUNCH_ILLEGAL_ADDRESS:
    case LAUNCH_STACK_OVERFLOW: device->kernel_error = cudaErrorIllegalAddress; break;
    case LAUNCH_MISALIGNED: device->kernel_error = cudaErrorMisalignedAddress; break;
    case LAUNCH_UNCOOPERATIVE:
    case LAUNCH_TRAPPED: device->kernel_error = cudaErrorLaunchFailure; break;
    case LAUNCH_ASSERTED: device->kernel_error = cudaErrorAssert; break;
    case LAUNCH_PARTIAL:
    case LAUNCH_ENDLESS:
    case LAUNCH_UNSUPPORTED: device_stop(device); break;
    }
}

static void run_kernel(Device *device, const Kernel *kernel, LaunchRecord *record, const void *const *arguments,
                       Work work)
{
    mirror_expose(device, device->payload, kernel->argument_bytes);
    mirror_fetch_exposed(device);
    if (device->has_ended || !device_within(device, device->run->counts.steps, device->limits.steps, "kernel steps"))
        return;
    if (!prepare_marks(device)) return;

    guint first_evidence = device->run->evidence->items->len;
    record->outcome = execute(device, record, arguments, device->run->evidence);
    const LaunchCounts *counts = &record->outcome.counts;
    add_counts(&device->run->counts, counts);
    device->nanoseconds += LAUNCH_NANOSECONDS + counts->steps / STEPS_PER_NANOSECOND;
    review_evidence(device, kernel, record, arguments, first_evidence);
    apply_end(device, record->outcome.end);

    for (guint i = 0; i < device->live->len && !device->has_ended; i++) {
        Allocation *allocation = device->live->pdata[i];
        if (allocation->object->marks && !allocation->object->freed)
            collect_marks(device, kernel, allocation, work, counts->atomics ? ACCESS_ATOMIC : ACCESS_WRITE);
    }
}

// After one kernel's fault a GPU runs no other. A later kernel's faults are still its own, as long as it depends on
// nothing that the first fault has spoiled, so it runs for their sake, unseen by the program.
static void look_past_fault(Device *device, const LaunchRecord *record, const void *const *arguments)
{
    if (device->options->arguments || device->options->trace || device->has_lost_work || device->mirrored->len) return;
    g_autoptr(EvidenceLog) found = evidence_log_new();
    size_t printed = device->unprinted->len;
    LaunchOutcome outcome = execute(device, record, arguments, found);
    g_string_truncate(device->unprinted, printed);
    device->run->counts.steps += outcome.counts.steps;
    device->has_lost_work = outcome.read_unfinished || device->run->counts.steps > device->limits.launch.launch_steps ||
                            outcome.end == LAUNCH_PARTIAL || outcome.end == LAUNCH_UNSUPPORTED ||
                            outcome.end == LAUNCH_ENDLESS;
    if (device->has_lost_work || !found->items->len) return;
    call_keep(device);
    for (guint i = 0; i < found->items->len; i++)
        evidence_add(device->run->later_evidence, &g_array_index(found->items, Evidence, i));
}

cudaError_t serve_launch(Device *device)
{
    const Kernel *kernel = numbered_kernel(device, device->request.as.launch.kernel);
    if (!kernel || kernel->argument_bytes != device->request.payload_size) return device_refuse(device);
    g_autofree const void **arguments = g_new(const void *, kernel->function->parameter_count + 1);
    LaunchRecord *record = record_launch(device, kernel, arguments);
    bool is_valid = check_shape(device, kernel, record->grid, record->block);
    is_valid &= check_shared(device, kernel, device->request.as.launch.shared);
    if (is_valid && (device->sticky_error || device->kernel_error)) look_past_fault(device, record, arguments);
    if (device->sticky_error) return device->sticky_error;
    if (!is_valid) return cudaErrorInvalidValue;
    if (!check_residence(device, record)) return cudaErrorCooperativeLaunchTooLarge;
    Work work;
    if (!stream_enqueue(device, device->request.as.launch.stream, &work))
        return device_invalid(device, cudaErrorInvalidResourceHandle);
    // A GPU accepts a launch behind a kernel that will fault, and never runs it.
    if (device->kernel_error) return cudaSuccess;

    record->ran = true;
    device->run->launch_count++;
    if (!device->options->mute_kernels) run_kernel(device, kernel, record, arguments, work);
    if (device->run->launch_count == (uint64_t)device->options->launch_limit) device_stop(device);
    return cudaSuccess;
}
