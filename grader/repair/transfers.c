// Data that is not where it is used: a copy, a clearing or a wait that is missing, and a pointer from the wrong side.
// A buffer is known by the text of its pointer, and its twin is the host's array at the other end of a copy.
#include "repair/host.h"

enum { TO, FROM };

static void propose_call(Proposals *proposals, FindingId id, int about, int before, const char *call, float prior)
{
    if (!proposal_is_boundary(proposals, before)) return;
    const Slip *slip = id == FINDING_MISSING_HOST_SYNC    ? &SLIP_NOT_AWAITED
                       : id == FINDING_UNINITIALIZED_READ ? &SLIP_NOT_CLEARED
                       : !strstr(call, "DeviceToHost")    ? &SLIP_NOT_UPLOADED
                                                          : &SLIP_NOT_FETCHED;
    Edit edit = host_edit(proposals, slip, id, syntax_statement(proposals->code, about), prior);
    edit_insert_statement(proposals, &edit, before, with_error_check(proposals, about, call, 0));
    proposal_add(proposals, &edit);
}

// What a call's argument points into, without casts, `&`, subscripts, an offset or `.data()`.
static Span pointer_argument(const Code *code, int open, int index)
{
    Span pointer = syntax_strip_casts(code, syntax_argument(code, open, index));
    if (span_is_empty(pointer)) return pointer;
    pointer.first += token_is(code, pointer.first, "&");
    pointer.end = pointer.first + 1;
    while (token_is_any(code, pointer.end, ". ->") && !token_is(code, pointer.end + 2, "(")) pointer.end += 2;
    return pointer;
}

// The first call of a family, such as "cudaMemcpy", that has a pointer at one end; or -1.
static int find_call(const Code *code, const char *family, int end, Span pointer)
{
    for (int call = 0; call < code->count; call++)
        if (is_runtime_call(code, call, family) && span_equal(code, pointer_argument(code, call + 1, end), pointer))
            return call;
    return -1;
}

static Span find_twin(const Code *code, Span pointer, int likelier_end)
{
    for (int i = 0, end = likelier_end; i < 2; i++, end = !end) {
        int call = find_call(code, "cudaMemcpy", end, pointer);
        if (call >= 0) return pointer_argument(code, call + 1, !end);
    }
    return (Span){0, 0};
}

static bool is_buffer(const Code *code, Span pointer)
{
    int call = find_call(code, "cudaMalloc", TO, pointer);
    return call >= 0 && !token_is(code, call, "cudaMallocHost");
}

static Span outermost_statement(const Proposals *proposals, int token)
{
    while (syntax_enclosing_control(proposals->code, token) >= 0)
        token = syntax_enclosing_control(proposals->code, token);
    return whole_statement(proposals, token);
}

// Missing copies

// How to pass a host variable to a copy of `buffer`, or NULL if it cannot hold that.
static const char *as_host_end(Proposals *proposals, const Name *name, Span buffer, Span size)
{
    const Code *code = proposals->code;
    bool is_one_value = token_is(code, size.first, "sizeof") && operand_from(code, size.first).end == size.end;
    const Name *own = listing_name_at(proposals->listing, buffer.end - 1);
    if (name->is_vector) return proposal_text(proposals, "%s.data()", name->text);
    if (own && g_strcmp0(own->type, name->type) != 0 && !g_str_equal(own->type, "void")) return NULL;
    if (name->kind == NAME_POINTER) return is_buffer(code, token_span(name->token)) ? NULL : name->text;
    return is_one_value && !name->is_loop_counter ? proposal_text(proposals, "&%s", name->text) : NULL;
}

// An array that no copy has yet is the likelier twin, and most of all one with the buffer's name.
static float twin_odds(const Proposals *proposals, const Name *array, Span buffer)
{
    const Code *code = proposals->code;
    if (names_are_kin(array->text, code_token(code, buffer.end - 1)->text)) return 2;
    return span_is_empty(find_twin(code, token_span(array->token), TO)) ? 0.6f : 0.1f;
}

// After the last launch of a function, and after its check for errors.
static int fetching_place(const Proposals *proposals, int launch)
{
    const Code *code = proposals->code;
    int place = outermost_statement(proposals, launch).end;
    while (proposal_is_boundary(proposals, place) && !token_is_any(code, place, "} return")) {
        Span next = whole_statement(proposals, place);
        if (span_find(code, next, "cudaGetLastError") < 0 && span_find(code, next, "cudaPeekAtLastError") < 0 &&
            span_find(code, next, "cudaSuccess") < 0)
            break;
        place = next.end;
    }
    return place;
}

// The first and the last launch after a token, in its function.
static bool find_launches(const Code *code, int token, int *first, int *last)
{
    FunctionSyntax function;
    *first = *last = -1;
    int end = syntax_function_around(code, token, &function) ? code_token(code, function.body)->partner : code->count;
    for (int i = token; i < end; i++) {
        if (!token_is(code, i, "<<<")) continue;
        if (*first < 0) *first = i;
        *last = i;
    }
    return *first >= 0;
}

static void propose_copies(Proposals *proposals, Span pointer, Span size, int first, int last)
{
    const Code *code = proposals->code;
    const char *buffer = proposal_quote(proposals, pointer), *bytes = proposal_quote(proposals, size);
    float need =
        proposal_has_error(proposals, FINDING_MISSING_COPY) || proposal_has_error(proposals, FINDING_UNINITIALIZED_READ)
            ? 1
            : 0.2f;
    bool is_filled = find_call(code, "cudaMem", TO, pointer) >= 0,
         is_fetched = find_call(code, "cudaMemcpy", FROM, pointer) >= 0;
    int fill_at = whole_statement(proposals, first).first, fetch_at = fetching_place(proposals, last);
    int fill_once_at = MAX(outermost_statement(proposals, first).first, whole_statement(proposals, pointer.first).end);
    FOR_EACH_NAME(array, proposals->listing)
    {
        const char *host = as_host_end(proposals, array, pointer, size);
        if (!host) continue;
        float prior = need * twin_odds(proposals, array, pointer);
        const char *upload =
            proposal_text(proposals, "cudaMemcpy(%s, %s, %s, cudaMemcpyHostToDevice)", buffer, host, bytes);
        if (!is_filled && need == 1 && listing_sees(proposals->listing, array, first)) {
            propose_call(proposals, FINDING_MISSING_COPY, first, fill_once_at, upload, is_fetched ? prior / 2 : prior);
            propose_call(proposals, FINDING_MISSING_COPY, first, fill_at, upload, prior / 4);
        }
        // An input that is fetched could only spoil what the program checks against.
        if (is_fetched || (is_filled && need < 1 && *host != '&') || array->is_const || array->scope.end < fetch_at)
            continue;
        propose_call(proposals, FINDING_MISSING_COPY, last,
                     array->token < fetch_at ? fetch_at : whole_statement(proposals, array->token).end,
                     proposal_text(proposals, "cudaMemcpy(%s, %s, %s, cudaMemcpyDeviceToHost)", host, buffer, bytes),
                     is_filled ? prior / 2 : prior);
    }
}

// A buffer may never have been filled, cleared or fetched.
static void propose_for_buffer(Proposals *proposals, int call)
{
    const Code *code = proposals->code;
    Span pointer = syntax_strip_casts(code, syntax_argument(code, call + 1, 0)), size = size_argument(code, call);
    bool unset = proposal_has_error(proposals, FINDING_UNINITIALIZED_READ);
    int first, last;
    if (!token_is(code, pointer.first++, "&") || syntax_argument_count(code, call + 1) != 2 ||
        !find_launches(code, call, &first, &last) ||
        !(unset || proposal_has_error(proposals, FINDING_MISSING_COPY) ||
          proposal_has_error(proposals, FINDING_WRONG_RESULT)))
        return;
    const char *clear = proposal_text(proposals, "cudaMemset(%s, 0, %s)", proposal_quote(proposals, pointer),
                                      proposal_quote(proposals, size));
    propose_call(proposals, FINDING_UNINITIALIZED_READ, first, whole_statement(proposals, call).end, clear,
                 unset ? 1 : 0.4f);
    if (syntax_enclosing_loop(code, first) >= 0)
        propose_call(proposals, FINDING_UNINITIALIZED_READ, first, whole_statement(proposals, first).first, clear,
                     0.5f);
    if (token_is(code, call, "cudaMalloc")) propose_copies(proposals, pointer, size, first, last);
}

static void propose_for_constant(Proposals *proposals, const Name *symbol)
{
    const Code *code = proposals->code;
    int first, last;
    if (span_find(code, syntax_statement(code, symbol->token), "__constant__") < 0 || !span_is_empty(symbol->value) ||
        !find_launches(code, symbol->token, &first, &last))
        return;
    FOR_EACH_NAME(array, proposals->listing)
    {
        const char *host = as_host_end(proposals, array, token_span(symbol->token), (Span){0, 0});
        if (host && array != symbol && listing_sees(proposals->listing, array, first))
            propose_call(
                proposals, FINDING_MISSING_COPY, first, outermost_statement(proposals, first).first,
                proposal_text(proposals, "cudaMemcpyToSymbol(%s, %s, sizeof(%s))", symbol->text, host, symbol->text),
                2 * twin_odds(proposals, array, token_span(symbol->token)));
    }
}

// Sizes

static bool has_size(const Code *code, int call)
{
    return is_runtime_call(code, call, "cudaMalloc") || is_runtime_call(code, call, "cudaMemcpy") ||
           is_runtime_call(code, call, "cudaMemset");
}

// The right size is often written at another call, above all at one for the same buffer.
static void propose_other_sizes(Proposals *proposals, int call)
{
    const Code *code = proposals->code;
    FunctionSyntax function;
    Span size = size_argument(code, call);
    if (span_is_empty(size) || !syntax_function_around(code, call, &function)) return;
    for (int other = function.body; other < code_token(code, function.body)->partner; other++) {
        Span known = has_size(code, other) ? size_argument(code, other) : size;
        if (span_is_empty(known) || span_equal(code, size, known)) continue;
        bool is_shared = false;
        for (int ends = 0; ends < 4; ends++)
            is_shared |= span_equal(code, pointer_argument(code, call + 1, ends / 2),
                                    pointer_argument(code, other + 1, ends % 2));
        Edit edit = host_edit(proposals, &SLIP_WRONG_BYTES,
                              is_runtime_call(code, call, "cudaMalloc") ? FINDING_ANY : FINDING_COPY_SIZE, size,
                              is_shared ? 1.5f : 0.2f);
        edit_rewrite(proposals, &edit, size, proposal_quote(proposals, known));
        proposal_add(proposals, &edit);
    }
}

// Pointers from the wrong side

// Each host array becomes its twin; or one argument becomes any buffer that the launch lacks.
static void propose_device_arguments(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    Span arguments = {open, token_skip(code, open)};
    Edit all = host_edit(proposals, &SLIP_HOST_ARGUMENTS, FINDING_HOST_POINTER, arguments, 2);
    for (int i = 0; i < syntax_argument_count(code, open); i++) {
        Span argument = syntax_argument(code, open, i), pointer = pointer_argument(code, open, i),
             twin = find_twin(code, pointer, FROM);
        const Name *name = listing_name_at(proposals->listing, pointer.first);
        if (is_buffer(code, pointer) || (name && name->kind != NAME_POINTER && argument.end == argument.first + 1))
            continue;
        if (span_find(code, argument, "+") >= 0) argument.end = span_find(code, argument, "+");
        if (!span_is_empty(twin)) edit_rewrite(proposals, &all, argument, proposal_quote(proposals, twin));
        FOR_EACH_NAME(buffer, proposals->listing)
        {
            if (!listing_sees(proposals->listing, buffer, open) || span_find(code, arguments, buffer->text) >= 0 ||
                !is_buffer(code, token_span(buffer->token)))
                continue;
            Edit one = host_edit(proposals, &SLIP_HOST_ARGUMENTS, FINDING_HOST_POINTER, argument, 1);
            edit_rewrite(proposals, &one, argument, buffer->text);
            proposal_add(proposals, &one);
        }
    }
    if (all.change_count) proposal_add(proposals, &all);
}

// `host[i] = device[j];` or the reverse, or a memcpy between the two.
static void propose_copy_for_access(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    Span statement = syntax_statement(code, token), to = operand_before(code, token), from = {token + 1, statement.end};
    if (token_is_any(code, to.first, "for while if")) to.first = token_skip(code, to.first + 1);
    if (token_is(code, token, "=")) statement.first = to.first;
    const char *call;
    if (token_is(code, token, "memcpy"))
        call = proposal_text(proposals, "cudaMemcpy(%s, cudaMemcpyDefault)",
                             proposal_quote(proposals, (Span){token + 2, code_token(code, token + 1)->partner}));
    else if (token_is(code, token - 1, "]") && token_is(code, from.end - 1, "]") &&
             operand_from(code, from.first).end == from.end && to.first < token)
        call = proposal_text(proposals, "cudaMemcpy(&%s, &%s, sizeof %s, cudaMemcpyDefault)",
                             proposal_quote(proposals, to), proposal_quote(proposals, from),
                             proposal_quote(proposals, to));
    else
        return;
    Edit edit = host_edit(proposals, &SLIP_HOST_READ, FINDING_DEVICE_POINTER, statement, 2);
    edit_rewrite(proposals, &edit, (Span){statement.first, statement.end + 1},
                 with_error_check(proposals, token, call, 0));
    proposal_add(proposals, &edit);
}

// Wherever the host follows a buffer's pointer, it may have meant the twin. With none, managed memory serves both.
static void propose_host_view(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const Name *name = listing_name_at(proposals->listing, token);
    int allocation = find_call(code, "cudaMalloc", TO, token_span(token));
    if (!name || allocation < 0 || !token_is(code, allocation, "cudaMalloc")) return;
    int first, last;
    bool is_result = !find_launches(code, token, &first, &last);
    Span twin = find_twin(code, token_span(token), is_result ? FROM : TO);
    const Name *host = listing_name_at(proposals->listing, twin.first);
    Edit edit = host_edit(proposals, &SLIP_HOST_READ, FINDING_DEVICE_POINTER, token_span(token), 4), managed = edit;
    for (int i = token; host && !span_is_empty(twin) && i < (is_result ? name->scope.end : first); i++) {
        bool is_value = token_is(code, i - 1, "*") && !host->rank && !host->is_vector;
        if (token_is(code, i, name->text) && (i == token || token_is(code, i + 1, "[") || is_value))
            edit_rewrite(proposals, &edit, (Span){i - is_value, i + 1}, proposal_quote(proposals, twin));
    }
    if (edit.change_count) proposal_add(proposals, &edit);

    managed.weight = 1;
    edit_rewrite(proposals, &managed, token_span(allocation), "cudaMallocManaged");
    edit_insert_statement(proposals, &managed, outermost_statement(proposals, token).first,
                          with_error_check(proposals, token, "cudaDeviceSynchronize()", 0));
    proposal_add(proposals, &managed);
}

static void propose_for_dereference(Proposals *proposals, const Finding *finding)
{
    const Code *code = proposals->code;
    Span line = finding->at.file == code->file ? code_line(code, finding->at.line) : (Span){0, 0};
    for (int token = line.first; token < line.end; token++) {
        if (token_is_any(code, token, "= memcpy")) propose_copy_for_access(proposals, token);
        propose_host_view(proposals, token);
    }
}

static void propose_at(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    bool launches = token_is(code, token, "<<<");
    if (has_size(code, token)) propose_other_sizes(proposals, token);
    if (is_runtime_call(code, token, "cudaMalloc")) propose_for_buffer(proposals, token);
    if (launches && proposal_has_error(proposals, FINDING_HOST_POINTER))
        propose_device_arguments(proposals, token_skip(code, token));
    if (proposal_has_error(proposals, FINDING_MISSING_HOST_SYNC))
        propose_call(proposals, FINDING_MISSING_HOST_SYNC, token,
                     launches ? whole_statement(proposals, token).end : token, "cudaDeviceSynchronize()",
                     launches                                 ? 2
                     : syntax_enclosing_loop(code, token) < 0 ? 1
                                                              : 0.4f);
}

void propose_transfers(Proposals *proposals)
{
    for (int token = 0; token < proposals->code->count; token++)
        if (!proposals->listing->on_device[token] && proposal_is_suspect(proposals, token))
            propose_at(proposals, token);
    const Finding *dereference = findings_find(proposals->findings, FINDING_DEVICE_POINTER);
    if (dereference) propose_for_dereference(proposals, dereference);
    if (!proposal_has_error(proposals, FINDING_MISSING_COPY)) return;
    FOR_EACH_NAME(name, proposals->listing) propose_for_constant(proposals, name);
}
