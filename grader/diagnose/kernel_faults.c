// A fault is either a mistake in itself, found before any trace, or a symptom, which waits until the causes are known.
#include "diagnose/kernel.h"
#include "diagnose/too_large.h"

Finding *find_spoiler(const Subject *subject)
{
    const GPtrArray *findings = subject->diagnosis->findings;
    Finding *first = NULL;
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && finding->id <= FINDING_WRONG_RESULT &&
            (!first || finding->id < first->id))
            first = finding;
    }
    return first;
}

void settle_symptom(const Subject *subject, Finding *symptom, Finding *cause)
{
    if (!cause || !symptom) return;
    // The other cases show the same thing with other numbers.
    if (g_hash_table_lookup(subject->diagnosis->seen_on, cause) == subject->tried ||
        symptom->id == FINDING_LAUNCH_INVALID)
        demote_to_symptom(subject, symptom, cause);
    else
        retract_finding(subject, symptom);
}

static const char *say_verb(const Site *site)
{
    return site->access == ACCESS_READ ? "reads" : "writes";
}

// Barriers

static void explain_skipped_barrier(const Subject *subject, const Evidence *evidence)
{
    bool is_warp = evidence->kind == EVIDENCE_WARP_SYNC_SKIPPED;
    Excerpt barrier = excerpt_statement(subject, evidence->site.at);
    Finding *earlier = FIND_ERROR(subject, FINDING_BARRIER_DIVERGENCE);
    if (earlier) {
        add_label(earlier, barrier, "not every thread reaches this one either");
        return;
    }
    Finding *finding = add_error(subject, FINDING_BARRIER_DIVERGENCE, barrier,
                                 is_warp ? "this names threads of the warp that never reach it"
                                         : "only some threads of a block reach this barrier");
    add_label(finding, barrier, "%s waits here", say_side(subject, evidence, &evidence->site));
    int control = syntax_enclosing_control(barrier.code, barrier.span.first);
    add_label(finding, excerpt_of(barrier.code, syntax_condition(barrier.code, control)),
              "this differs from thread to thread");
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    if (launch && !is_warp)
        finding_note(
            finding,
            "%s of the block's %s threads arrive, and %s goes past; a GPU may hang, or let the others run ahead",
            say_number(subject, evidence->amount), say_number(subject, dim3_volume(launch->block)),
            say_side(subject, evidence, &evidence->other));
    finding_help(finding, is_warp
                              ? "call it where all the threads in its mask take the same path"
                              : "keep the work inside the condition, and put the barrier where every thread passes");
}

static void explain_wrong_mask(const Subject *subject, const Evidence *evidence)
{
    Excerpt where = excerpt_statement(subject, evidence->site.at);
    Finding *finding = add_error(subject, FINDING_BARRIER_DIVERGENCE, where,
                                 "a thread takes part in this warp operation, but its mask leaves that thread out");
    add_label(finding, where, "%s is not in the mask", say_side(subject, evidence, &evidence->site));
    finding_help(finding,
                 "the mask must name exactly the threads of the warp that make the call: one bit for each lane");
}

static void explain_skipped_grid_barrier(const Subject *subject, const Evidence *evidence)
{
    Excerpt barrier = excerpt_statement(subject, evidence->site.at);
    Finding *finding = add_error(subject, FINDING_BARRIER_DIVERGENCE, barrier,
                                 "only some blocks reach this barrier of the whole grid");
    add_label(finding, barrier, "%s of the %s blocks wait here", say_number(subject, evidence->amount),
              say_number(subject, evidence->limit));
    finding_note(finding, "%s never comes, nor does the rest of its block, so a GPU waits for ever",
                 say_side(subject, evidence, &evidence->other));
    finding_help(finding, "keep the work inside the condition, and put the barrier where every block passes");
}

static void explain_uncooperative(const Subject *subject, const Evidence *evidence)
{
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    Excerpt where = excerpt_call(subject, launch ? subject_call(subject, launch->call) : NULL, 0);
    Finding *finding = add_error(subject, FINDING_LAUNCH_INVALID, where,
                                 "the kernel synchronises its whole grid, which an ordinary launch does not allow");
    add_label(finding, where, "an ordinary launch");
    add_label(finding, excerpt_statement(subject, evidence->site.at), "the kernel is stopped here");
    finding_help(finding, "launch it with `cudaLaunchCooperativeKernel`, or split it into two kernels at the barrier");
}

static void explain_oversized_grid(const Subject *subject, const Evidence *evidence)
{
    Excerpt where = excerpt_call(subject, subject_call(subject, evidence->call), 0);
    Finding *finding = add_error(subject, FINDING_LAUNCH_INVALID, where,
                                 "all %s blocks of a cooperative launch must run at once, and no GPU has room for them",
                                 say_number(subject, evidence->amount));
    add_label(finding, where, "this launch is refused");
    finding_help(finding, "size the grid with `cudaOccupancyMaxActiveBlocksPerMultiprocessor` and the number of "
                          "multiprocessors, and let each thread loop over its share");
}

static Excerpt excerpt_early_return(const Subject *subject, const Evidence *evidence)
{
    const Code *code = subject_code(subject, evidence->site.caller);
    int barrier = code_token_at(code, evidence->site.caller),
        token = span_find(code, code_line(code, evidence->other.at.line), "return");
    FunctionSyntax kernel;
    if (token < 0 && syntax_function_around(code, barrier, &kernel))
        token = span_find(code, (Span){kernel.body, barrier}, "return");
    return token < 0 ? excerpt_statement(subject, evidence->other.at) : excerpt_token(code, token);
}

static bool reads_unset_shared(const Run *run, int launch)
{
    FOR_EACH_EVIDENCE (evidence, run)
        if (is_undefined_use(evidence) && evidence->origin.object.id && evidence->origin.object.space == PTX_SHARED &&
            evidence->origin.launch >= launch)
            return true;
    return false;
}

static void explain_early_return(const Subject *subject, const Evidence *evidence, Severity severity)
{
    Excerpt leaving = excerpt_early_return(subject, evidence);
    Finding *finding =
        finding_new(FINDING_BARRIER_DIVERGENCE, severity, leaving.at, "%s",
                    severity == SEVERITY_ERROR
                        ? "threads return here before the barrier, and leave their part of shared memory unloaded"
                        : "some threads return here, before a barrier that the rest of their block waits at");
    add_label(add_finding(subject, finding), leaving, "%s leaves here", say_side(subject, evidence, &evidence->other));
    add_label(finding, excerpt_statement(subject, evidence->site.at), "the others go on without it");
    if (severity == SEVERITY_ERROR)
        finding_note(finding, "a thread with no output of its own still has cells to load for its neighbours");
    else
        finding_note(finding, "today's GPUs do not wait for threads that have returned, so it does no harm here");
    finding_help(finding, "keep every thread in the kernel, and guard only its loads and its final store");
}

// What the program declared with NVTX

static void explain_breach(const Subject *subject, const Evidence *evidence)
{
    static const char *const verbs[] = {
        [ACCESS_READ] = "reads", [ACCESS_WRITE] = "writes", [ACCESS_ATOMIC] = "atomically updates"};
    bool is_denied = evidence->kind == EVIDENCE_DENIED_ACCESS, has_ended = evidence->kind == EVIDENCE_ENDED_REGION;
    Excerpt access = excerpt_side(subject, evidence, &evidence->site);
    Finding *finding = add_error(subject, has_ended ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS, access,
                                 "the kernel %s byte %s of %s, %s", verbs[evidence->site.access],
                                 say_number(subject, evidence->offset), say_host_object(subject, evidence->object.id),
                                 is_denied   ? "which the program's NVTX permissions forbid"
                                 : has_ended ? "in a region of that pool which has been given back"
                                             : "outside every region that is registered in that pool");
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    add_label(finding, access, "%s is here", say_side(subject, evidence, &evidence->site));
    if (launch)
        add_label(finding, excerpt_call(subject, subject_call(subject, launch->call), 0), "first in this launch");
    finding_help(finding, "compare this access with what the `nvtxMem` calls before the launch declare");
}

// Faults that stop a kernel

// Marks where a pointer got its odd offset: in the kernel, or at the launch.
static void label_odd_pointer(const Subject *subject, const Evidence *evidence, Excerpt access, Finding *finding)
{
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    for (guint i = 0; launch && i < launch->arguments->len; i++) {
        const Pointer *given = &g_array_index(launch->arguments, KernelArgument, i).pointer;
        if (given->object != evidence->object.id || given->offset % (int64_t)evidence->size == 0) continue;
        add_label(finding, excerpt_kernel_argument(subject, launch, (int)i), "this starts at byte %s",
                  say_number(subject, given->offset));
        return;
    }
    Excerpt made = excerpt_definition(excerpt_token(access.code, access.span.first));
    if (made.span.first != access.span.first) add_label(finding, made, "the pointer is made here");
}

static Finding *explain_stopped_kernel(const Subject *subject, const Evidence *evidence)
{
    Excerpt where = excerpt_statement(subject, evidence->site.at);
    const char *who = say_side(subject, evidence, &evidence->site);
    Finding *finding;
    switch (evidence->kind) {
    case EVIDENCE_ENDLESS_LOOP:
        where = excerpt_loop_around(subject, evidence->site.at, (Location){0});
        finding = add_error(subject, FINDING_TIMEOUT, where, "this loop in the kernel does not end");
        finding_help(finding, "check that each round changes what the condition tests, in the direction that ends it");
        break;
    case EVIDENCE_ASSERT:
        finding = add_error(subject, FINDING_CRASH, where, "the kernel's assertion `%s` fails", evidence->text);
        break;
    case EVIDENCE_TRAP:
        finding = add_error(subject, FINDING_CRASH, where, "the kernel stops itself with a trap");
        break;
    case EVIDENCE_STACK_OVERFLOW:
        finding = add_error(subject, FINDING_CRASH, where, "the kernel runs out of stack");
        finding_help(finding, "a thread's stack is small: check that the recursion ends, or use a loop");
        break;
    case EVIDENCE_CONSTANT_WRITE:
        finding = add_error(subject, FINDING_OUT_OF_BOUNDS, where, "the kernel writes to %s, which is constant memory",
                            say_object(subject, &evidence->object));
        finding_help(finding, "only the host can set constant memory, with `cudaMemcpyToSymbol`");
        break;
    default:
        where = excerpt_side(subject, evidence, &evidence->site);
        finding =
            add_error(subject, FINDING_MISALIGNED, where,
                      "the kernel %s %s at byte %s of %s, which is not a multiple of %s", say_verb(&evidence->site),
                      say_count(subject, evidence->size, "byte"), say_number(subject, evidence->offset),
                      say_object(subject, &evidence->object), say_number(subject, evidence->size));
        label_odd_pointer(subject, evidence, where, finding);
        finding_help(finding, "cast a pointer to a wider type only where its offset is a multiple of that type's size");
    }
    add_label(finding, where, "%s is here", who);
    return finding;
}

static bool is_unset_variable(const UndefinedOrigin *origin)
{
    const ObjectInfo *object = &origin->object;
    if (origin->from_absent_lane) return false;
    return object->id ? object->space == PTX_LOCAL && (uint64_t)origin->offset < object->size
                      : object->variable.name != NULL;
}

void explain_kernel_faults(const Subject *subject)
{
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        switch (evidence->kind) {
        case EVIDENCE_BARRIER_SKIPPED:
        case EVIDENCE_WARP_SYNC_SKIPPED: explain_skipped_barrier(subject, evidence); break;
        case EVIDENCE_MASK_WITHOUT_SELF: explain_wrong_mask(subject, evidence); break;
        case EVIDENCE_GRID_SYNC_SKIPPED: explain_skipped_grid_barrier(subject, evidence); break;
        case EVIDENCE_OUTSIDE_REGIONS:
        case EVIDENCE_ENDED_REGION:
        case EVIDENCE_DENIED_ACCESS: explain_breach(subject, evidence); break;
        case EVIDENCE_UNCOOPERATIVE: explain_uncooperative(subject, evidence); break;
        case EVIDENCE_LAUNCH_RESIDENCE: explain_oversized_grid(subject, evidence); break;
        case EVIDENCE_EARLY_RETURN:
            if (reads_unset_shared(subject->run, evidence->launch) && !FIND_ERROR(subject, FINDING_BARRIER_DIVERGENCE))
                explain_early_return(subject, evidence, SEVERITY_ERROR);
            break;
        case EVIDENCE_ENDLESS_LOOP:
            if (explain_long_work(subject, evidence)) break;
            __attribute__((fallthrough));
        case EVIDENCE_ASSERT:
        case EVIDENCE_TRAP:
        case EVIDENCE_STACK_OVERFLOW:
        case EVIDENCE_CONSTANT_WRITE:
        case EVIDENCE_MISALIGNED:
            if (!FIND_ERROR(subject, FINDING_TIMEOUT, FINDING_MISALIGNED)) explain_stopped_kernel(subject, evidence);
            break;
        default:
            if (is_undefined_use(evidence) && is_unset_variable(&evidence->origin) &&
                !FIND_ERROR(subject, FINDING_MISSING_RETURN))
                explain_undefined(subject, evidence);
        }
    }
}

// Symptoms

static Finding *explain_dynamic_overrun(const Subject *subject, const Evidence *evidence, Excerpt access)
{
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    // A variable that is also the block's size is right in itself, and wrong only as a number of bytes.
    Excerpt size = excerpt_launch_part(subject, launch, LAUNCH_PART_SHARED),
            block = excerpt_launch_part(subject, launch, LAUNCH_PART_BLOCK);
    if (size.code != block.code || !span_equal(size.code, size.span, block.span)) size = excerpt_definition(size);
    int64_t used = evidence->highest;
    FOR_EACH_EVIDENCE (other, subject->run)
        if (other->kind == EVIDENCE_OUT_OF_BOUNDS && other->object.is_dynamic) used = MAX(used, other->highest);
    Finding *finding = add_error(subject, FINDING_OUT_OF_BOUNDS, size,
                                 "the launch gives each block %s of dynamic shared memory, but the kernel uses %s",
                                 say_count(subject, evidence->object.size, "byte"),
                                 say_number(subject, used + (int64_t)evidence->size));
    add_label(finding, size, "%s", say_count(subject, evidence->object.size, "byte"));
    add_label(finding, access, "%s %s past the end", say_side(subject, evidence, &evidence->site),
              say_verb(&evidence->site));
    finding_help(finding, "the third value in `<<<...>>>` is the size in bytes of all that the kernel keeps in its "
                          "`extern __shared__` array");
    return finding;
}

static const char *parameter_name(const LaunchRecord *launch, int index)
{
    return launch->module->symbols[launch->kernel->parameters[index]].variable.name;
}

// The argument of the launch that a kernel's access starts from, as `m` in `m.cells[i]` or `rows[i][j]`.
static Excerpt excerpt_carrier(const Subject *subject, const LaunchRecord *launch, Excerpt access)
{
    for (int i = 0; launch && i < launch->kernel->parameter_count; i++) {
        const char *name = parameter_name(launch, i);
        if (name && token_is(access.code, access.span.first, name)) return excerpt_kernel_argument(subject, launch, i);
    }
    return (Excerpt){.code = access.code};
}

// "its member `cells`" for `m.cells[i]`.
static const char *say_inner_pointer(const Subject *subject, Excerpt access)
{
    int subscript = code_token(access.code, access.span.end - 1)->partner;
    return token_is(access.code, subscript, "[") && token_is_any(access.code, subscript - 2, ". ->")
               ? say(subject, "its member `%s`", code_token(access.code, subscript - 1)->text)
               : "a pointer in it";
}

static Finding *explain_wild_address(const Subject *subject, const Evidence *evidence, Excerpt access)
{
    const char *problem = evidence->address < 4096 ? "is null" : "leads to no device memory";
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    int holder = launch ? (int)evidence->amount - 1 : -1;
    if (holder >= 0) {
        access = excerpt_access(subject, evidence->site.at, parameter_name(launch, holder),
                                evidence->site.access != ACCESS_READ);
    } else if (!token_is_identifier(access.code, access.span.first) ||
               syntax_operand(access.code, access.span.first).end != access.span.end) {
        // Of several accesses on one line, only the column tells which.
        Span operand = syntax_expression_at(access.code, evidence->site.at);
        if (!span_is_empty(operand) && token_is(access.code, operand.end - 1, "]"))
            access = excerpt_of(access.code, operand);
    }
    Excerpt carrier =
        holder >= 0 ? excerpt_kernel_argument(subject, launch, holder) : excerpt_carrier(subject, launch, access);
    Finding *finding = span_is_empty(carrier.span)
                           ? add_error(subject, FINDING_HOST_POINTER, access, "the kernel %s through a pointer that %s",
                                       say_verb(&evidence->site), problem)
                           : add_error(subject, FINDING_HOST_POINTER, carrier, "the kernel is given `%s`, and %s %s",
                                       say_excerpt(subject, carrier), say_inner_pointer(subject, access), problem);
    add_label(finding, access, "%s is stopped here", say_side(subject, evidence, &evidence->site));
    add_label(finding, carrier, "the pointer comes from here");
    finding_help(finding, "every pointer that a kernel follows, also one inside a struct or an array, must come from a "
                          "device allocation");
    return finding;
}

static Finding *explain_overrun(const Subject *subject, const Evidence *evidence)
{
    const ObjectInfo *object = &evidence->object;
    Excerpt access = excerpt_side(subject, evidence, &evidence->site);
    if (object->is_dynamic && evidence->lowest >= 0) return explain_dynamic_overrun(subject, evidence, access);
    const char *who = say_side(subject, evidence, &evidence->site);
    if (evidence->kind == EVIDENCE_WILD_ADDRESS) return explain_wild_address(subject, evidence, access);
    uint64_t element = object_element_size(object, evidence->size);
    int64_t offset = evidence->offset;
    // An unsigned index of -1 lands 4 G elements up.
    if (offset / (int64_t)element > INT32_MAX) offset -= (int64_t)(element << 32);
    Finding *finding = add_error(subject, FINDING_OUT_OF_BOUNDS, access, "%s %s %s, %s of its %s", who,
                                 say_verb(&evidence->site), say_element(subject, object, offset, evidence->size),
                                 offset < 0 ? "before the start" : "past the end",
                                 say_count(subject, object->size / element, "element"));
    add_label(finding, access, "outside the array");
    label_origin(subject, finding, object, say(subject, "this has %s", say_count(subject, object->size, "byte")));
    if (evidence->count > 1)
        finding_note(finding, "%s accesses here fall outside", say_number(subject, evidence->count));
    finding_help(finding,
                 "work out this thread's index by hand, and compare it with the guard and with the array's size");
    return finding;
}

static const PtxFunction *kernel_of(const Subject *subject, const Evidence *evidence)
{
    const LaunchRecord *launch = subject_launch(subject, evidence->launch);
    return launch ? launch->kernel : NULL;
}

static void explain_overruns(const Subject *subject)
{
    if (evidence_find(subject->run->evidence, EVIDENCE_HOST_POINTER_ARGUMENT)) return;
    Finding *cause =
        FIND_ERROR(subject, FINDING_HOST_POINTER, FINDING_USE_AFTER_FREE, FINDING_COPY_SIZE, FINDING_INDEX_FORMULA,
                   FINDING_GRID_TOO_SMALL, FINDING_BOUNDS_GUARD, FINDING_OUT_OF_BOUNDS, FINDING_TIMEOUT);

    if (!cause && evidence_find(subject->run->evidence, EVIDENCE_UNDEFINED_ADDRESS))
        cause = FIND_ERROR(subject, FINDING_UNINITIALIZED_READ);
    const Evidence *misaligned = evidence_find(subject->run->evidence, EVIDENCE_MISALIGNED);
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    if (misaligned) g_hash_table_add(kernels, (void *)kernel_of(subject, misaligned));
    FOR_EACH_EVIDENCE (evidence, subject->run)
        if ((evidence->kind == EVIDENCE_OUT_OF_BOUNDS || evidence->kind == EVIDENCE_WILD_ADDRESS) &&
            g_hash_table_add(kernels, (void *)kernel_of(subject, evidence)))
            settle_symptom(subject, explain_overrun(subject, evidence), cause);
}

void explain_symptoms(const Subject *subject)
{
    explain_overruns(subject);
    explain_races(subject);
    // Blocks that were left out of a partial launch leave undefined values behind.
    if (evidence_find(subject->run->evidence, EVIDENCE_PARTIAL_LAUNCH)) return;
    FOR_EACH_EVIDENCE (evidence, subject->run)
        if (is_undefined_use(evidence) && !find_spoiler(subject)) explain_undefined(subject, evidence);
}

static void warn_of_later_faults(const Subject *subject)
{
    g_autoptr(GHashTable) kernels = g_hash_table_new(NULL, NULL);
    FOR_EACH_EVIDENCE (evidence, subject->run)
        if (evidence_is_fault(evidence)) g_hash_table_add(kernels, (void *)kernel_of(subject, evidence));
    const Run later = {.evidence = subject->run->later_evidence};
    FOR_EACH_EVIDENCE (evidence, &later) {
        bool is_stray = evidence->kind == EVIDENCE_OUT_OF_BOUNDS || evidence->kind == EVIDENCE_WILD_ADDRESS;
        if ((!is_stray && evidence->kind != EVIDENCE_MISALIGNED) ||
            !g_hash_table_add(kernels, (void *)kernel_of(subject, evidence)))
            continue;
        Finding *finding = (is_stray ? explain_overrun : explain_stopped_kernel)(subject, evidence);
        finding->severity = SEVERITY_WARNING;
        finding_note(finding, "an earlier kernel's fault keeps a GPU from running this one, so this will show next");
    }
}

void warn_of_harmless_faults(const Subject *subject)
{
    warn_of_later_faults(subject);
    const Evidence *evidence = evidence_find(subject->run->evidence, EVIDENCE_EARLY_RETURN);
    if (evidence && !FIND_ERROR(subject, FINDING_BARRIER_DIVERGENCE))
        explain_early_return(subject, evidence, SEVERITY_WARNING);
    evidence = evidence_find(subject->run->evidence, EVIDENCE_SAME_VALUE_RACE);
    if (!evidence || find_spoiler(subject)) return;
    Excerpt where = excerpt_side(subject, evidence, &evidence->site);
    Finding *finding = finding_new(evidence->object.space == PTX_SHARED ? FINDING_MISSING_SYNC : FINDING_GLOBAL_RACE,
                                   SEVERITY_WARNING, where.at, "several threads write the same value to %s",
                                   say_element(subject, &evidence->object, evidence->offset, evidence->size));
    add_label(add_finding(subject, finding), where, "%s and %s both write here",
              say_side(subject, evidence, &evidence->other), say_side(subject, evidence, &evidence->site));
    finding_help(finding, "it does no harm while the values agree, but one thread is enough: check the index, or pick "
                          "one thread to write");
}
