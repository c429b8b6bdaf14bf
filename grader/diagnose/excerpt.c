#include "diagnose/excerpt.h"

#include <string.h>

Excerpt excerpt_of(const Code *code, Span span)
{
    return (Excerpt){code, span, span_is_empty(span) ? (Location){0} : token_location(code, span.first)};
}

Excerpt excerpt_token(const Code *code, int token)
{
    return excerpt_of(code, (Span){token, token + (token >= 0)});
}

static Excerpt not_found(const Subject *subject, Location at)
{
    return (Excerpt){.code = subject_code(subject, at), .at = {at.file, at.line, 0}};
}

Excerpt excerpt_statement(const Subject *subject, Location at)
{
    const Code *code = subject_code(subject, at);
    Span statement = syntax_statement_at(code, at);
    statement.first = MAX(statement.first, code_line(code, at.line).first);
    return span_is_empty(statement) ? not_found(subject, at) : excerpt_of(code, statement);
}

Excerpt excerpt_name(const Subject *subject, Location at, const char *name)
{
    const Code *code = subject_code(subject, at);
    int token = name ? span_find(code, code_line(code, at.line), name) : -1;
    return token < 0 ? excerpt_statement(subject, at) : excerpt_of(code, syntax_operand(code, token));
}

Excerpt excerpt_access(const Subject *subject, Location at, const char *name, bool writes)
{
    const Code *code = subject_code(subject, at);
    Span line = code_line(code, at.line), named = {0}, other = {0};
    int others = 0;
    for (int i = line.first; i < line.end; i++) {
        if (!token_is(code, i, "[") || token_is(code, i - 1, "]")) continue;
        Span operand = syntax_operand(code, i);
        bool is_target =
            token_is_any(code, operand.end, "= += -= *= /= ++ --") || token_is(code, operand.first - 1, "&");
        if (writes ? !is_target : token_is(code, operand.end, "=")) continue;
        if (name && span_find(code, (Span){operand.first, i}, name) >= 0) {
            named = operand;
        } else {
            other = operand;
            others++;
        }
    }
    if (!span_is_empty(named)) return excerpt_of(code, named);
    int bare = name ? span_find(code, line, name) : -1;
    if (bare >= 0 && !token_is(code, bare + 1, "[") && !token_is_any(code, bare + 1, ". ->"))
        return excerpt_token(code, bare);
    return others == 1 ? excerpt_of(code, other) : excerpt_statement(subject, at);
}

Excerpt excerpt_loop_around(const Subject *subject, Location first, Location last)
{
    Excerpt statement = excerpt_statement(subject, first);
    const Code *code = statement.code;
    if (span_is_empty(statement.span)) return statement;
    int loop = token_is_any(code, statement.span.first, "for while")
                   ? statement.span.first
                   : syntax_enclosing_loop(code, statement.span.first);
    while (loop >= 0 && code_token(code, syntax_statement_end(code, loop) - 1)->line < last.line)
        loop = syntax_enclosing_loop(code, loop);
    return loop < 0 ? statement : excerpt_of(code, syntax_statement(code, loop));
}

// The token of an excerpt that is one plain name, or -1.
static int sole_name(Excerpt excerpt)
{
    Span span = syntax_strip_casts(excerpt.code, excerpt.span);
    return span.end == span.first + 1 && token_is_identifier(excerpt.code, span.first) ? span.first : -1;
}

Excerpt excerpt_definition(Excerpt excerpt)
{
    int name = sole_name(excerpt);
    Assignment assignment;
    if (name < 0 || !syntax_last_assignment(excerpt.code, excerpt.code->tokens[name].text, name, &assignment) ||
        span_is_empty(assignment.value))
        return excerpt;
    return excerpt_of(excerpt.code, assignment.value);
}

Excerpt excerpt_loop_bound(Excerpt condition)
{
    Excerpt bound = excerpt_definition(excerpt_token(condition.code, condition.span.end - 1));
    return token_is(condition.code, condition.span.end - 2, "<") && bound.span.end - bound.span.first > 2 ? bound
                                                                                                          : condition;
}

// The name of the function that a frame calls.
static const char *callee_name(const Subject *subject, const RuntimeCall *call, int frame)
{
    if (frame == 0) return call->name;
    const Code *code = subject_code(subject, call->stack[frame - 1]);
    FunctionSyntax function;
    if (!syntax_function_around(code, code_token_at(code, call->stack[frame - 1]), &function)) return "";
    return code->tokens[function.name].text;
}

static int call_bracket(const Subject *subject, const RuntimeCall *call, int frame)
{
    const char *name = callee_name(subject, call, frame);
    return syntax_call_at(subject_code(subject, call->stack[frame]), call->stack[frame], name ? name : "");
}

Excerpt excerpt_call(const Subject *subject, const RuntimeCall *call, int frame)
{
    if (!call) return not_found(subject, (Location){0});
    const Code *code = subject_code(subject, call->stack[frame]);
    LaunchSyntax launch;
    if (frame == 0 && call->kind == CALL_LAUNCH && syntax_launch_at(code, call->stack[0], &launch))
        return excerpt_of(code, (Span){launch.kernel, launch.arguments});
    int open = call_bracket(subject, call, frame);
    return open < 0 ? excerpt_statement(subject, call->stack[frame]) : excerpt_of(code, syntax_operand(code, open));
}

Excerpt excerpt_host_loop(const Subject *subject, const RuntimeCall *call)
{
    Excerpt loop = not_found(subject, (Location){0});
    for (int frame = 0; call && frame < CALL_STACK_DEPTH && call->stack[frame].line && span_is_empty(loop.span);
         frame++) {
        const Code *code = subject_code(subject, call->stack[frame]);
        loop = excerpt_of(code,
                          syntax_statement(code, syntax_enclosing_loop(code, code_token_at(code, call->stack[frame]))));
    }
    return loop;
}

Excerpt excerpt_outermost(const Subject *subject, const RuntimeCall *call)
{
    int frame = 0;
    while (call && frame + 1 < CALL_STACK_DEPTH && call->stack[frame + 1].line) frame++;
    return excerpt_call(subject, call, frame);
}

// Which parameter of the function around it an excerpt is, or -1.
static int parameter_index(Excerpt excerpt)
{
    int name = sole_name(excerpt);
    FunctionSyntax function;
    if (name < 0 || !syntax_function_around(excerpt.code, name, &function)) return -1;
    for (int i = 0; i < syntax_argument_count(excerpt.code, function.parameters); i++)
        if (token_is(excerpt.code, syntax_parameter_name(excerpt.code, &function, i), excerpt.code->tokens[name].text))
            return i;
    return -1;
}

static Excerpt follow_to_callers(const Subject *subject, const RuntimeCall *call, Excerpt argument)
{
    for (int frame = 1; frame < CALL_STACK_DEPTH && call->stack[frame].line; frame++) {
        const Code *code = subject_code(subject, call->stack[frame]);
        int index = parameter_index(argument);
        Span outer = index < 0 ? (Span){0} : syntax_argument(code, call_bracket(subject, call, frame), index);
        if (span_is_empty(outer)) break;
        argument = excerpt_of(code, outer);
    }
    return argument;
}

static int argument_position(const RuntimeCall *call, ArgumentRole role)
{
    bool is_2d = strstr(call->name, "2D") != NULL;
    switch (role) {
    case ARGUMENT_DESTINATION: return 0;
    case ARGUMENT_SOURCE: return is_2d ? 2 : 1;
    case ARGUMENT_SIZE:
        if (call->kind == CALL_ALLOCATE) return strstr(call->name, "Pitch") ? 2 : 1;
        return !is_2d ? 2 : call->kind == CALL_SET ? 3 : 4;
    default: return is_2d ? 6 : strstr(call->name, "Symbol") ? 4 : 3;
    }
}

static Excerpt part_of_call(const Subject *subject, const RuntimeCall *call, int open, int index)
{
    const Code *code = subject_code(subject, call->stack[0]);
    Span span = syntax_argument(code, open, index);
    if (span_is_empty(span)) return not_found(subject, call->stack[0]);
    return follow_to_callers(subject, call, excerpt_of(code, syntax_strip_casts(code, span)));
}

Excerpt excerpt_argument(const Subject *subject, const RuntimeCall *call, ArgumentRole role)
{
    if (!call) return not_found(subject, (Location){0});
    return part_of_call(subject, call, call_bracket(subject, call, 0), argument_position(call, role));
}

static Excerpt part_of_launch(const Subject *subject, const LaunchRecord *launch, bool of_configuration, int index)
{
    const RuntimeCall *call = launch ? subject_call(subject, launch->call) : NULL;
    if (!call) return not_found(subject, (Location){0});
    LaunchSyntax syntax;
    if (!syntax_launch_at(subject_code(subject, call->stack[0]), call->stack[0], &syntax))
        return not_found(subject, call->stack[0]);
    return part_of_call(subject, call, of_configuration ? syntax.configuration : syntax.arguments, index);
}

Excerpt excerpt_launch_part(const Subject *subject, const LaunchRecord *launch, int part)
{
    return part_of_launch(subject, launch, true, part);
}

Excerpt excerpt_kernel_argument(const Subject *subject, const LaunchRecord *launch, int index)
{
    return part_of_launch(subject, launch, false, index);
}

// For `grid.x = ...; grid.y = ...;`, the value given to one member.
static bool find_member_value(Excerpt variable, int axis, Excerpt *value)
{
    int name = sole_name(variable);
    Assignment assignment = {.name = name};
    while (name >= 0 &&
           syntax_last_assignment(variable.code, variable.code->tokens[name].text, assignment.name, &assignment) &&
           token_is(variable.code, assignment.name + 1, ".")) {
        *value = excerpt_of(variable.code, assignment.value);
        if (axis < 0 || code_token(variable.code, assignment.name + 2)->text[0] == "xyz"[axis]) return true;
    }
    return false;
}

static bool is_kernel_argument(const Subject *subject, const LaunchRecord *launch, Excerpt variable)
{
    for (int i = 0; launch && i < launch->kernel->parameter_count; i++) {
        Excerpt argument = excerpt_kernel_argument(subject, launch, i);
        if (argument.code == variable.code && span_equal(variable.code, variable.span, argument.span)) return true;
    }
    return false;
}

Excerpt excerpt_launch_size(const Subject *subject, const LaunchRecord *launch, int part, int axis)
{
    Excerpt written = excerpt_launch_part(subject, launch, part), size;
    if (find_member_value(written, axis, &size)) return size;
    // A variable that the kernel is also given is the size of the data, and not wrong in itself.
    size = is_kernel_argument(subject, launch, written) ? written : excerpt_definition(written);
    if (axis < 0 || span_is_empty(size.span)) return size;

    const Code *code = size.code;
    int open = size.span.first + token_is(code, size.span.first, "dim3");
    if (token_skip(code, open) != size.span.end || !token_opens(code, open)) open = size.span.first - 1;
    bool is_list = token_is_any(code, open, "( {") && code->tokens[open].partner >= size.span.end - 1;
    Span component = is_list ? syntax_argument(code, open, axis) : size.span;
    if (span_is_empty(component)) return size;

    // A size that is computed is worth pointing at; a named constant, such as the tile's, is not.
    Excerpt own = excerpt_of(code, component), computed = excerpt_definition(own);
    return computed.span.end - computed.span.first > 2 ? computed : own;
}

// Where a helper returns what it allocated, the variable that its caller keeps that in.
static Excerpt follow_returned(const Subject *subject, const RuntimeCall *call, Excerpt name)
{
    for (int frame = 1; call && frame < CALL_STACK_DEPTH && call->stack[frame].line; frame++) {
        Excerpt caller = excerpt_call(subject, call, frame);
        if (token_is(caller.code, caller.span.first - 1, "=") &&
            token_is_identifier(caller.code, caller.span.first - 2) &&
            span_find(caller.code, syntax_statement(caller.code, caller.span.first), "cudaError_t") < 0 &&
            sole_name(name) >= 0 && parameter_index(name) < 0 && location_same_line(name.at, call->stack[frame - 1]))
            name = excerpt_of(caller.code, syntax_operand(caller.code, caller.span.first - 2));
    }
    return name;
}

const char *say_host_object(const Subject *subject, int object)
{
    const AllocationRecord *allocation = run_allocation(subject->run, object);
    if (!allocation) return "the buffer";
    const RuntimeCall *call = subject_call(subject, allocation->allocated_by);
    Excerpt name = excerpt_argument(subject, call, ARGUMENT_DESTINATION);
    if (token_is(name.code, name.span.first, "&")) name.span.first++;
    const char *variable = allocation->info.variable.name;
    return say_quoted(subject, follow_returned(subject, call, name),
                      variable ? say(subject, "`%s`", variable) : "the buffer");
}

const char *say_object(const Subject *subject, const ObjectInfo *object)
{
    if (object->variable.name) return say(subject, "`%s`", object->variable.name);
    if (object->is_allocation) return say_host_object(subject, object->id);
    return object->space == PTX_SHARED ? "shared memory" : "an array";
}

uint64_t object_element_size(const ObjectInfo *object, uint64_t access_size)
{
    return object->variable.element_size ? object->variable.element_size : access_size ? access_size : 4;
}

const char *say_element(const Subject *subject, const ObjectInfo *object, int64_t offset, uint64_t access_size)
{
    const PtxVariable *variable = &object->variable;
    int64_t size = (int64_t)object_element_size(object, access_size);
    int64_t index = (offset - (offset < 0 ? size - 1 : 0)) / size;
    if (!variable->name)
        return say(subject, "element %s of %s", say_number(subject, index), say_object(subject, object));
    if (!object->is_allocation && !object->is_dynamic && variable->rank == 0 && object->size == (uint64_t)size)
        return say_object(subject, object);

    const char *subscripts = "";
    for (int axis = MIN(variable->rank, 4) - 1; axis > 0 && index >= 0 && variable->extents[axis]; axis--) {
        subscripts = say(subject, "[%" G_GINT64_FORMAT "]%s", index % variable->extents[axis], subscripts);
        index /= variable->extents[axis];
    }
    return say(subject, "`%s[%" G_GINT64_FORMAT "]%s`", variable->name, index, subscripts);
}

bool is_beside_launch(Excerpt excerpt)
{
    FunctionSyntax function;
    return syntax_function_around(excerpt.code, excerpt.span.first, &function) &&
           span_find(excerpt.code, (Span){function.body, token_skip(excerpt.code, function.body)}, "<<<") >= 0;
}

// A call as the function that launches kernels makes it, perhaps through helpers.
static Excerpt excerpt_beside_launch(const Subject *subject, const RuntimeCall *call)
{
    for (int frame = 0; call && frame < CALL_STACK_DEPTH && call->stack[frame].line; frame++) {
        Excerpt made = excerpt_call(subject, call, frame);
        if (is_beside_launch(made)) return made;
    }
    return excerpt_outermost(subject, call);
}

void label_origin(const Subject *subject, Finding *finding, const ObjectInfo *object, const char *text)
{
    const AllocationRecord *allocation = object->is_allocation ? run_allocation(subject->run, object->id) : NULL;
    if (allocation)
        add_label(finding, excerpt_beside_launch(subject, subject_call(subject, allocation->allocated_by)), "%s", text);
    else
        add_label(finding, excerpt_name(subject, object->variable.at, object->variable.name), "%s", text);
}
