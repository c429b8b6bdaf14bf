// The mistakes that beginners make in host code: in launches, copies, error checks and frees.
#include "mutate/editor.h"

#define FLAT_COPIES "cudaMemcpy cudaMemcpyAsync"
#define COPIES FLAT_COPIES " cudaMemcpy2D"
#define ALLOCATIONS "cudaMalloc cudaMallocManaged cudaMallocHost cudaMallocPitch"

// What a lone name was set to, or else the span itself.
static Span value_of(const Editor *editor, Span span)
{
    Assignment assignment;
    bool is_name = span.end == span.first + 1 && token_is_identifier(editor->code, span.first);
    if (is_name && syntax_last_assignment(editor->code, spelling(editor, span.first), span.first, &assignment))
        return assignment.value;
    return span;
}

// The value of one part of the launch whose `<<<` is `token`, without any `dim3(...)` around it.
static Span launch_part(const Editor *editor, int token, int part)
{
    if (!token_is(editor->code, token, "<<<")) return (Span){0};
    Span value = value_of(editor, syntax_argument(editor->code, token, part));
    return token_is(editor->code, value.first, "dim3") ? (Span){value.first + 2, value.end - 1} : value;
}

// How many sides such a value lists: 0 if it is a plain number.
static int side_count(const Editor *editor, Span value)
{
    bool is_list = !span_is_empty(value) && token_is_any(editor->code, value.first - 1, "( {");
    return is_list ? syntax_argument_count(editor->code, value.first - 1) : 0;
}

// `(n + width - 1) / width` becomes `n / width`.
void mistake_grid_rounded_down(Editor *editor, int token)
{
    const Code *code = editor->code;
    Span grid = launch_part(editor, token, LAUNCH_PART_GRID);
    for (int open = grid.first; open < grid.end; open++) {
        Span sum = {open, token_skip(code, open)};
        int plus = span_find(code, sum, "+");
        if (!token_is(code, open, "(") || !token_is(code, sum.end, "/") || plus < 0) continue;
        accept_span(editor, edit_replace(editor, sum, "%s", quote(editor, (Span){open + 1, plus})), one_token(token));
    }
}

void mistake_grid_swapped(Editor *editor, int token)
{
    Span grid = launch_part(editor, token, LAUNCH_PART_GRID);
    if (side_count(editor, grid) < 2) return;
    Span x = syntax_argument(editor->code, grid.first - 1, 0), y = syntax_argument(editor->code, grid.first - 1, 1);
    Mutant *mutant = edit_replace(editor, (Span){x.first, y.end}, "%s, %s", quote(editor, y), quote(editor, x));
    accept_span(editor, mutant, one_token(token));
}

void mistake_block_invalid(Editor *editor, int token)
{
    Span block = launch_part(editor, token, LAUNCH_PART_BLOCK);
    if (span_is_empty(block)) return;
    int sides = side_count(editor, block);
    accept_span(editor, edit_replace(editor, block, sides > 1 ? "64, 64" : "2048"), one_token(token));
    if (sides < 2) return;
    Span plane = {block.first, syntax_argument(editor->code, block.first - 1, 1).end};
    accept_span(editor, edit_replace(editor, block, "%s, 0", quote(editor, plane)), one_token(token));
}

// The `sizeof(T)` of a product with the `*` beside it, or an empty span.
static Span sizeof_factor(const Editor *editor, Span product)
{
    int at = span_find(editor->code, product, "sizeof"), end = token_skip(editor->code, at + 1);
    if (at < 0) return (Span){0};
    if (at > product.first) return (Span){at - 1, end};
    return end < product.end ? (Span){at, end + 1} : (Span){0};
}

void mistake_shared_size(Editor *editor, int token)
{
    Span factor = sizeof_factor(editor, launch_part(editor, token, LAUNCH_PART_SHARED));
    if (span_is_empty(factor)) return;
    Mutant *mutant = edit_delete(editor, factor);
    accept_span(editor, mutant, one_token(token));
    int declaration = span_find(editor->code, (Span){0, editor->code->count}, "__shared__");
    if (declaration >= 0) accept_span(editor, mutant, one_token(declaration));
}

// The token that names the array in a pointer argument such as `(void **)&d_a` or `xs + i * cols`.
static int pointer_name(const Editor *editor, int open, int index)
{
    int name = syntax_strip_casts(editor->code, syntax_argument(editor->code, open, index)).first;
    return name + token_is(editor->code, name, "&");
}

static bool is_lab_array(const Editor *editor, int token)
{
    const Signature *signature = &editor->lab->signature;
    for (int i = 0; i < signature->count; i++) {
        int name = syntax_parameter_name(editor->code, &editor->function, i);
        if (signature->parameters[i].role != PARAMETER_SCALAR && token_is(editor->code, token, spelling(editor, name)))
            return token_is(editor->code, editor->function.name, signature->name);
    }
    return false;
}

// The lab's array that the function copies to or from a device buffer, or NULL.
static const char *host_twin(const Editor *editor, int buffer)
{
    Span body = function_body(editor);
    for (int call = body.first; call < body.end; call++) {
        if (!token_is_any(editor->code, call, FLAT_COPIES)) continue;
        for (int end = 0; end < 2; end++) {
            int twin = pointer_name(editor, call + 1, 1 - end);
            if (token_is(editor->code, pointer_name(editor, call + 1, end), spelling(editor, buffer)) &&
                is_lab_array(editor, twin))
                return spelling(editor, twin);
        }
    }
    return NULL;
}

void mistake_host_pointer(Editor *editor, int token)
{
    if (!token_is(editor->code, token, "<<<")) return;
    int open = token_skip(editor->code, token);
    for (int i = 0; i < syntax_argument_count(editor->code, open); i++) {
        int buffer = pointer_name(editor, open, i);
        const char *twin = host_twin(editor, buffer);
        if (twin) edit_replace(editor, syntax_operand(editor->code, buffer), "%s", twin);
    }
}

static bool is_download(const Editor *editor, int call)
{
    return span_find(editor->code, syntax_statement(editor->code, call), "cudaMemcpyDeviceToHost") >= 0;
}

// The host reads the device's buffer itself.
void mistake_device_pointer(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is(code, token, "cudaMemcpy") || !is_download(editor, token)) return;
    const char *to = quote(editor, syntax_argument(code, token + 1, 0));
    const char *from = quote(editor, syntax_argument(code, token + 1, 1));
    const char *bytes = quote(editor, syntax_argument(code, token + 1, 2));
    Span copy = syntax_statement(code, token);
    edit_replace(editor, copy, "memcpy(%s, %s, %s)", to, from, bytes);
    edit_replace(editor, copy, "for (size_t at = 0; at < %s / sizeof *(%s); at++) (%s)[at] = (%s)[at]", bytes, from, to,
                 from);
}

static bool launch_loop_at(const Editor *editor, int keyword, CountingLoop *loop)
{
    return counting_loop_at(editor, keyword, loop) && span_find(editor->code, loop->whole, "<<<") >= 0;
}

// `xs + i * cols` gets another stride, none, or one in bytes.
void mistake_host_offset(Editor *editor, int token)
{
    const Code *code = editor->code;
    CountingLoop loop;
    if (!token_is(code, token + 1, "*") || !is_size(editor, token + 2) ||
        !launch_loop_at(editor, syntax_enclosing_loop(code, token), &loop) ||
        !token_is(code, token, spelling(editor, loop.variable)))
        return;
    Span product = {token, token + 3};
    edit_swap_size(editor, token + 2);
    edit_replace(editor, product, "%s", spelling(editor, token));
    edit_replace(editor, product, "%s * sizeof(float)", quote(editor, product));
    if (token_is(code, token - 1, "+")) edit_delete(editor, (Span){token - 1, product.end});
}

void mistake_launch_loop(Editor *editor, int token)
{
    CountingLoop loop;
    if (!launch_loop_at(editor, token, &loop)) return;
    edit_loop_range(editor, &loop);
    edit_replace(editor, loop.step, "%s += 2", spelling(editor, loop.variable));
}

void mistake_copy_direction(Editor *editor, int token)
{
    if (token_is(editor->code, token, "cudaMemcpyHostToDevice"))
        edit_replace(editor, one_token(token), "cudaMemcpyDeviceToHost");
    if (token_is(editor->code, token, "cudaMemcpyDeviceToHost"))
        edit_replace(editor, one_token(token), "cudaMemcpyHostToDevice");
}

// A size in elements instead of bytes, or the size of another array.
static void edit_byte_count(Editor *editor, Span size)
{
    const Code *code = editor->code;
    Span value = value_of(editor, size), factor = sizeof_factor(editor, value);
    if (span_is_empty(factor)) return;
    edit_replace(editor, size, "%s%s", quote(editor, (Span){value.first, factor.first}),
                 quote(editor, (Span){factor.end, value.end}));
    for (int i = size.first; i < size.end; i++)
        if (is_size(editor, i)) edit_swap_size(editor, i);
    for (int name = editor->function.body; value.first != size.first && name < size.first; name++)
        if (token_is(code, name + 1, "=") && token_is(code, name - 1, "size_t") &&
            span_find(code, syntax_statement(code, name), "sizeof") >= 0)
            edit_replace(editor, size, "%s", spelling(editor, name));
}

void mistake_copy_size(Editor *editor, int token)
{
    if (token_is_any(editor->code, token, FLAT_COPIES))
        edit_byte_count(editor, syntax_argument(editor->code, token + 1, 2));
}

// Accepts each line on which one of `calls` is given the buffer.
static void accept_calls_on(const Editor *editor, Mutant *mutant, const char *calls, int buffer)
{
    Span body = function_body(editor);
    for (int i = body.first; i < body.end; i++)
        if (token_is_any(editor->code, i, calls) &&
            span_find(editor->code, syntax_statement(editor->code, i), spelling(editor, buffer)) >= 0)
            accept_span(editor, mutant, one_token(i));
}

void mistake_allocation_size(Editor *editor, int token)
{
    if (!token_is(editor->code, token, "cudaMalloc")) return;
    guint first = editor->mutants->len;
    edit_byte_count(editor, syntax_argument(editor->code, token + 1, 1));
    for (guint i = first; i < editor->mutants->len; i++)
        accept_calls_on(editor, editor->mutants->pdata[i], COPIES " cudaMemset cudaMemsetAsync",
                        pointer_name(editor, token + 1, 0));
}

// With the call that fills or empties a buffer gone, the finding may point at its allocation or at the launch.
static Mutant *delete_buffer_call(Editor *editor, int call, int argument)
{
    Mutant *mutant = edit_delete_statement(editor, call);
    accept_calls_on(editor, mutant, ALLOCATIONS, pointer_name(editor, call + 1, argument));
    accept_uses(editor, mutant, "<<<");
    return mutant;
}

void mistake_copy_missing(Editor *editor, int token)
{
    if (!token_is_any(editor->code, token, COPIES)) return;
    int source = token_is(editor->code, token, "cudaMemcpy2D") ? 2 : 1;
    Mutant *mutant = delete_buffer_call(editor, token, is_download(editor, token) ? source : 0);
    if (mutant && !is_download(editor, token)) mutant->ids = "missing-copy uninitialized-read";
}

// The kernel's line that first uses the uncleared memory is a right place too.
void mistake_clear_missing(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is_any(code, token, "cudaMemset cudaMemsetAsync")) return;
    Mutant *mutant = delete_buffer_call(editor, token, 0);
    for (int i = 0; i < code->count; i++)
        if (token_is_any(code, i, "atomicAdd +=")) accept_span(editor, mutant, one_token(i));
}

void mistake_wait_missing(Editor *editor, int token)
{
    if (token_is_any(editor->code, token, "cudaDeviceSynchronize cudaStreamSynchronize"))
        edit_delete_statement(editor, token);
}

void mistake_call_unchecked(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is_any(code, token, ALLOCATIONS " " COPIES) || !editor->lab->points.error_handling) return;
    Span statement = syntax_statement(code, token);
    if (statement.first == token - 2 && token_is(code, token - 1, "("))
        edit_replace(editor, statement, "%s", quote(editor, syntax_operand(code, token)));
}

void mistake_launch_unchecked(Editor *editor, int token)
{
    if (token_is_any(editor->code, token, "cudaGetLastError cudaPeekAtLastError") && editor->lab->points.error_handling)
        edit_delete_statement(editor, token);
}

static bool is_scored_free(const Editor *editor, int token)
{
    return token_is_any(editor->code, token, "cudaFree cudaFreeHost") && editor->lab->points.frees;
}

void mistake_free_missing(Editor *editor, int token)
{
    if (!is_scored_free(editor, token)) return;
    Mutant *mutant = edit_delete_statement(editor, token);
    int buffer = pointer_name(editor, token + 1, 0), first_allocation = 0;
    accept_calls_on(editor, mutant, ALLOCATIONS, buffer);
    accept_uses(editor, mutant, "return");
    // Where a helper or a constructor allocates, its line and its callers' are right too.
    while (first_allocation < token && !token_is_any(editor->code, first_allocation, ALLOCATIONS)) first_allocation++;
    if (first_allocation > editor->function.body) return;
    accept_span(editor, mutant, one_token(first_allocation));
    accept_calls_on(editor, mutant, "&", buffer);
}

// A buffer is freed twice, or the lab's array is freed in its place.
void mistake_free_wrong(Editor *editor, int token)
{
    if (!is_scored_free(editor, token)) return;
    Span statement = syntax_statement(editor->code, token);
    edit_replace(editor, statement, "%s; %s", quote(editor, statement), quote(editor, statement));
    int buffer = pointer_name(editor, token + 1, 0);
    const char *twin = host_twin(editor, buffer);
    if (twin) edit_replace(editor, one_token(buffer), "(void *)%s", twin);
}

// The free of the result's buffer moves to before the copy that reads it.
void mistake_free_early(Editor *editor, int token)
{
    const Code *code = editor->code;
    if (!token_is(code, token, "cudaMemcpy") || !is_download(editor, token) || syntax_enclosing_loop(code, token) >= 0)
        return;
    const char *buffer = spelling(editor, pointer_name(editor, token + 1, 1));
    for (int call = token; call < function_body(editor).end; call++) {
        if (!token_is(code, call, "cudaFree") || !token_is(code, call + 2, buffer)) continue;
        Span copy = syntax_statement(code, token), release = syntax_statement(code, call);
        edit_replace(editor, (Span){copy.first, release.end + 1}, "%s; %s", quote(editor, release),
                     quote(editor, (Span){copy.first, release.first}));
    }
}
