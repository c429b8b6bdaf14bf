// Launches that the runtime refused, and kernels that were given host memory.
#include "diagnose/host.h"

#include <string.h>

static int part_named(const char *dimension)
{
    return g_str_has_prefix(dimension, "grid") ? LAUNCH_PART_GRID : LAUNCH_PART_BLOCK;
}

static int axis_named(const char *dimension)
{
    return dimension[strlen(dimension) - 1] - 'x';
}

static Finding *explain_empty(const Subject *subject, const Evidence *evidence, const LaunchRecord *launch)
{
    int part = part_named(evidence->text), axis = axis_named(evidence->text);
    Excerpt size = excerpt_launch_size(subject, launch, part, axis);
    Finding *finding =
        add_error(subject, FINDING_LAUNCH_INVALID, size, "the %s's %c size is 0, so `%s` never runs",
                  part == LAUNCH_PART_GRID ? "grid" : "block", "xyz"[axis], launch -> kernel -> source_name);
    add_label(finding, size, "this is 0");
    if (dim3_along(launch->grid, axis) == 0 && dim3_along(launch->block, axis) == 0)
        add_label(finding, excerpt_launch_size(subject, launch, !part, axis), "and so is this");
    if (span_find(size.code, size.span, "/") >= 0) {
        finding_note(finding, "dividing integers rounds down, so data smaller than one block gets no block at all");
        finding_help(finding, "round the number of blocks up, and let a guard in the kernel stop the spare threads");
    } else {
        finding_note(finding, "the three sizes are multiplied together, so one 0 leaves no threads");
        finding_help(finding, "a dimension that you do not use has size 1, which is also its default");
    }
    return finding;
}

// A block that is refused, in a launch that would be in order the other way round and is written as if it were.
static Finding *explain_swapped(const Subject *subject, const LaunchRecord *launch)
{
    enum { MOST_THREADS = 1024 };
    Excerpt call = excerpt_call(subject, subject_call(subject, launch->call), 0);
    int open = span_find(call.code, call.span, "<<<");
    if (open < 0 || dim3_volume(launch->grid) > MOST_THREADS || !syntax_launch_looks_swapped(call.code, open))
        return NULL;
    Excerpt block = excerpt_of(call.code, syntax_argument(call.code, open, LAUNCH_PART_BLOCK));
    Finding *finding =
        add_error(subject, FINDING_LAUNCH_INVALID, block,
                  "the grid and the block look swapped: a block of %s threads is over the limit, so `%s` never runs",
                  say_number(subject, dim3_volume(launch->block)), launch->kernel->source_name);
    add_label(finding, block, "this is taken as the threads of one block");
    finding_help(finding, "in `<<<...>>>` the number of blocks comes first, and the threads of one block second");
    return finding;
}

static Finding *explain_threads(const Subject *subject, const Evidence *evidence, const LaunchRecord *launch)
{
    Finding *finding = explain_swapped(subject, launch);
    if (finding) return finding;
    Excerpt size = excerpt_launch_size(subject, launch, LAUNCH_PART_BLOCK, -1);
    finding = add_error(subject, FINDING_LAUNCH_INVALID, size,
                        "a block of %s threads is over the limit of %s%s, so `%s` never runs",
                        say_number(subject, evidence->amount), say_number(subject, evidence->limit),
                        evidence->text ? " that `__launch_bounds__` sets" : "", launch->kernel->source_name);
    add_label(finding, size, "the block is %s", say_size(subject, launch->block));
    if (launch->block.y > 1) finding_note(finding, "the limit is on the product of a block's sizes, not on each one");
    finding_help(finding,
                 "keep the block small and fixed, and cover the data with more blocks; in `<<<...>>>` the grid "
                 "comes first and the block second");
    return finding;
}

static Finding *explain_extent(const Subject *subject, const Evidence *evidence, const LaunchRecord *launch)
{
    int part = part_named(evidence->text);
    Excerpt size = excerpt_launch_size(subject, launch, part, axis_named(evidence->text));
    Finding *finding = add_error(
        subject, FINDING_LAUNCH_INVALID, size, "`%s` is %s, over its limit of %s, so `%s` never runs", evidence->text,
        say_number(subject, evidence->amount), say_number(subject, evidence->limit), launch->kernel->source_name);
    add_label(finding, size, "this is %s", say_number(subject, evidence->amount));
    finding_help(finding, part == LAUNCH_PART_GRID
                              ? "put the long side along x, or give each block more of the work"
                              : "keep the block small and fixed, and cover the data with more blocks");
    return finding;
}

static Finding *explain_shared(const Subject *subject, const Evidence *evidence, const LaunchRecord *launch)
{
    Excerpt size = excerpt_definition(excerpt_launch_part(subject, launch, LAUNCH_PART_SHARED));
    Finding *finding = add_error(subject, FINDING_LAUNCH_INVALID, size,
                                 "a block asks for %s bytes of shared memory, over the limit of %s, so `%s` never runs",
                                 say_number(subject, evidence->amount), say_number(subject, evidence->limit),
                                 launch->kernel->source_name);
    add_label(finding, size, "%s at the launch", say_count(subject, launch->dynamic_shared, "byte"));
    if (evidence->size)
        finding_note(finding, "its `__shared__` arrays take %s", say_count(subject, evidence->size, "byte"));
    finding_help(finding, "shared memory holds one block's tile, not the whole matrix: use a smaller tile");
    return finding;
}

static void explain_refusal(const Subject *subject, const Evidence *evidence, const LaunchRecord *launch)
{
    Finding *finding;
    switch (evidence->kind) {
    case EVIDENCE_EMPTY_LAUNCH: finding = explain_empty(subject, evidence, launch); break;
    case EVIDENCE_LAUNCH_THREADS: finding = explain_threads(subject, evidence, launch); break;
    case EVIDENCE_LAUNCH_EXTENT: finding = explain_extent(subject, evidence, launch); break;
    default: finding = explain_shared(subject, evidence, launch); break;
    }
    add_label(finding, excerpt_call(subject, subject_call(subject, launch->call), 0), "this launch is refused");
    FOR_EACH_EVIDENCE (ignored, subject->run)
        if (ignored->kind == EVIDENCE_IGNORED_ERROR && ignored->call == launch->call)
            finding_note(finding,
                         "the launch fails unseen, with `%s`: only `cudaGetLastError()` reports that, and the "
                         "program carries on with results that were never computed",
                         ignored->text);
}

// One launch can be wrong in several ways at several sizes, and is still one mistake.
static bool is_already_refused(const Subject *subject, const LaunchRecord *launch)
{
    const Finding *earlier = FIND_ERROR(subject, FINDING_LAUNCH_INVALID);
    Location at = excerpt_call(subject, subject_call(subject, launch->call), 0).at;
    for (guint i = 0; earlier && i < earlier->labels->len; i++)
        if (location_same_line(g_array_index(earlier->labels, Label, i).at, at)) return true;
    return false;
}

static void explain_host_argument(const Subject *subject, const Evidence *evidence, const LaunchRecord *launch)
{
    Excerpt argument = excerpt_kernel_argument(subject, launch, (int)evidence->offset);
    const char *name = say_quoted(subject, argument, "an argument");
    bool is_null = evidence->address == 0;
    FOR_EACH_CALL (call, subject->run)
        if (is_null && call->error && g_str_has_prefix(call->name, "cudaMalloc")) return;
    Finding *finding =
        add_error(subject, FINDING_HOST_POINTER, argument, "the kernel `%s` is given %s, which %s",
                  launch->kernel->source_name, name, is_null ? "is null" : "does not point to device memory");
    add_label(finding, argument, is_null ? "a null pointer" : "not a device pointer");
    const Evidence *use = evidence_find(subject->run->evidence, EVIDENCE_WILD_ADDRESS);
    if (use)
        add_label(finding, excerpt_access(subject, use->site.at, evidence->text, use->site.access != ACCESS_READ),
                  "the kernel uses it here, and is stopped");
    finding_note(finding, "the GPU has its own memory: a kernel cannot follow a pointer to the host's arrays");
    finding_help(finding, "pass the kernel a pointer that `cudaMalloc` filled in, and move the data with `cudaMemcpy`");
}

void explain_launches(const Subject *subject)
{
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        const LaunchRecord *launch = subject_launch(subject, evidence->launch);
        if (!launch) continue;
        switch (evidence->kind) {
        case EVIDENCE_EMPTY_LAUNCH:
        case EVIDENCE_LAUNCH_THREADS:
        case EVIDENCE_LAUNCH_EXTENT:
        case EVIDENCE_LAUNCH_SHARED:
            if (!is_already_refused(subject, launch)) explain_refusal(subject, evidence, launch);
            break;
        case EVIDENCE_HOST_POINTER_ARGUMENT: explain_host_argument(subject, evidence, launch); break;
        default: break;
        }
    }
}

void note_aliased_arguments(const Subject *subject)
{
    Finding *finding = FIND_ERROR(subject, FINDING_GLOBAL_RACE);
    const Evidence *race = evidence_find(subject->run->evidence, EVIDENCE_RACE);
    const LaunchRecord *launch = finding && race ? subject_launch(subject, race->launch) : NULL;
    Excerpt same[2];
    if (!launch || !find_same_arguments(subject, launch, race->object.id, same)) return;
    add_label(finding, same[1], "in launch %d, this is the same buffer as %s", race->launch + 1,
              say_quoted(subject, same[0], "an earlier argument"));
    finding_help(finding,
                 "give the kernel one buffer to read and another to write, and check any swap between launches");
}
