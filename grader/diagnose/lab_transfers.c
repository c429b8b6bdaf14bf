// Copies and launches that succeed but are aimed at the wrong bytes, held against the shapes of a lab's arrays.
#include "diagnose/host.h"
#include "diagnose/layout.h"

static bool went_smoothly(const Subject *subject)
{
    FOR_EACH_CALL (call, subject->run)
        if (call->error) return false;
    return subject->run->end == RUN_RETURNED && subject->run->launch_count > 0;
}

static void blame_host_loop(const Subject *subject, const RuntimeCall *call, int parameter, int64_t rounds)
{
    const MatrixShape *shape = &subject->tried->lab_case->shapes[parameter];
    Excerpt loop = excerpt_host_loop(subject, call);
    if (span_is_empty(loop.span)) return;
    Finding *finding = add_error(subject, rounds > shape->rows ? FINDING_OUT_OF_BOUNDS : FINDING_WRONG_RESULT, loop,
                                 "this loop has %s, but `%s` has %s", say_count(subject, rounds, "round"), shape->name,
                                 say_count(subject, shape->rows, "row"));
    add_label(finding, loop, "too %s rounds", rounds > shape->rows ? "many" : "few");
    finding_help(finding, "count the rounds by hand at a small size: N items are numbered from 0 to N - 1");
}

// `piece` is the bytes that each round deals with.
static void blame_step(const Subject *subject, Excerpt pointer, int parameter, int64_t step, int64_t piece,
                       const char *repeated)
{
    const Parameter *array = subject_parameter(subject, parameter);
    int size = element_type_size(array->type);
    const char *length = say_number(subject, piece / size);
    Excerpt where = step ? excerpt_definition(pointer) : pointer;
    Finding *finding = add_error(
        subject, FINDING_INDEX_FORMULA, where, "this pointer %s from one %s to the next, but %s",
        step ? say(subject, "moves by %s", say_count(subject, step / size, "element")) : "stays the same", repeated,
        is_launched_by_row(subject, parameter) ? say(subject, "the rows of `%s` are %s long", array->name, length)
                                               : say(subject, "each takes %s of `%s`", length, array->name));
    add_label(finding, where, "this should move on by %s each time", length);
    add_label(finding, pointer, "used here");
    finding_help(finding, "each round starts where the last one ended in that same array; adding to a pointer counts "
                          "elements, not bytes");
}

static void check_copy_steps(const Subject *subject, const RuntimeCall *call, int parameter)
{
    int64_t whole = (int64_t)subject->tried->data->arguments[parameter].size, piece = (int64_t)bytes_moved(call);
    int64_t row = whole / subject->tried->lab_case->shapes[parameter].rows, moved = 0;
    const RuntimeCall *next = next_at_site(subject, call);
    for (const RuntimeCall *each = call; each; each = next_at_site(subject, each)) moved += (int64_t)bytes_moved(each);
    // Pieces that are neither rows nor add up to the array have the wrong size, not the wrong place.
    if (!next || lab_array_of(next) != parameter || piece >= whole || (piece != row && moved != whole)) return;
    for (ArgumentRole role = ARGUMENT_DESTINATION; role <= ARGUMENT_SOURCE; role++) {
        const Pointer *first = role == ARGUMENT_SOURCE ? &call->from : &call->to,
                      *second = role == ARGUMENT_SOURCE ? &next->from : &next->to;
        int64_t step = second->offset - first->offset;
        bool may_differ = first->argument < 0 && (step == 0 || first->object != second->object || step > piece);
        if (ABS(step) != piece && !may_differ && call->rows <= 1)
            blame_step(subject, excerpt_argument(subject, call, role), parameter, step, piece, "copy");
    }
}

static bool passes_changing_number(const LaunchRecord *first, const LaunchRecord *second)
{
    for (guint i = 0; i < first->arguments->len; i++)
        if (!kernel_argument(first, i)->pointer.object &&
            kernel_argument(first, i)->value != kernel_argument(second, i)->value)
            return true;
    return false;
}

static void check_argument_step(const Subject *subject, const PointerStep *step)
{
    const Pointer *pointer = &kernel_argument(step->first, (guint)step->argument)->pointer;
    const AllocationRecord *allocation = run_allocation(subject->run, pointer->object);
    int number = subject_call(subject, step->first->call)->launch;
    Layout layout;
    if (!allocation ||
        (!layout_find(subject, NULL, &allocation->info, pointer->offset, number, PARAMETER_INPUT, &layout) &&
         !layout_find(subject, NULL, &allocation->info, pointer->offset, number, PARAMETER_OUTPUT, &layout)))
        return;
    if (layout.count <= layout.cols || !is_launched_by_row(subject, layout.parameter)) return;
    if (ABS(step->bytes) != layout.pitch && (step->bytes || !passes_changing_number(step->first, step->second)))
        blame_step(subject, excerpt_kernel_argument(subject, step->first, step->argument), layout.parameter,
                   step->bytes, layout.pitch, "launch");
}

static void blame_short_copies(const Subject *subject, const RuntimeCall *call, int parameter, uint64_t moved)
{
    const MatrixShape *shape = &subject->tried->lab_case->shapes[parameter];
    uint64_t whole = subject->tried->data->arguments[parameter].size, row = whole / shape->rows;
    bool is_repeated = !span_is_empty(excerpt_host_loop(subject, call).span);
    if (is_repeated && bytes_moved(call) == row) {
        blame_host_loop(subject, call, parameter, (int64_t)(moved / row));
        return;
    }
    Excerpt where = excerpt_blamed_size(subject, call);
    uint64_t needed = is_repeated ? row : whole;
    Finding *finding = add_error(subject, FINDING_COPY_SIZE, where, "`%s` copies %s, but %s`%s` has %s", call->name,
                                 say_count(subject, bytes_moved(call), "byte"), is_repeated ? "a row of " : "",
                                 shape->name, say_number(subject, needed));
    add_label(finding, where, "this is too small");
    add_label(finding, excerpt_argument(subject, call, ARGUMENT_SIZE), "the size of the copy");
    finding_help(finding, bytes_moved(call) * element_type_size(subject_parameter(subject, parameter)->type) == needed
                              ? "sizes are in bytes, not in elements"
                              : "work out the size in bytes, from this array's own rows, columns and element size");
}

// A second copy between one host array and the device, of the same bytes, where another array has none.
static const RuntimeCall *find_pasted_copy(const Subject *subject, ParameterRole role)
{
    FOR_EACH_CALL (first, subject->run)
        FOR_EACH_CALL (second, subject->run)
            if (second > first && second->site != first->site && lab_array_of(first) >= 0 &&
                lab_array_of(first) == lab_array_of(second) && first->to.argument == second->to.argument &&
                (role == PARAMETER_INPUT ? first->from.offset == second->from.offset
                                         : first->to.offset == second->to.offset) &&
                subject_parameter(subject, lab_array_of(first))->role == role)
                return second;
    return NULL;
}

static void blame_pasted_copy(const Subject *subject, const RuntimeCall *call, int parameter)
{
    const Parameter *skipped = subject_parameter(subject, parameter);
    Excerpt where =
        excerpt_argument(subject, call, skipped->role == PARAMETER_INPUT ? ARGUMENT_SOURCE : ARGUMENT_DESTINATION);
    Finding *finding = add_error(subject, FINDING_MISSING_COPY, where, "`%s` is copied twice, and `%s` never",
                                 subject_parameter(subject, lab_array_of(call))->name, skipped->name);
    add_label(finding, where, "the second copy");
    finding_help(finding, "each array needs its own copy: check both pointers on every line that was pasted");
}

static void blame_no_download(const Subject *subject, int parameter)
{
    const char *name = subject_parameter(subject, parameter)->name;
    const RuntimeCall *launch = last_of_kind(subject, CALL_LAUNCH), *blamed = launch;
    FOR_EACH_CALL (call, subject->run) {
        if (call > launch && call->kind == CALL_COPY && call->from.argument == parameter) {
            Excerpt where = excerpt_call(subject, call, 0);
            Finding *finding =
                add_error(subject, FINDING_COPY_DIRECTION, where,
                          "this copies `%s` to the device, over the results, instead of fetching them", name);
            add_label(finding, where, "the data goes the wrong way");
            finding_help(finding, "the destination comes first, as in an assignment, and the direction must agree");
            return;
        }
        if (blamed == launch && call > launch && (call->kind == CALL_FREE || call->kind == CALL_COPY) &&
            !call->stack[1].line && span_is_empty(excerpt_host_loop(subject, launch).span))
            blamed = call;
    }
    Excerpt where = excerpt_call(subject, blamed, 0);
    Finding *finding =
        add_error(subject, FINDING_MISSING_COPY, where, "the results are never copied back into `%s`", name);
    add_label(finding, excerpt_call(subject, launch, 0), "the kernel's results stay on the device");
    add_label(finding, where,
              blamed->kind == CALL_FREE ? "the clean-up begins before they were fetched"
                                        : "this fetches another array");
    finding_help(finding, "a kernel writes only device memory: after it, copy the output to the host's array");
}

static bool is_untouched(const Subject *subject, int parameter)
{
    for (guint i = 0; i < subject->tried->comparisons->len; i++) {
        const Comparison *output = &g_array_index(subject->tried->comparisons, Comparison, i);
        if (output->parameter == parameter)
            return output->untouched == lab_element_count(subject->tried->lab_case, parameter);
    }
    return false;
}

// A lone download, by way of another host buffer, of only part of a device buffer that is as large as an output.
static const RuntimeCall *find_short_staging(const Subject *subject, int parameter)
{
    const RuntimeCall *download = last_download(subject, 0);
    const AllocationRecord *source = download ? run_allocation(subject->run, download->from.object) : NULL;
    bool is_short = source && source->info.size == subject->tried->data->arguments[parameter].size &&
                    bytes_moved(download) < source->info.size;
    return is_short && download->from.offset == 0 && span_is_empty(excerpt_host_loop(subject, download).span) ? download
                                                                                                              : NULL;
}

static void check_coverage(const Subject *subject, int parameter)
{
    ParameterRole role = subject_parameter(subject, parameter)->role;
    const RuntimeCall *first = NULL, *last = NULL;
    uint64_t moved = 0;
    FOR_EACH_CALL (call, subject->run) {
        if (call->kind != CALL_COPY || (role == PARAMETER_INPUT ? call->from.argument : call->to.argument) != parameter)
            continue;
        if (call->error) return;
        first = first ? first : call;
        last = call;
        moved += bytes_moved(call);
    }
    const RuntimeCall *pasted = first ? NULL : find_pasted_copy(subject, role),
                      *launch = last_of_kind(subject, CALL_LAUNCH);
    if (pasted) {
        blame_pasted_copy(subject, pasted, parameter);
    } else if (!first && role == PARAMETER_OUTPUT && is_untouched(subject, parameter)) {
        blame_no_download(subject, parameter);
    } else if (!first && role == PARAMETER_OUTPUT && (first = find_short_staging(subject, parameter))) {
        blame_short_copies(subject, first, parameter, bytes_moved(first));
    } else if (first && moved < subject->tried->data->arguments[parameter].size) {
        blame_short_copies(subject, first, parameter, moved);
    } else if (first && role == PARAMETER_OUTPUT && last < launch) {
        Excerpt where = excerpt_call(subject, last, 0);
        Finding *finding =
            add_error(subject, FINDING_MISSING_COPY, where, "`%s` is copied back before the kernel has computed it",
                      subject_parameter(subject, parameter)->name);
        add_label(finding, where, "this comes too early");
        add_label(finding, excerpt_call(subject, launch, 0), "the results are computed here");
        finding_help(finding, "the order is: copy the inputs, launch, copy the results back");
    }
}

// A host loop that goes round once too often copies a row that is just past the end.
static void check_extra_round(const Subject *subject)
{
    const Evidence *overrun = evidence_find(subject->run->evidence, EVIDENCE_HOST_OVERRUN);
    const RuntimeCall *call = overrun ? subject_call(subject, overrun->call) : NULL;
    if (!call || lab_array_of(call) < 0 || overrun->offset != (int64_t)overrun->limit) return;
    const MatrixShape *shape = &subject->tried->lab_case->shapes[lab_array_of(call)];
    int earlier = 0;
    FOR_EACH_CALL (other, subject->run) earlier += other < call && other->site == call->site;
    if (earlier == shape->rows && bytes_moved(call) * shape->rows == overrun->limit)
        blame_host_loop(subject, call, lab_array_of(call), earlier + 1);
}

static void check_launch_count(const Subject *subject)
{
    int64_t launches = (int64_t)subject->run->launch_count;
    for (int i = 0; i < subject->diagnosis->attempt->lab->signature.count && launches; i++) {
        int rows = subject->tried->lab_case->shapes[i].rows;
        if (subject_parameter(subject, i)->role == PARAMETER_OUTPUT && is_launched_by_row(subject, i) &&
            (launches > rows || (launches < rows && went_smoothly(subject))))
            blame_host_loop(subject, last_of_kind(subject, CALL_LAUNCH), i, launches);
    }
}

// A device buffer that no copy touches, while the lab's arrays share another.
static const AllocationRecord *find_unused_buffer(const Subject *subject, int parameter)
{
    for (guint i = 0; i < subject->run->allocations->len; i++) {
        const AllocationRecord *buffer = &g_array_index(subject->run->allocations, AllocationRecord, i);
        uint64_t size = subject->tried->data->arguments[parameter].size;
        bool is_used = buffer->is_pinned ||
                       (buffer->info.size != size &&
                        buffer->info.size * subject->tried->lab_case->shapes[parameter].rows != size && !buffer->pitch);
        FOR_EACH_CALL (call, subject->run)
            is_used |= call->kind == CALL_COPY && device_object_of(call) == buffer->info.id;
        if (!is_used) return buffer;
    }
    return NULL;
}

static void blame_wrong_buffer(const Subject *subject, const RuntimeCall *stray, const RuntimeCall *rightful,
                               const AllocationRecord *unused)
{
    bool is_download = stray->to.argument >= 0;
    Excerpt where = excerpt_argument(subject, stray, is_download ? ARGUMENT_SOURCE : ARGUMENT_DESTINATION);
    if (has_sibling(subject, stray) && location_same_line(where.at, stray->stack[0]))
        where = excerpt_outermost(subject, stray);
    const char *shared = say_host_object(subject, device_object_of(stray)),
               *idle = say_host_object(subject, unused->info.id);
    bool has_own_name = !g_str_equal(shared, idle);
    Finding *finding = add_error(
        subject, FINDING_MISSING_COPY, where, "`%s` is copied %s %sthe buffer for `%s`, and %s is never copied",
        subject_parameter(subject, lab_array_of(stray))->name, is_download ? "from" : "to",
        has_own_name ? say(subject, "%s, ", shared) : "", subject_parameter(subject, lab_array_of(rightful))->name,
        has_own_name ? idle : "another buffer");
    add_label(finding, where, "another array's buffer");
    finding_help(finding, "each array needs its own copy: check both pointers on every line that was pasted");
}

static bool check_wrong_buffers(const Subject *subject)
{
    FOR_EACH_CALL (first, subject->run) {
        if (first->kind != CALL_COPY || first->from.argument < 0 || !first->to.object ||
            !is_first_at_site(subject, first))
            continue;
        FOR_EACH_CALL (second, subject->run) {
            int parameter = lab_array_of(second);
            bool is_download = second->to.argument >= 0;
            if (second <= first || parameter < 0 || parameter == first->from.argument ||
                (is_download ? second->from.address : second->to.address) != first->to.address)
                continue;
            // Of two uploads to one buffer, the stray is the one that does not fit it.
            const AllocationRecord *shared = run_allocation(subject->run, first->to.object);
            const RuntimeCall *stray = !is_download && shared && shared->info.size == bytes_moved(second) &&
                                               shared->info.size != bytes_moved(first)
                                           ? first
                                           : second;
            const AllocationRecord *unused = find_unused_buffer(subject, lab_array_of(stray));
            const Evidence *undefined = evidence_find(subject->run->evidence, EVIDENCE_UNDEFINED_RESULT);
            if (!unused || (is_download && undefined && undefined->origin.object.id == unused->info.id)) continue;
            blame_wrong_buffer(subject, stray, stray == first ? second : first, unused);
            return true;
        }
    }
    return false;
}

static bool has_transfer_mistake(const Subject *subject)
{
    return FIND_ERROR(subject, FINDING_COPY_SIZE, FINDING_MISSING_COPY, FINDING_INDEX_FORMULA, FINDING_WRONG_RESULT,
                      FINDING_OUT_OF_BOUNDS, FINDING_COPY_DIRECTION);
}

void explain_transfers(const Subject *subject)
{
    const EvidenceLog *log = subject->run->evidence;
    bool has_symptom = subject_failed(subject) || evidence_find(log, EVIDENCE_OUT_OF_BOUNDS) ||
                       evidence_find(log, EVIDENCE_HOST_OVERRUN);
    if (!has_symptom || has_transfer_mistake(subject) || check_wrong_buffers(subject)) return;
    FOR_EACH_CALL (call, subject->run)
        if (lab_array_of(call) >= 0 && is_first_at_site(subject, call))
            check_copy_steps(subject, call, lab_array_of(call));
    for_each_pointer_step(subject, check_argument_step);
    if (!has_transfer_mistake(subject)) check_extra_round(subject);
    if (!has_transfer_mistake(subject)) check_launch_count(subject);
    if (!went_smoothly(subject) || !subject_failed(subject)) return;
    for (int i = 0; i < subject->diagnosis->attempt->lab->signature.count; i++)
        if (subject_parameter(subject, i)->role != PARAMETER_SCALAR && !has_transfer_mistake(subject))
            check_coverage(subject, i);
}
