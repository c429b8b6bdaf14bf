// One run from start to end: its limits, its folder, its process and its device.
#include "device/device.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/temporary.h"

#define MEGABYTE (UINT64_C(1) << 20)

enum { STATUS_CANNOT_LOAD = 127 };

struct Runner {
    const Program *program;
    Engine *engine;
    HostDebug *debug;
};

Runner *runner_new(const Program *program)
{
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){program, engine_new(), host_debug_new(program)};
    return runner;
}

void runner_free(Runner *runner)
{
    if (!runner) return;
    engine_free(runner->engine);
    host_debug_free(runner->debug);
    g_free(runner);
}

static uint64_t given_or(uint64_t given, uint64_t usual)
{
    return given ? given : usual;
}

// A lab's function needs little beyond its arrays, and a whole class may be graded at once.
static Limits choose_limits(const RunOptions *options)
{
    bool is_lab = options->arguments != NULL;
    uint64_t memory = is_lab ? 128 * MEGABYTE : 2048 * MEGABYTE;
    for (int i = 0; is_lab && i < options->argument_count; i++) memory += 8 * options->arguments[i].size;
    Limits limits = {
        .device_bytes = memory,
        .host_bytes = memory,
        .copied_bytes = 8 * memory,
        .calls = given_or(options->call_limit, is_lab ? 200000 : 500000),
        .allocations = 50000,
        .launch.block_steps = given_or(options->budget.block_steps, 24000000),
        .launch.launch_steps = given_or(options->budget.launch_steps, 100000000),
        .cpu_seconds = (int)given_or(options->cpu_seconds, is_lab ? 2 : 20),
    };
    limits.steps = MAX(limits.launch.launch_steps, 3 * limits.launch.launch_steps);
    return limits;
}

static void clear_launch(void *record)
{
    g_clear_pointer(&((LaunchRecord *)record)->arguments, g_array_unref);
}

static Run *run_new(void)
{
    Run *run = g_new0(Run, 1);
    run->outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    run->output = g_string_new(NULL);
    run->evidence = evidence_log_new();
    run->later_evidence = evidence_log_new();
    run->calls = g_array_new(FALSE, FALSE, sizeof(RuntimeCall));
    run->launches = g_array_new(FALSE, TRUE, sizeof(LaunchRecord));
    g_array_set_clear_func(run->launches, clear_launch);
    run->allocations = g_array_new(FALSE, FALSE, sizeof(AllocationRecord));
    run->line_costs = g_array_new(FALSE, TRUE, sizeof(LineCost));
    run->failed_call = -1;
    return run;
}

void run_free(Run *run)
{
    if (!run) return;
    g_ptr_array_unref(run->outputs);
    g_string_free(run->output, TRUE);
    evidence_log_free(run->evidence);
    evidence_log_free(run->later_evidence);
    g_array_unref(run->calls);
    g_array_unref(run->launches);
    g_array_unref(run->allocations);
    g_array_unref(run->line_costs);
    g_free(run);
}

static Device *device_new(const Runner *runner, const RunOptions *options)
{
    Device *device = g_new0(Device, 1);
    device->program = runner->program;
    device->engine = runner->engine;
    device->debug = runner->debug;
    device->options = options;
    device->limits = choose_limits(options);
    device->run = run_new();
    device->memory = memory_new();
    device->payload = g_malloc(PAYLOAD_LIMIT + 1);
    device->call = -1;
    device->call_log = call_log_new();
    device->allocations = g_ptr_array_new_with_free_func(allocation_free);
    device->live = g_ptr_array_new();
    device->mirrored = g_ptr_array_new();
    device->streams = streams_new();
    device->kernels = kernels_new();
    device->unprinted = g_string_new(NULL);
    return device;
}

static void device_free(Device *device)
{
    run_free(device->run);
    memory_free(device->memory);
    g_free(device->payload);
    call_log_free(device->call_log);
    g_ptr_array_unref(device->allocations);
    g_ptr_array_unref(device->live);
    g_ptr_array_unref(device->mirrored);
    streams_free(device->streams);
    g_array_unref(device->kernels);
    g_string_free(device->unprinted, TRUE);
    g_free(device);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_free)

// A whole program works in `scratch`, so that it can read its own folder's files and write new ones, yet change none.
static Process *start_process(const Device *device, const char *scratch, GError **error)
{
    const RunOptions *options = device->options;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_add(argv, device->program->executable);
    for (const char *const *word = options->argv; word && *word; word++) g_ptr_array_add(argv, (char *)*word);
    g_ptr_array_add(argv, NULL);
    g_autofree char *folder = options->folder ? g_canonicalize_filename(options->folder, NULL) : NULL;
    bool works_in_scratch = scratch && (!folder || process_link_entries(folder, scratch));
    const Limits *limits = &device->limits;
    ProcessRequest request = {
        .argv = (const char *const *)argv->pdata,
        .folder = works_in_scratch ? scratch : folder,
        .readable = (const char *const[]){folder, NULL},
        .writable = works_in_scratch ? (const char *const[]){scratch, NULL} : NULL,
        .input = options->input,
        // Beyond the heap: managed and pinned memory, static arrays, libraries and threads' stacks.
        .memory_limit = 2 * limits->host_bytes + 256 * MEGABYTE,
        .cpu_seconds = limits->cpu_seconds,
    };
    if (!request.folder) request.folder = device->program->folder;
    return process_start(&request, error);
}

static Run *run_once(Runner *runner, const RunOptions *options, const char *scratch, GError **error)
{
    g_autoptr(Device) device = device_new(runner, options);
    device->link.process = start_process(device, scratch, error);
    if (!device->link.process) return NULL;
    device_serve(device);
    ProcessEnd end = process_finish(g_steal_pointer(&device->link.process), device->run->output);
    if (!device->has_started && end.exit.end == SANDBOX_EXITED && end.exit.code == STATUS_CANNOT_LOAD) {
        fail(error, "the compiled program could not start: %.300s", device->run->output->str);
        return NULL;
    }
    device_conclude(device, end);
    return g_steal_pointer(&device->run);
}

// A program may report an error in words of its own, which only a run without the failure can tell from its usual ones.
static bool prints_otherwise(Runner *runner, const RunOptions *options, const Run *failed)
{
    RunOptions usual_options = *options;
    usual_options.failing_site = 0;
    usual_options.trace = NULL;
    g_autoptr(Run) usual = runner_run(runner, &usual_options, NULL);
    return usual && !g_str_has_prefix(usual->output->str, failed->output->str);
}

Run *runner_run(Runner *runner, const RunOptions *options, GError **error)
{
    if (options->argument_count > ARGUMENT_LIMIT) {
        fail(error, "a lab's function may have at most %d parameters", ARGUMENT_LIMIT);
        return NULL;
    }
    g_autofree char *scratch = options->arguments ? NULL : temporary_folder_new(error);
    if (!options->arguments && !scratch) return NULL;
    Run *run = run_once(runner, options, scratch, error);
    if (scratch) paths_remove_tree(scratch);
    if (run && run->failed_call >= 0 && !run->printed_after_failure && run->output->len)
        run->printed_after_failure = prints_otherwise(runner, options, run);
    return run;
}

Run *runner_replay(Runner *runner, const RunOptions *options, const void *bytes, size_t size)
{
    g_autoptr(Device) device = device_new(runner, options);
    if (size) {
        device->link.next = bytes;
        device->link.end = device->link.next + size;
    }
    device_serve(device);
    device_conclude(device, (ProcessEnd){.exit.end = SANDBOX_EXITED});
    return g_steal_pointer(&device->run);
}

bool evidence_is_fault(const Evidence *evidence)
{
    switch (evidence->kind) {
    case EVIDENCE_SAME_VALUE_RACE:
    case EVIDENCE_EARLY_RETURN:
    case EVIDENCE_UNDEFINED_STORED:
    case EVIDENCE_LEAK:
    case EVIDENCE_UNWRITTEN_COPY:
    case EVIDENCE_UNSET_UPLOAD:
    case EVIDENCE_UNREAD_UPLOAD:
    case EVIDENCE_UNCOPIED_RESULT:
    case EVIDENCE_IGNORED_ERROR: return false;
    default: return true;
    }
}

static int compare_ids(const void *id, const void *record)
{
    return *(const int *)id - ((const AllocationRecord *)record)->info.id;
}

// Ids only grow, so the records are in their order.
const AllocationRecord *run_allocation(const Run *run, int object)
{
    if (!object || !run->allocations->len) return NULL;
    return bsearch(&object, run->allocations->data, run->allocations->len, sizeof(AllocationRecord), compare_ids);
}
