// Copies and launches that succeed but are aimed at the wrong bytes. In a lab they are held against the arrays'
// shapes. In a whole program the leads are bytes that were uploaded or computed in vain.
#include "diagnose/causes.h"
#include "diagnose/host.h"
#include "diagnose/layout.h"

static uint64_t bytes_moved(const RuntimeCall *call)
{
    return call->size * MAX(call->rows, 1);
}

static int lab_array_of(const RuntimeCall *call)
{
    return call->kind == CALL_COPY ? MAX(call->to.argument, call->from.argument) : -1;
}

static int device_object_of(const RuntimeCall *call)
{
    return MAX(call->to.object, call->from.object);
}

static bool moves_whole_array(const Subject *subject, const RuntimeCall *call)
{
    int parameter = lab_array_of(call);
    return call->kind == CALL_COPY && call->error == 0 &&
           (parameter < 0 || bytes_moved(call) == subject->tried->data->arguments[parameter].size);
}

// Whether a helper's call served another caller well, so that the helper is not at fault.
static bool serves_others(const Subject *subject, const RuntimeCall *call)
{
    FOR_EACH_CALL (other, subject->run) {
        if (other->site == call->site || other->kind != call->kind ||
            !location_same_line(other->stack[0], call->stack[0]))
            continue;
        FOR_EACH_CALL (copy, subject->run)
            if ((copy == other || (call->kind == CALL_ALLOCATE && device_object_of(copy) == other->to.object)) &&
                moves_whole_array(subject, copy))
                return true;
    }
    return false;
}

Excerpt excerpt_blamed_size(const Subject *subject, const RuntimeCall *call)
{
    Excerpt size = excerpt_argument(subject, call, ARGUMENT_SIZE);
    if (call->stack[1].line && location_same_line(size.at, call->stack[0]) && serves_others(subject, call))
        return excerpt_call(subject, call, 1);

    // A variable that is right for other calls is the wrong variable here; otherwise its value is wrong.
    Excerpt definition = excerpt_definition(size);
    FOR_EACH_CALL (other, subject->run)
        if (other->site != call->site && subject->tried && moves_whole_array(subject, other) &&
            location_equal(excerpt_definition(excerpt_argument(subject, other, ARGUMENT_SIZE)).at, definition.at))
            return size;
    const AllocationRecord *allocation = run_allocation(subject->run, device_object_of(call));
    bool agrees_with_allocation =
        call->kind != CALL_ALLOCATE && (!allocation || allocation->info.size == bytes_moved(call));
    return agrees_with_allocation ? definition : size;
}

static const RuntimeCall *next_at_site(const Subject *subject, const RuntimeCall *call)
{
    FOR_EACH_CALL (other, subject->run)
        if (other > call && other->site == call->site) return other;
    return NULL;
}

static bool is_first_at_site(const Subject *subject, const RuntimeCall *call)
{
    FOR_EACH_CALL (other, subject->run)
        if (other->site == call->site) return other == call;
    return false;
}

static bool is_pinned(const Subject *subject, int object)
{
    const AllocationRecord *allocation = run_allocation(subject->run, object);
    return allocation && allocation->is_pinned;
}

// With an `object` of 0, from any.
static const RuntimeCall *last_download(const Subject *subject, int object)
{
    const RuntimeCall *last = NULL;
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == CALL_COPY && call->from.object && !is_pinned(subject, call->from.object) &&
            (!call->to.object || is_pinned(subject, call->to.object)) && (!object || call->from.object == object))
            last = call;
    return last;
}

// A lab's arrays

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

static void blame_step(const Subject *subject, Excerpt pointer, int parameter, int64_t step, const char *repeated)
{
    const MatrixShape *shape = &subject->tried->lab_case->shapes[parameter];
    int size = element_type_size(subject_parameter(subject, parameter)->type);
    Excerpt where = step ? excerpt_definition(pointer) : pointer;
    Finding *finding =
        add_error(subject, FINDING_INDEX_FORMULA, where,
                  "this pointer %s from one %s to the next, but the rows of `%s` are %s long",
                  step ? say(subject, "moves by %s", say_count(subject, step / size, "element")) : "stays the same",
                  repeated, shape->name, say_number(subject, shape->cols));
    add_label(finding, where, "this should move by one whole row each time");
    add_label(finding, pointer, "used here");
    finding_help(finding,
                 "row i starts after i whole rows of that same array; adding to a pointer counts elements, not bytes");
}

static void check_copy_steps(const Subject *subject, const RuntimeCall *call, int parameter)
{
    const MatrixShape *shape = &subject->tried->lab_case->shapes[parameter];
    int64_t row = (int64_t)subject->tried->data->arguments[parameter].size / shape->rows;
    const RuntimeCall *next = next_at_site(subject, call);
    if (!next || lab_array_of(next) != parameter || shape->rows == 1 || (int64_t)bytes_moved(call) != row) return;
    for (ArgumentRole role = ARGUMENT_DESTINATION; role <= ARGUMENT_SOURCE; role++) {
        const Pointer *first = role == ARGUMENT_SOURCE ? &call->from : &call->to,
                      *second = role == ARGUMENT_SOURCE ? &next->from : &next->to;
        int64_t step = second->offset - first->offset;
        bool may_stay = first->argument < 0 && (step == 0 || first->object != second->object || step > row);
        if (step != row && step != -row && !may_stay)
            blame_step(subject, excerpt_argument(subject, call, role), parameter, step, "copy");
    }
}

static const KernelArgument *kernel_argument(const LaunchRecord *launch, guint index)
{
    return &g_array_index(launch->arguments, KernelArgument, index);
}

static bool passes_changing_number(const LaunchRecord *first, const LaunchRecord *second)
{
    for (guint i = 0; i < first->arguments->len; i++)
        if (!kernel_argument(first, i)->pointer.object &&
            kernel_argument(first, i)->value != kernel_argument(second, i)->value)
            return true;
    return false;
}

static void check_lab_argument(const Subject *subject, const LaunchRecord *launch, int index, int64_t step,
                               bool may_stay)
{
    const Pointer *pointer = &kernel_argument(launch, (guint)index)->pointer;
    const AllocationRecord *allocation = run_allocation(subject->run, pointer->object);
    int number = subject_call(subject, launch->call)->launch;
    Layout layout;
    if (!allocation ||
        (!layout_find(subject, NULL, &allocation->info, pointer->offset, number, PARAMETER_INPUT, &layout) &&
         !layout_find(subject, NULL, &allocation->info, pointer->offset, number, PARAMETER_OUTPUT, &layout)))
        return;
    if (layout.count <= layout.cols || !is_launched_by_row(subject, layout.parameter)) return;
    if (ABS(step) != layout.pitch && (step || !may_stay))
        blame_step(subject, excerpt_kernel_argument(subject, launch, index), layout.parameter, step, "launch");
}

// The first launch stays inside its buffer, and a later one does not, because the pointer steps too far.
static void check_step_overrun(const Subject *subject, const LaunchRecord *launch, int index, int64_t step,
                               int64_t launches)
{
    const Evidence *overrun = evidence_find(subject->run->evidence, EVIDENCE_OUT_OF_BOUNDS);
    if (!overrun || overrun->object.id != kernel_argument(launch, (guint)index)->pointer.object ||
        subject_launch(subject, overrun->launch) == launch)
        return;
    int64_t size = (int64_t)overrun->object.size,
            element = (int64_t)object_element_size(&overrun->object, overrun->size);
    if (step * launches <= size || step * (launches - 1) == size) return;
    Excerpt where = excerpt_definition(excerpt_kernel_argument(subject, launch, index));
    Finding *finding =
        add_error(subject, FINDING_INDEX_FORMULA, where,
                  "this pointer moves by %s from one launch to the next, which takes it past the %s of %s",
                  say_count(subject, step / element, "element"), say_number(subject, size / element),
                  say_host_object(subject, overrun->object.id));
    add_label(finding, where, "this steps too far");
    finding_help(finding, "piece i starts after i whole pieces; adding to a pointer counts elements, not bytes");
}

static void check_program_argument(const Subject *subject, const LaunchRecord *launch, int index, int64_t step)
{
    int object = kernel_argument(launch, (guint)index)->pointer.object;
    int64_t launches = 0;
    for (const RuntimeCall *call = subject_call(subject, launch->call); call; call = next_at_site(subject, call))
        launches++;
    check_step_overrun(subject, launch, index, step, launches);
    FOR_EACH_EVIDENCE (unread, subject->run) {
        if (!subject_failed(subject) || unread->kind != EVIDENCE_UNREAD_UPLOAD || unread->object.id != object) continue;
        int64_t size = (int64_t)unread->object.size, each = size - (int64_t)unread->amount - step * (launches - 1);
        if (step <= 0 || each <= step || each * launches != size) continue;
        int64_t element = (int64_t)object_element_size(&unread->object, 0);
        Excerpt pointer = excerpt_kernel_argument(subject, launch, index), where = excerpt_definition(pointer);
        Finding *finding =
            add_error(subject, FINDING_INDEX_FORMULA, where,
                      "this pointer moves by %s from one launch to the next, but each launch reads %s",
                      say_count(subject, step / element, "element"), say_number(subject, each / element));
        add_label(finding, where, "the launches read almost the same data");
        finding_note(finding, "%s of the %s uploaded to %s are never read", say_number(subject, unread->amount),
                     say_count(subject, size, "byte"), say_host_object(subject, object));
        finding_help(finding, "piece i starts after i whole pieces");
    }
}

static void check_launch_steps(const Subject *subject, const RuntimeCall *call)
{
    const RuntimeCall *next = next_at_site(subject, call);
    const LaunchRecord *first = subject_launch(subject, call->launch),
                       *second = next ? subject_launch(subject, next->launch) : NULL;
    if (!first || !second || first->kernel != second->kernel) return;
    for (guint i = 0; i < first->arguments->len; i++) {
        const Pointer *before = &kernel_argument(first, i)->pointer, *after = &kernel_argument(second, i)->pointer;
        if (!before->object || before->object != after->object) continue;
        if (subject->tried)
            check_lab_argument(subject, first, (int)i, after->offset - before->offset,
                               passes_changing_number(first, second));
        else
            check_program_argument(subject, first, (int)i, after->offset - before->offset);
    }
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

static const RuntimeCall *last_of_kind(const Subject *subject, CallKind kind)
{
    const RuntimeCall *last = NULL;
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == kind) last = call;
    return last;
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

static bool has_transfer_mistake(const Subject *subject)
{
    return FIND_ERROR(subject, FINDING_COPY_SIZE, FINDING_MISSING_COPY, FINDING_INDEX_FORMULA, FINDING_WRONG_RESULT,
                      FINDING_OUT_OF_BOUNDS, FINDING_COPY_DIRECTION);
}

static void explain_lab_transfers(const Subject *subject)
{
    if (has_transfer_mistake(subject)) return;
    FOR_EACH_CALL (call, subject->run) {
        if (lab_array_of(call) >= 0 && is_first_at_site(subject, call))
            check_copy_steps(subject, call, lab_array_of(call));
        if (call->kind == CALL_LAUNCH && is_first_at_site(subject, call)) check_launch_steps(subject, call);
    }
    if (!has_transfer_mistake(subject)) check_extra_round(subject);
    if (!has_transfer_mistake(subject)) check_launch_count(subject);
    for (int i = 0;
         went_smoothly(subject) && subject_failed(subject) && i < subject->diagnosis->attempt->lab->signature.count;
         i++)
        if (subject_parameter(subject, i)->role != PARAMETER_SCALAR && !has_transfer_mistake(subject))
            check_coverage(subject, i);
}

// A whole program

static void explain_uncopied(const Subject *subject, const Evidence *evidence)
{
    const RuntimeCall *download = last_download(subject, evidence->object.id), *other = last_download(subject, 0);
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    const char *name = say_host_object(subject, evidence->object.id);
    if (download && download->error == 0 &&
        evidence->lowest >= download->from.offset + (int64_t)bytes_moved(download)) {
        Excerpt where = excerpt_blamed_size(subject, download);
        Finding *finding = add_error(
            subject, FINDING_COPY_SIZE, where, "this copies back %s of %s, and leaves %s of computed results behind",
            say_count(subject, bytes_moved(download), "byte"), name, say_count(subject, evidence->amount, "byte"));
        add_label(finding, where, "this is too small");
        finding_help(finding, "work out the size in bytes of all that the kernels computed");
    } else if (!download && launch &&
               (!other || is_uploaded_to(subject, other->from.object) ||
                object_has_gaps(subject->run, other->from.object))) {
        Excerpt where = excerpt_call(subject, other ? other : subject_call(subject, launch->call), 0);
        Finding *finding = add_error(subject, FINDING_MISSING_COPY, where,
                                     "the results in %s are never copied back to the host", name);
        add_label(finding, excerpt_call(subject, subject_call(subject, launch->call), 0), "this computes them");
        if (other) add_label(finding, where, "this copies %s instead", say_host_object(subject, other->from.object));
        finding_help(finding, "a kernel writes only device memory: after it, copy the output to the host's array");
    }
}

void explain_transfers(const Subject *subject)
{
    if (subject->tried) {
        if (subject_failed(subject) || evidence_find(subject->run->evidence, EVIDENCE_OUT_OF_BOUNDS))
            explain_lab_transfers(subject);
        return;
    }
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == CALL_LAUNCH && is_first_at_site(subject, call)) check_launch_steps(subject, call);
}

void explain_uncopied_results(const Subject *subject)
{
    const Evidence *uncopied = evidence_find(subject->run->evidence, EVIDENCE_UNCOPIED_RESULT);
    if (uncopied) explain_uncopied(subject, uncopied);
}

void note_wasted_bytes(const Subject *subject)
{
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        const LaunchRecord *launch = subject_launch(subject, evidence->launch);
        const RuntimeCall *call =
            subject_call(subject, evidence->kind == EVIDENCE_UNCOPIED_RESULT && launch ? launch->call : evidence->call);
        const char *fate = evidence->kind == EVIDENCE_UNREAD_UPLOAD     ? "uploaded here, but no kernel reads them"
                           : evidence->kind == EVIDENCE_UNCOPIED_RESULT ? "computed here, but never read or copied back"
                           : evidence->kind == EVIDENCE_UNWRITTEN_COPY ? "copied back here, but nothing ever wrote them"
                                                                       : NULL;
        if (!fate || !call) continue;
        Excerpt where = excerpt_call(subject, call, 0);
        Finding *finding = finding_new(
            evidence->kind == EVIDENCE_UNWRITTEN_COPY  ? FINDING_UNINITIALIZED_READ
            : evidence->kind == EVIDENCE_UNREAD_UPLOAD ? FINDING_COPY_SIZE
                                                       : FINDING_MISSING_COPY,
            SEVERITY_NOTE, where.at, "%s of the %s of %s are %s", say_number(subject, evidence->amount),
            say_count(subject, evidence->object.size, "byte"), say_host_object(subject, evidence->object.id), fate);
        add_label(add_finding(subject, finding), where, "from byte %s to byte %s",
                  say_number(subject, evidence->lowest), say_number(subject, evidence->highest));
    }
}
