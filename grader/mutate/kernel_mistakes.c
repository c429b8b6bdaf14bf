// The mistakes that beginners make in device code: in indexes, guards, loops and synchronisation.
#include "mutate/editor.h"

#define BUILTINS "threadIdx blockIdx blockDim gridDim"

static bool is_builtin(const Code *code, int token)
{
    return token_is_any(code, token, BUILTINS) && token_is(code, token + 1, ".");
}

// Whether a token helps to compute an index: it is in a subscript, in pointer arithmetic, or in an integer's value.
static bool is_in_index(const Editor *editor, int token)
{
    const Code *code = editor->code;
    Span statement = syntax_statement(code, token);
    if (span_find(code, statement, "__shared__") >= 0) return false;
    for (int open = code_token(code, token)->parent; open > statement.first; open = code_token(code, open)->parent)
        if (token_is(code, open, "[")) return true;
    int type = statement.first + token_is(code, statement.first, "const");
    if (token_is_any(code, type, "if for while") || span_find(code, statement, "?") >= 0) return false;
    if (token_is(code, type, "return") || token_is(code, type + 1, "="))
        return span_find(code, statement, "threadIdx") >= 0;
    bool is_address = token_is_any(code, type, "int unsigned size_t long") || token_is(code, type + 1, "*");
    return is_address && span_find(code, (Span){type, token}, "=") >= 0;
}

void mistake_builtin(Editor *editor, int token)
{
    static const char *const confusions[][2] = {{"blockIdx", "threadIdx"},
                                                {"threadIdx", "blockIdx"},
                                                {"blockDim", "gridDim"},
                                                {"gridDim", "blockDim"},
                                                {"blockIdx", "blockDim"}};
    if (!is_builtin(editor->code, token) || !is_in_index(editor, token)) return;
    for (size_t i = 0; i < G_N_ELEMENTS(confusions); i++)
        if (token_is(editor->code, token, confusions[i][0]))
            edit_replace(editor, one_token(token), "%s", confusions[i][1]);
}

// The variable that the function sets to just `threadIdx.axis`, or NULL.
static const char *thread_alias(const Editor *editor, const char *axis)
{
    const Code *code = editor->code;
    Span body = function_body(editor);
    for (int i = body.first; i < body.end; i++)
        if (token_is(code, i + 1, "=") && token_is(code, i + 2, "threadIdx") && token_is(code, i + 4, axis) &&
            token_is_any(code, i + 5, "; ,"))
            return spelling(editor, i);
    return NULL;
}

static bool uses_y_axis(const Code *code)
{
    for (int i = 0; i < code->count; i++)
        if (is_builtin(code, i) && token_is(code, i + 2, "y")) return true;
    return false;
}

void mistake_axis(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is_identifier(code, token) || token_is(code, token + 1, "=") || !is_in_index(editor, token)) return;
    if (is_builtin(code, token) && uses_y_axis(code))
        edit_replace(editor, (Span){token, token + 3}, "%s.%s", spelling(editor, token),
                     token_is(code, token + 2, "x") ? "y" : "x");
    const char *x = thread_alias(editor, "x"), *y = thread_alias(editor, "y");
    if (x && y && (token_is(code, token, x) || token_is(code, token, y)))
        edit_replace(editor, one_token(token), "%s", token_is(code, token, x) ? y : x);
}

void mistake_stride(Editor *editor, int token)
{
    bool multiplies = token_is_any(editor->code, token - 1, "* / %") || token_is(editor->code, token + 1, "*");
    if (multiplies && is_size(editor, token) && is_in_index(editor, token)) edit_swap_size(editor, token);
}

// `row * size + col` becomes `col * size + row`.
void mistake_transposed(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is(code, token - 1, "*") || !token_is(code, token + 1, "+") || !is_size(editor, token) ||
        !is_in_index(editor, token))
        return;
    Span row = syntax_operand(code, token - 2), col = {token + 2, token + 2};
    if (!token_is_any(code, row.first - 1, "[ =")) return;
    while (col.end < code->count && !token_is_any(code, col.end, "] ; , )")) col.end = token_skip(code, col.end);
    bool is_sum = syntax_operand(code, col.first).end < col.end;
    edit_replace(editor, (Span){row.first, col.end}, is_sum ? "(%s) * %s + %s" : "%s * %s + %s", quote(editor, col),
                 spelling(editor, token), quote(editor, row));
}

// Whether a token is the variable of a loop that has a barrier in it, and so steps over tiles.
static bool counts_tiles(const Editor *editor, int token)
{
    CountingLoop loop;
    for (int at = token; (at = syntax_enclosing_loop(editor->code, at)) >= 0;)
        if (counting_loop_at(editor, at, &loop) && token_is(editor->code, token, spelling(editor, loop.variable)))
            return span_find(editor->code, loop.whole, "__syncthreads") >= 0;
    return false;
}

// Drops the term of a sum that holds the block's offset or the tile's.
void mistake_lost_offset(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is_identifier(code, token) || !is_in_index(editor, token)) return;
    if (!token_is(code, token, "blockIdx") && !counts_tiles(editor, token)) return;
    Span term = syntax_operand(code, token);
    while (token_is(code, term.first - 1, "*")) term.first = syntax_operand(code, term.first - 2).first;
    while (token_is(code, term.end, "*")) term.end = syntax_operand(code, term.end + 1).end;
    if (token_is(code, term.end, "+"))
        edit_delete(editor, (Span){term.first, term.end + 1});
    else if (token_is(code, term.first - 1, "+"))
        edit_delete(editor, (Span){term.first - 1, term.end});
}

static bool is_shared_array(const Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is_identifier(code, token) || !token_is(code, token + 1, "[")) return false;
    int first_use = span_find(code, function_body(editor), spelling(editor, token));
    return first_use < token && span_find(code, syntax_statement(code, first_use), "__shared__") >= 0;
}

// Swapping the array's other accesses instead would mend it as well, so the finding may point at those.
void mistake_shared_swapped(Editor *editor, int token)
{
    Span first = {token + 1, token_skip(editor->code, token + 1)};
    if (!is_shared_array(editor, token) || !token_is(editor->code, first.end, "[")) return;
    Span second = {first.end, token_skip(editor->code, first.end)};
    Mutant *mutant = edit_replace(editor, (Span){token, second.end}, "%s%s%s", spelling(editor, token),
                                  quote(editor, second), quote(editor, first));
    for (int i = editor->function.body; i < function_body(editor).end; i++)
        if (token_is(editor->code, i, spelling(editor, token)) && is_shared_array(editor, i))
            accept_span(editor, mutant, one_token(i));
}

// Whether a token is the `<` or `>=` of a test against a size, in an `if` or before a `?`.
static bool is_guard(const Editor *editor, int token)
{
    return token_is_any(editor->code, token, "< >=") && is_size(editor, token + 1) &&
           token_is_any(editor->code, token + 2, "&& || ) ?");
}

void mistake_guard_off_by_one(Editor *editor, int token)
{
    if (!is_guard(editor, token)) return;
    const char *size = spelling(editor, token + 1);
    Span test = {token, token + 2};
    edit_replace(editor, test, "%s %s", token_is(editor->code, token, "<") ? "<=" : ">", size);
    edit_replace(editor, test, "%s %s - 1", spelling(editor, token), size);
}

void mistake_guard_wrong(Editor *editor, int token)
{
    if (!is_guard(editor, token)) return;
    edit_swap_size(editor, token + 1);
    if (token_is_any(editor->code, token + 2, "&& ||"))
        edit_replace(editor, one_token(token + 2), token_is(editor->code, token + 2, "&&") ? "||" : "&&");
    if (token_is(editor->code, token, "<")) edit_replace(editor, one_token(token), ">");
}

// With a guard gone, the finding may point at what it protected.
static void accept_guarded(const Editor *editor, Mutant *mutant, Span head)
{
    Span guarded = {head.first, syntax_statement_end(editor->code, head.first)};
    if (span_find(editor->code, guarded, "return") >= 0) guarded.end = function_body(editor).end - 1;
    accept_span(editor, mutant, guarded);
}

void mistake_guard_missing(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!is_guard(editor, token)) return;
    Span test = {token, token + 2}, head = syntax_statement(code, token);
    while (!token_is_any(code, test.first - 1, "&& || ( = ; { }") && test.first > head.first)
        test.first = token_closes(code, test.first - 1) ? code_token(code, test.first - 1)->partner : test.first - 1;
    if (token_is_any(code, test.end, "&& ||"))
        accept_guarded(editor, edit_delete(editor, (Span){test.first, test.end + 1}), head);
    else if (token_is_any(code, test.first - 1, "&& ||"))
        accept_guarded(editor, edit_delete(editor, (Span){test.first - 1, test.end}), head);

    int body_end = syntax_statement_end(code, head.end);
    if (!token_is(code, head.first, "if") || token_is(code, body_end, "else")) return;
    Span removed = {head.first, token_is(code, head.end, "return") ? body_end : head.end};
    accept_guarded(editor, edit_delete(editor, removed), head);
}

void mistake_kernel_loop(Editor *editor, int token)
{
    CountingLoop loop;
    if (!counting_loop_at(editor, token, &loop)) return;
    guint first = editor->mutants->len;
    edit_loop_range(editor, &loop);
    if (is_size(editor, loop.bound.first)) edit_swap_size(editor, loop.bound.first);
    // A loop that fills an array leaves cells unset, and one with a fixed bound walks off an array.
    bool only_stores = span_find(editor->code, (Span){loop.step.end, loop.whole.end}, "+=") < 0;
    for (guint i = first; i < editor->mutants->len; i++)
        ((Mutant *)editor->mutants->pdata[i])->ids = only_stores
                                                         ? "wrong-result bounds-guard out-of-bounds uninitialized-read"
                                                         : "wrong-result bounds-guard out-of-bounds";
}

// The sum is overwritten, or its terms are added instead of multiplied.
void mistake_operator(Editor *editor, int token)
{
    const Code *code = editor->code;
    Span statement = syntax_statement(code, token);
    if (token_is(code, statement.first, "for")) return;
    if (token_is(code, token, "+=")) edit_replace(editor, one_token(token), "=");
    if (token_is_any(code, token, "* +") && token_is(code, token - 1, "]") && !is_in_index(editor, token))
        edit_replace(editor, one_token(token), token_is(code, token, "*") ? "+" : "*");
}

void mistake_unset_variable(Editor *editor, int token)
{
    const Code *code = editor->code;
    Span statement = syntax_statement(code, token);
    if (!token_is(code, token, "=") || !token_is_any(code, statement.first, "float double")) return;
    int end = token_skip(code, token + 1);
    bool is_zero = token_is(code, token + 1, "{") || *spelling(editor, token + 1) == '0';
    if (!is_zero || !token_is_any(code, end, "; ,")) return;
    accept_uses(editor, edit_delete(editor, (Span){token, end}),
                spelling(editor, syntax_operand(code, token - 1).first));
}

// The finding may point anywhere from the last subscript before the barrier to the first after it.
void mistake_barrier_missing(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is(code, token, "__syncthreads")) return;
    int loop = syntax_enclosing_loop(code, token);
    Span scope = loop < 0 ? function_body(editor) : (Span){loop, syntax_statement_end(code, loop)};
    Span between = one_token(token);
    while (between.first > scope.first && !token_is(code, between.first, "[")) between.first--;
    while (between.end < scope.end && !token_is(code, between.end - 1, "[")) between.end++;
    accept_span(editor, edit_delete_statement(editor, token), between);
}

// Copies the kernel's last guard, as an early return, to before the loop over tiles.
static void return_before_barriers(Editor *editor, int keyword)
{
    const Code *code = editor->code;
    Span loop = {keyword, syntax_statement_end(code, keyword)};
    if (span_find(code, loop, "__syncthreads") < 0 || !token_is(code, loop.end, "if")) return;
    Span condition = syntax_condition(code, loop.end);
    bool returns = token_is(code, condition.end + 1, "return");
    if (span_find(code, condition, returns ? ">=" : "<") < 0) return;
    g_autofree char *test = span_text(code, condition);
    Mutant *mutant =
        edit_replace(editor, one_token(keyword), returns ? "if (%s) return; for" : "if (!(%s)) return; for", test);
    mutant->ids = "barrier-divergence uninitialized-read";
    accept_uses(editor, mutant, "__syncthreads");
}

void mistake_barrier_skipped(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (token_is(code, token, "for")) return_before_barriers(editor, token);
    if (!token_is(code, token, "}") || !token_is(code, token + 1, "__syncthreads")) return;
    int keyword = code_token(code, code_token(code, token)->partner - 1)->partner - 1;
    if (!token_is(code, keyword, "if")) return;
    Span moved = {token, syntax_statement_end(code, token + 1)};
    accept_span(editor, edit_replace(editor, moved, "__syncthreads(); }"), one_token(keyword));
}

void mistake_not_atomic(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is(code, token, "atomicAdd")) return;
    Span address = syntax_argument(code, token + 1, 0), call = {token, token_skip(code, token + 1)};
    bool is_element = token_is(code, address.first, "&");
    edit_replace(editor, call, is_element ? "%s += %s" : "*(%s) += %s",
                 quote(editor, (Span){address.first + is_element, address.end}),
                 quote(editor, syntax_argument(code, token + 1, 1)));
}
