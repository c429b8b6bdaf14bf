// Spreads suspicion from the places that findings name, backwards along what the text shows them to depend on.
#include "repair/names.h"

// The share that passes to each kind of neighbour, and the least that is worth passing on.
static const float TO_STATEMENT = 0.8f, TO_DEFINITION = 0.75f, TO_CALLEE = 0.7f, TO_CONTROL = 0.6f, TO_CALLER = 0.45f,
                   TO_SIBLING = 0.3f, NEGLIGIBLE = 0.04f;

static void suspect_span(Listing *listing, Span span, float weight);

static Span statement_or_directive(const Code *code, int token)
{
    int directive = code_token(code, token)->directive;
    if (directive < 0) return syntax_statement(code, token);
    Span span = {directive, token};
    while (span.end < code->count && code_token(code, span.end)->directive == directive) span.end++;
    return span;
}

// Whether this use of a variable may change it or, for a pointer, what it points to.
static bool may_write(const Code *code, int token)
{
    int after = token + 1;
    while (token_is_any(code, after, "[ .")) after = token_is(code, after, ".") ? after + 2 : token_skip(code, after);
    int open = code_token(code, token)->parent;
    return token_is_any(code, after, "= += -= *= /= >>= <<= ++ --") || token_is_any(code, token - 1, "++ -- &") ||
           (open == token - 1 && g_str_has_prefix(code_token(code, open - 1)->text, "cudaMem"));
}

static void suspect_calls(Listing *listing, const Name *parameter, float weight)
{
    const Code *code = listing->code;
    int open = code_token(code, parameter->token)->parent, position = 0;
    while (position < syntax_argument_count(code, open) &&
           !span_holds(syntax_argument(code, open, position), parameter->token))
        position++;
    for (int i = open; i < code->count; i++) {
        if (!token_is(code, i, code_token(code, open - 1)->text)) continue;
        int arguments = i + 1;
        while (arguments < code->count && !token_is_any(code, arguments, "( ;"))
            arguments = token_skip(code, arguments);
        if (token_is(code, arguments, "(")) suspect_span(listing, syntax_argument(code, arguments, position), weight);
    }
}

static void suspect_launches(Listing *listing, float weight)
{
    const Code *code = listing->code;
    for (int i = 0; i < code->count; i++)
        if (token_is(code, i, "<<<")) suspect_span(listing, (Span){i, code_token(code, i)->partner}, weight);
}

static void suspect_origin(Listing *listing, int token, float weight)
{
    const Code *code = listing->code;
    const Name *name = listing_name_at(listing, token);
    const char *text = code_token(code, token)->text;
    FunctionSyntax callee;
    if (listing_is_builtin(listing, token)) suspect_launches(listing, weight * TO_CALLER);
    if (name && name->is_parameter)
        suspect_calls(listing, name,
                      weight * (listing->on_device[token] && name->role != ROLE_EITHER ? TO_CALLER : TO_DEFINITION));
    if (name) {
        for (int i = name->token; i < name->scope.end; i++)
            if (i == name->token ? !name->is_parameter : token_is(code, i, text) && may_write(code, i))
                suspect_span(listing, statement_or_directive(code, i),
                             weight * (name->is_constant ? TO_SIBLING : TO_DEFINITION));
    } else if (token_is(code, token + 1, "(") && syntax_function_named(code, text, &callee)) {
        suspect_span(listing, (Span){callee.body, code_token(code, callee.body)->partner}, weight * TO_CALLEE);
    } else if (token_is(code, token + 1, "(") && listing->on_device[token]) {
        for (int i = 0; i < token; i++)
            if (token_is(code, i, text) && token_is(code, i - 1, "define"))
                suspect_span(listing, statement_or_directive(code, i), weight * TO_CALLEE);
    }
}

static void suspect_span(Listing *listing, Span span, float weight)
{
    if (weight < NEGLIGIBLE || span_is_empty(span)) return;
    const Code *code = listing->code;
    g_autoptr(GArray) raised = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = span.first; i < span.end; i++) {
        if (listing->focus[i] >= weight) continue;
        listing->focus[i] = weight;
        if (token_is_identifier(code, i)) g_array_append_val(raised, i);
    }
    for (guint i = 0; i < raised->len; i++) suspect_origin(listing, g_array_index(raised, int, i), weight);
    int control = raised->len ? syntax_enclosing_control(code, span.first) : -1;
    if (control >= 0) suspect_span(listing, (Span){control, token_skip(code, control + 1)}, weight * TO_CONTROL);
}

// An early return guards all that follows it.
static void suspect_function(Listing *listing, int token, float weight)
{
    const Code *code = listing->code;
    FunctionSyntax function;
    if (!listing->on_device[token] || !syntax_function_around(code, token, &function)) return;
    for (int i = function.body; i < token; i++) {
        int control = token_is_any(code, i, "return continue") ? syntax_enclosing_control(code, i) : -1;
        if (control >= 0) suspect_span(listing, (Span){control, i + 1}, weight * TO_CONTROL);
    }
    suspect_span(listing, (Span){function.body, code_token(code, function.body)->partner}, weight * TO_SIBLING);
}

void listing_suspect(Listing *listing, Location at, int length, float weight)
{
    const Code *code = listing->code;
    int first = at.file == code->file && at.line ? code_token_at(code, at) : -1;
    if (first < 0) return;
    Span marked = {first, first};
    while (marked.end < code->count && code_token(code, marked.end)->offset < code_token(code, first)->offset + length)
        marked.end++;
    suspect_span(listing, marked, weight);
    suspect_span(listing, statement_or_directive(code, first), length ? weight * TO_STATEMENT : weight);
    suspect_function(listing, first, weight);
}

void listing_suspect_only(Listing *listing, Span span, float weight)
{
    for (int i = span.first; i < span.end; i++) listing->focus[i] = MAX(listing->focus[i], weight);
}
