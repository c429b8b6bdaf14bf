// Runtime calls that must be added: error checks and frees. Their findings need no search.
#include "repair/host.h"

bool is_runtime_call(const Code *code, int token, const char *prefix)
{
    return g_str_has_prefix(code_token(code, token)->text, prefix) && token_is(code, token + 1, "(") &&
           code_token(code, token)->directive < 0;
}

Span size_argument(const Code *code, int call)
{
    const char *name = code_token(code, call)->text;
    int position = g_str_has_prefix(name, "cudaMalloc") ? 1 + (strstr(name, "Pitch") != NULL)
                   : !strstr(name, "2D")                ? 2
                   : strstr(name, "Memset")             ? 3
                                                        : 4;
    return syntax_argument(code, call + 1, position);
}

// `call` as a statement that handles its error: in the student's own macro if `style` is 0 and there is one.
const char *with_error_check(Proposals *proposals, int token, const char *call, int style)
{
    const Code *code = proposals->code;
    FunctionSyntax function = {0};
    syntax_function_around(code, token, &function);
    for (int i = function.body; style == 0 && i < code_token(code, function.body)->partner; i++)
        if (is_runtime_call(code, i, "cuda") && token_is(code, i - 1, "(") && token_is_identifier(code, i - 2) &&
            token_is_any(code, i - 3, "; { }") && syntax_argument_count(code, i - 1) == 1)
            return proposal_text(proposals, "%s(%s);", code_token(code, i - 2)->text, call);
    if (token_is(code, function.name - 1, "cudaError_t"))
        return proposal_text(proposals, "if (cudaError_t failure = %s) return failure;", call);
    return proposal_text(proposals, "if (%s != cudaSuccess) exit(1);", call);
}

// The whole statement, directly inside braces, that holds a token.
Span whole_statement(const Proposals *proposals, int token)
{
    while (token > 0 && (token_is(proposals->code, token, "}") || !proposal_is_boundary(proposals, token))) token--;
    return (Span){token, syntax_statement_end(proposals->code, token)};
}

Edit host_edit(Proposals *proposals, const Slip *slip, FindingId id, Span about, float prior)
{
    Edit edit = edit_new(proposals, slip, about, prior);
    edit.id = id;
    return edit;
}

// Where the last things happen in the function around a token: its last `return`, or else its `}`.
int clean_up_place(const Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    FunctionSyntax function;
    if (!syntax_function_around(code, token, &function)) return -1;
    int end = code_token(code, function.body)->partner, place = end;
    for (int i = function.body + 1; i < end; i = token_skip(code, i))
        if (token_is(code, i, "return") && proposal_is_boundary(proposals, i) && i > token) place = i;
    return place;
}

static void propose_check(Proposals *proposals, int token, int style)
{
    const Code *code = proposals->code;
    Span statement = syntax_statement(code, token);
    Edit edit = host_edit(proposals, &SLIP_UNCHECKED, FINDING_UNCHECKED_ERROR, statement, 1);
    int call = statement.first, after = whole_statement(proposals, token).end;
    while (call < statement.end && !is_runtime_call(code, call, "cuda")) call++;
    if (span_find(code, statement, "<<<") >= 0) {
        edit_insert_statement(proposals, &edit, after, with_error_check(proposals, token, "cudaGetLastError()", style));
    } else if (call == statement.first || token_is(code, call - 1, "=")) {
        const char *handled = with_error_check(
            proposals, token, proposal_quote(proposals, (Span){call, token_skip(code, call + 1)}), style);
        if (call > statement.first + 2)
            handled = proposal_text(proposals, "%s cudaSuccess; %s",
                                    proposal_quote(proposals, (Span){statement.first, call}), handled);
        edit_rewrite(proposals, &edit, (Span){statement.first, statement.end + 1}, handled);
    }
    if (edit.change_count) g_array_append_val(proposals->edits, edit);
}

// The finding points at the allocation, or at the call to a helper that makes it.
static void propose_free(Proposals *proposals, int token, int style)
{
    const Code *code = proposals->code;
    Span statement = syntax_statement(code, token);
    int ampersand = span_find(code, statement, "&"), end = clean_up_place(proposals, token);
    Span pointer =
        ampersand < 0 ? operand_before(code, span_find(code, statement, "=")) : operand_from(code, ampersand + 1);
    const Name *name = span_is_empty(pointer) ? NULL : listing_name_at(proposals->listing, pointer.first);
    if (!name || end < 0) return;
    const char *text = proposal_quote(proposals, pointer);
    FOR_EACH_NAME(member, proposals->listing)
    if (name->kind == NAME_OTHER && pointer.end == pointer.first + 1 && member->is_member &&
        member->kind == NAME_POINTER)
        text = proposal_text(proposals, "%s.%s", name->text, member->text);
    int loop = syntax_enclosing_loop(code, token);
    bool is_pinned =
        span_find(code, statement, "cudaMallocHost") >= 0 || span_find(code, statement, "cudaHostAlloc") >= 0;
    const char *release = proposal_text(proposals, "%s(%s);", is_pinned ? "cudaFreeHost" : "cudaFree", text);
    if (loop >= 0 && token_is(code, pointer.end - 1, "]"))
        release = proposal_text(proposals, "%s %s", proposal_quote(proposals, (Span){loop, token_skip(code, loop + 1)}),
                                release);
    else if (name->scope.end < end || (loop >= 0 && style))
        end = name->scope.end < end ? name->scope.end : syntax_statement_end(code, loop) - 1;
    Edit edit = host_edit(proposals, &SLIP_EARLY_FREE, FINDING_LEAK, statement, 1);
    edit_insert_statement(proposals, &edit, end, release);
    g_array_append_val(proposals->edits, edit);
}

static void propose_return(Proposals *proposals, int token)
{
    FunctionSyntax function;
    if (!syntax_function_around(proposals->code, token - 1, &function) ||
        !token_is(proposals->code, function.name - 1, "cudaError_t"))
        return;
    Edit edit = host_edit(proposals, &SLIP_NO_RETURN, FINDING_MISSING_RETURN, token_span(token), 1);
    edit_insert_statement(proposals, &edit, code_token(proposals->code, function.body)->partner, "return cudaSuccess;");
    g_array_append_val(proposals->edits, edit);
}

void propose_for_finding(Proposals *proposals, const Finding *finding, int style)
{
    for (guint i = 0; i <= finding->labels->len; i++) {
        Location at = i ? g_array_index(finding->labels, Label, i - 1).at : finding->at;
        int token = at.file == proposals->code->file && at.line ? code_token_at(proposals->code, at) : -1;
        if (token < 0) continue;
        if (finding->id == FINDING_UNCHECKED_ERROR) propose_check(proposals, token, style);
        if (finding->id == FINDING_LEAK) propose_free(proposals, token, style);
        if (finding->id == FINDING_MISSING_RETURN) propose_return(proposals, token);
    }
}
