#include "diagnose/calls.h"

uint64_t bytes_moved(const RuntimeCall *call)
{
    return call->size * MAX(call->rows, 1);
}

int lab_array_of(const RuntimeCall *call)
{
    return call->kind == CALL_COPY ? MAX(call->to.argument, call->from.argument) : -1;
}

int device_object_of(const RuntimeCall *call)
{
    return MAX(call->to.object, call->from.object);
}

const RuntimeCall *next_at_site(const Subject *subject, const RuntimeCall *call)
{
    FOR_EACH_CALL (other, subject->run)
        if (other > call && other->site == call->site) return other;
    return NULL;
}

bool is_first_at_site(const Subject *subject, const RuntimeCall *call)
{
    FOR_EACH_CALL (other, subject->run)
        if (other->site == call->site) return other == call;
    return false;
}

const RuntimeCall *last_of_kind(const Subject *subject, CallKind kind)
{
    const RuntimeCall *last = NULL;
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == kind) last = call;
    return last;
}

const KernelArgument *kernel_argument(const LaunchRecord *launch, guint index)
{
    return &g_array_index(launch->arguments, KernelArgument, index);
}

bool find_same_arguments(const Subject *subject, const LaunchRecord *launch, int object, Excerpt same[2])
{
    for (guint second = 1; launch && second < launch->arguments->len; second++) {
        for (guint first = 0; first < second; first++) {
            const KernelArgument *given = kernel_argument(launch, first);
            if (given->pointer.object != object || given->value != kernel_argument(launch, second)->value) continue;
            same[0] = excerpt_kernel_argument(subject, launch, (int)first);
            same[1] = excerpt_kernel_argument(subject, launch, (int)second);
            return true;
        }
    }
    return false;
}

static bool is_pinned(const Subject *subject, int object)
{
    const AllocationRecord *allocation = run_allocation(subject->run, object);
    return allocation && allocation->is_pinned;
}

const RuntimeCall *last_download(const Subject *subject, int object)
{
    const RuntimeCall *last = NULL;
    FOR_EACH_CALL (call, subject->run)
        if (call->kind == CALL_COPY && call->from.object && !is_pinned(subject, call->from.object) &&
            (!call->to.object || is_pinned(subject, call->to.object)) && (!object || call->from.object == object))
            last = call;
    return last;
}

static bool moves_whole_array(const Subject *subject, const RuntimeCall *call)
{
    int parameter = lab_array_of(call);
    return call->kind == CALL_COPY && call->error == 0 &&
           (parameter < 0 || bytes_moved(call) == subject->tried->data->arguments[parameter].size);
}

static bool is_sibling(const RuntimeCall *call, const RuntimeCall *other)
{
    return other->site != call->site && other->kind == call->kind &&
           location_same_line(other->stack[0], call->stack[0]);
}

bool has_sibling(const Subject *subject, const RuntimeCall *call)
{
    FOR_EACH_CALL (other, subject->run)
        if (is_sibling(call, other)) return true;
    return false;
}

// Whether a helper's call served another caller well, so that the helper is not at fault.
static bool serves_others(const Subject *subject, const RuntimeCall *call)
{
    FOR_EACH_CALL (other, subject->run) {
        if (!is_sibling(call, other)) continue;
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
    bool is_in_helper = location_same_line(size.at, call->stack[0]);
    if (call->stack[1].line && is_in_helper && serves_others(subject, call)) return excerpt_call(subject, call, 1);
    // A function that does all the work on the device is given a count of elements, and makes bytes of it itself.
    if (!is_in_helper && !subject->tried && call->stack[1].line && location_same_line(size.at, call->stack[1]) &&
        is_beside_launch(excerpt_call(subject, call, 0)))
        return excerpt_call(subject, call, 0);
    if (!is_in_helper && call->kind == CALL_COPY && subject->tried && has_sibling(subject, call) &&
        !serves_others(subject, call))
        return excerpt_call(subject, call, 0);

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

bool is_size_of_handle(Excerpt size)
{
    const Code *code = size.code;
    Span operand = syntax_strip_casts(code, (Span){size.span.first + 1, size.span.end});
    if (!token_is(code, size.span.first, "sizeof") || operand.end != operand.first + 1) return false;
    const char *name = code_token(code, operand.first)->text;
    int declared = syntax_declaration(code, name, operand.first),
        use = span_find(code, syntax_statement(code, operand.first), name);
    if (declared < 0 || (token_is(code, use - 1, "&") && !token_is(code, use + 1, "["))) return false;
    if (token_is(code, declared + 1, "[")) return token_is(code, code_token(code, declared)->parent, "(");
    return token_is(code, declared - 1, "*") || span_find(code, syntax_statement(code, declared), "vector") >= 0;
}

void note_size_of_handle(const Subject *subject, Finding *finding, Excerpt size)
{
    if (is_size_of_handle(size))
        finding_note(finding, "`%s` is the size of the variable itself, not of the elements that it points to",
                     say_excerpt(subject, size));
}

void for_each_pointer_step(const Subject *subject, void (*check)(const Subject *subject, const PointerStep *step))
{
    FOR_EACH_CALL (call, subject->run) {
        const RuntimeCall *next =
            call->kind == CALL_LAUNCH && is_first_at_site(subject, call) ? next_at_site(subject, call) : NULL;
        const LaunchRecord *first = subject_launch(subject, call->launch),
                           *second = next ? subject_launch(subject, next->launch) : NULL;
        for (guint i = 0; first && second && first->kernel == second->kernel && i < first->arguments->len; i++) {
            const Pointer *before = &kernel_argument(first, i)->pointer, *after = &kernel_argument(second, i)->pointer;
            if (before->object && before->object == after->object)
                check(subject, &(PointerStep){first, second, (int)i, after->offset - before->offset});
        }
    }
}
