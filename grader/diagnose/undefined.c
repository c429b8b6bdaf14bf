// An undefined value is reported where it should have been set: at a variable's declaration, at the store that only
// some threads make, or at the copy that is missing or short.
#include "diagnose/causes.h"
#include "diagnose/host.h"
#include "diagnose/kernel.h"

bool is_undefined_use(const Evidence *evidence)
{
    return evidence->kind == EVIDENCE_UNDEFINED_ADDRESS || evidence->kind == EVIDENCE_UNDEFINED_BRANCH ||
           evidence->kind == EVIDENCE_UNDEFINED_PRINT || evidence->kind == EVIDENCE_UNDEFINED_RESULT;
}

static Excerpt excerpt_read(const Subject *subject, const UndefinedOrigin *origin)
{
    return excerpt_access(subject, origin->at, origin->object.variable.name, false);
}

// A value that is passed to a helper is first used there, but was declared in the kernel.
static int find_declaration(const Subject *subject, const UndefinedOrigin *origin)
{
    const Code *code = subject_code(subject, origin->at);
    const char *name = origin->object.variable.name;
    int declared = syntax_declaration(code, name, code_line(code, origin->at.line).end);
    const LaunchRecord *launch = subject_launch(subject, origin->launch);
    FunctionSyntax kernel;
    if (declared < 0 && launch && syntax_function_named(code, launch->kernel->source_name, &kernel))
        declared = syntax_declaration(code, name, code->tokens[kernel.body].partner - 1);
    return declared;
}

static Finding *explain_variable(const Subject *subject, const UndefinedOrigin *origin)
{
    const PtxVariable *variable = &origin->object.variable;
    // A value with no name is what a helper gave back when it reached its end, as the compiler warned that it could.
    Finding *no_return = variable->name ? NULL : findings_find(subject->diagnosis->findings, FINDING_MISSING_RETURN);
    if (no_return) {
        no_return->severity = SEVERITY_ERROR;
        add_label(no_return, excerpt_statement(subject, origin->at), "it does so when it is called here");
        return no_return;
    }
    Excerpt use = excerpt_name(subject, origin->at, variable->name), declaration = use;
    int declared = variable->name ? find_declaration(subject, origin) : -1;
    if (declared >= 0) declaration = excerpt_token(use.code, declared);
    Finding *finding =
        add_error(subject, FINDING_UNINITIALIZED_READ, declaration, "%s is used before it is given a value",
                  variable->name ? say(subject, "`%s`", variable->name) : "a variable");
    if (declared >= 0) add_label(finding, declaration, "declared here with no value");
    if (span_find(use.code, use.span, variable->name ? variable->name : "") >= 0 || declared < 0)
        add_label(finding, use, "used here");
    FunctionSyntax function;
    bool is_meant_shared =
        variable->rank > 0 && declared >= 0 && syntax_function_around(use.code, declared, &function) &&
        span_find(use.code, (Span){declared, use.code->tokens[function.body].partner}, "__syncthreads") >= 0 &&
        span_find(use.code, code_line(use.code, origin->at.line), "+=") != syntax_operand(use.code, use.span.first).end;
    finding_help(finding, is_meant_shared
                              ? "each thread has its own copy of a plain array: one that the threads fill for each "
                                "other must be `__shared__`"
                              : "a variable does not start at zero: give it its first value where you declare it");
    return finding;
}

static Finding *explain_absent_lane(const Subject *subject, const UndefinedOrigin *origin)
{
    Excerpt where = excerpt_statement(subject, origin->at);
    Finding *finding = add_error(subject, FINDING_UNINITIALIZED_READ, where,
                                 "this shuffle takes a value from a thread that is not taking part");
    add_label(finding, where, "%s gets an undefined value",
              say_thread(subject, origin->launch, origin->block, origin->thread));
    finding_help(finding,
                 "keep all the threads of the warp in the shuffle, and give those with no work a neutral value");
    return finding;
}

// The first store to a shared array in the reading function, if it is under an `if` that has no `else`.
static int find_conditional_store(const Code *code, const char *name, int read)
{
    FunctionSyntax function;
    if (!name || !syntax_function_around(code, read, &function)) return -1;
    for (int i = function.body; i < read; i++) {
        if (!token_is(code, i, name) || !token_is(code, syntax_operand(code, i).end, "=")) continue;
        int control = syntax_enclosing_control(code, i);
        bool has_else = token_is(code, syntax_statement_end(code, token_skip(code, control + 1)), "else");
        // One thread that stores for its warp or its block is not leaving a cell of its own unset.
        bool picks_one = span_find(code, syntax_condition(code, control), "==") >= 0;
        return token_is(code, control, "if") && !has_else && !picks_one ? i : -1;
    }
    return -1;
}

static Finding *explain_shared(const Subject *subject, const UndefinedOrigin *origin)
{
    Excerpt read = excerpt_read(subject, origin);
    int store = find_conditional_store(read.code, origin->object.variable.name, read.span.first);
    Excerpt where = store < 0 ? read : excerpt_of(read.code, syntax_operand(read.code, store));
    const char *element = say_element(subject, &origin->object, origin->offset, 0);
    Finding *finding =
        add_error(subject, FINDING_UNINITIALIZED_READ, where, "%s is read, but no thread has written it", element);
    if (store >= 0) add_label(finding, where, "threads that fail the test leave their cell unset");
    add_label(finding, read, "%s reads %s", say_thread(subject, origin->launch, origin->block, origin->thread),
              element);
    finding_help(finding, "shared memory does not start at zero: every cell that is read needs a value, a neutral one "
                          "where there is no data");
    return finding;
}

static const RuntimeCall *find_filling(const Subject *subject, int object, const RuntimeCall *launch, bool before)
{
    const RuntimeCall *found = NULL;
    FOR_EACH_CALL (call, subject->run)
        if ((call->kind == CALL_COPY || call->kind == CALL_SET) && call->to.object == object &&
            (call < launch) == before && (before || !found))
            found = call;
    return found;
}

// An upload over the very bytes that an earlier line uploaded, with no launch between.
static const RuntimeCall *find_overwriting_upload(const Subject *subject, const RuntimeCall *launch)
{
    FOR_EACH_CALL (first, subject->run) {
        for (const RuntimeCall *second = first + 1;
             first->kind == CALL_COPY && first->to.object && second < launch && second->kind != CALL_LAUNCH; second++)
            if (second->kind == CALL_COPY && second->to.address == first->to.address && second->site != first->site)
                return second;
    }
    return NULL;
}

// `sum[i] += x`, `sum[i] = sum[i] + x` or an atomic.
static bool is_updated_in_place(const Subject *subject, const UndefinedOrigin *origin)
{
    const char *name = origin->object.variable.name;
    const Code *code = subject_code(subject, origin->at);
    Span line = code_line(code, origin->at.line);
    for (int i = line.first; name && i < line.end; i++) {
        int open = token_is(code, i - 1, "&") ? i - 2 : i - 1;
        bool is_atomic = token_is(code, open, "(") && g_str_has_prefix(code_token(code, open - 1)->text, "atomic");
        if (token_is(code, i, name) && (is_atomic || token_is_any(code, syntax_operand(code, i).end, "= += -= *= ++")))
            return true;
    }
    return false;
}

static Finding *explain_partly_filled(const Subject *subject, const UndefinedOrigin *origin, const RuntimeCall *filling)
{
    const char *element = say_element(subject, &origin->object, origin->offset, 0);
    const Evidence *unset = evidence_find(subject->run->evidence, EVIDENCE_UNSET_UPLOAD);
    if (unset && unset->object.id == origin->object.id) {
        Excerpt source = excerpt_argument(subject, subject_call(subject, unset->call), ARGUMENT_SOURCE);
        Finding *finding = add_error(subject, FINDING_UNINITIALIZED_READ, source,
                                     "%s is uploaded before the host has set all of it, and the kernel reads %s",
                                     say_quoted(subject, source, "an array"), element);
        add_label(finding, source, "%s of this were never set", say_count(subject, unset->amount, "byte"));
        finding_help(finding, "memory from `malloc` or `new` does not start at zero: fill all of it before the copy");
        return finding;
    }
    if (filling->rows > 1 || origin->offset + (int64_t)object_element_size(&origin->object, 0) <=
                                 filling->to.offset + (int64_t)filling->size)
        return NULL;
    Excerpt size = excerpt_blamed_size(subject, filling);
    Finding *finding = add_error(
        subject, FINDING_COPY_SIZE, size, "`%s` fills only %s of %s, and the kernel reads beyond them", filling->name,
        say_count(subject, filling->size, "byte"), say_host_object(subject, origin->object.id));
    add_label(finding, size, "the buffer has %s", say_count(subject, origin->object.size, "byte"));
    note_size_of_handle(subject, finding, size);
    finding_help(finding, "work out the size in bytes, from this array's own rows, columns and element size");
    return finding;
}

static Finding *explain_never_filled(const Subject *subject, const UndefinedOrigin *origin, const RuntimeCall *launch)
{
    const RuntimeCall *late = find_filling(subject, origin->object.id, launch, false),
                      *pasted = find_overwriting_upload(subject, launch);
    const char *name = say_host_object(subject, origin->object.id);
    Excerpt where = pasted ? excerpt_argument(subject, pasted, ARGUMENT_DESTINATION)
                           : excerpt_call(subject, late ? late : launch, 0);
    Finding *finding = add_error(subject, FINDING_MISSING_COPY, where,
                                 late && !pasted ? "%s is filled only after the kernel has read it"
                                                 : "the kernel reads %s, but nothing was copied into it",
                                 name);
    add_label(finding, where,
              pasted ? "this is filled a second time instead"
              : late ? "this comes too late"
                     : "launched before the data is on the device");
    label_origin(subject, finding, &origin->object, "allocated here, with no contents");
    finding_help(
        finding,
        "each input needs its own copy to the device before the launch, and the launch must be given that buffer");
    return finding;
}

static Finding *explain_global(const Subject *subject, const UndefinedOrigin *origin)
{
    const LaunchRecord *record = subject_launch(subject, origin->launch);
    const RuntimeCall *launch = record ? subject_call(subject, record->call) : NULL;
    const RuntimeCall *filling = launch ? find_filling(subject, origin->object.id, launch, true) : NULL;
    const AllocationRecord *allocation = run_allocation(subject->run, origin->object.id);
    Excerpt read = excerpt_read(subject, origin);
    const char *element = say_element(subject, &origin->object, origin->offset, 0);
    bool is_sum = is_updated_in_place(subject, origin), is_input = launch && allocation && !allocation->is_managed &&
                                                                   !is_sum && origin->launch == 0 &&
                                                                   !last_download(subject, origin->object.id);

    Finding *finding = filling    ? explain_partly_filled(subject, origin, filling)
                       : is_input ? explain_never_filled(subject, origin, launch)
                                  : NULL;
    if (!finding) {
        finding = add_error(subject, FINDING_UNINITIALIZED_READ, read,
                            !is_sum ? "the kernel reads %s, which nothing has written"
                            : token_is(read.code, read.span.end, "*=")
                                ? "this multiplies %s, which was never given a first value"
                                : "this adds to %s, which was never given a first value",
                            element);
        label_origin(subject, finding, &origin->object, "allocated here, with no contents");
        finding_help(
            finding,
            is_sum
                ? "new memory does not start at zero: clear it before the launch, or sum in a local variable and store "
                  "once"
                : "new memory does not start at zero: check the index, and that whatever should fill this cell does");
    }
    add_label(finding, read, "%s reads %s", say_thread(subject, origin->launch, origin->block, origin->thread),
              element);
    return finding;
}

Finding *explain_undefined(const Subject *subject, const Evidence *evidence)
{
    const UndefinedOrigin *origin = &evidence->origin;
    Finding *finding = origin->from_absent_lane                                  ? explain_absent_lane(subject, origin)
                       : !origin->object.id || origin->object.space == PTX_LOCAL ? explain_variable(subject, origin)
                       : origin->object.space == PTX_SHARED                      ? explain_shared(subject, origin)
                                                                                 : explain_global(subject, origin);
    finding_note(finding, "the undefined value %s",
                 evidence->kind == EVIDENCE_UNDEFINED_RESULT ? "ends up in the results"
                 : evidence->kind == EVIDENCE_UNDEFINED_STORED
                     ? say(subject, "is stored on line %d, but never reaches the host", evidence->site.at.line)
                 : evidence->kind == EVIDENCE_UNDEFINED_ADDRESS
                     ? say(subject, "is used in an address on line %d", evidence->site.at.line)
                 : evidence->kind == EVIDENCE_UNDEFINED_BRANCH
                     ? say(subject, "decides a branch on line %d", evidence->site.at.line)
                     : say(subject, "is printed on line %d", evidence->site.at.line));
    return finding;
}

void explain_unfilled_inputs(const Subject *subject)
{
    const Finding *first = find_spoiler(subject);
    if (!first || first->id < FINDING_GRID_TOO_SMALL || first->id > FINDING_GLOBAL_RACE ||
        evidence_find(subject->run->evidence, EVIDENCE_PARTIAL_LAUNCH))
        return;
    FOR_EACH_EVIDENCE (evidence, subject->run) {
        const UndefinedOrigin *origin = &evidence->origin;
        if (evidence->kind != EVIDENCE_UNDEFINED_RESULT || origin->launch != 0 || !origin->object.is_allocation)
            continue;
        // Threads that go too far read cells that were never meant to be filled, and one in a race may just be early.
        const RuntimeCall *launch = subject_call(subject, subject_launch(subject, 0)->call);
        bool is_filled = find_filling(subject, origin->object.id, launch, true) != NULL;
        uint64_t sure_end = !is_filled                           ? origin->object.size
                            : first->id == FINDING_OUT_OF_BOUNDS ? 0
                                                                 : origin->object.size / 2;
        if ((uint64_t)origin->offset >= sure_end ||
            (object_has_race(subject->run, origin->object.id) && !is_updated_in_place(subject, origin)))
            continue;
        explain_undefined(subject, evidence);
        return;
    }
}

void warn_of_undefined_stores(const Subject *subject)
{
    const Evidence *evidence = evidence_find(subject->run->evidence, EVIDENCE_UNDEFINED_STORED);
    if (evidence && !find_spoiler(subject)) explain_undefined(subject, evidence)->severity = SEVERITY_WARNING;
}
