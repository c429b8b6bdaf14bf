// Mistakes in host code: the launch's shape, the sizes and directions of copies, and calls that are missing or
// misplaced.
#include "repair/host.h"

static void propose_call(Proposals *proposals, FindingId id, int about, int before, const char *call, float prior)
{
    if (!proposal_is_boundary(proposals, before)) return;
    const Slip *slip = id == FINDING_MISSING_HOST_SYNC    ? &SLIP_NOT_AWAITED
                       : id == FINDING_UNINITIALIZED_READ ? &SLIP_NOT_CLEARED
                       : strstr(call, "HostToDevice")     ? &SLIP_NOT_UPLOADED
                                                          : &SLIP_NOT_FETCHED;
    Edit edit = host_edit(proposals, slip, id, syntax_statement(proposals->code, about), prior);
    edit_insert_statement(proposals, &edit, before, with_error_check(proposals, about, call, 0));
    proposal_add(proposals, &edit);
}

static void propose_rounding_up(Proposals *proposals, int slash)
{
    const Code *code = proposals->code;
    Span divisor = operand_from(code, slash + 1), dividend = operand_before(code, slash);
    dividend.first = product_around(code, dividend).first;
    if (span_is_empty(divisor) || span_is_empty(dividend) || token_is(code, divisor.first, "sizeof")) return;
    const char *by = proposal_quote(proposals, divisor), *amount = proposal_quote(proposals, dividend);
    Span inner = syntax_strip_casts(code, dividend);
    bool rounds = span_find(code, inner, "-") >= 0 || token_is(code, divisor.end, "+") ||
                  span_find(code, divisor, "float") >= 0 || span_find(code, divisor, "double") >= 0;
    Edit edit = edit_new(proposals, &SLIP_ROUNDED_DOWN, (Span){dividend.first, divisor.end}, rounds ? 0.05f : 1.6f);
    edit_rewrite(proposals, &edit, dividend, proposal_text(proposals, "(%s + %s - 1)", amount, by));
    proposal_add(proposals, &edit);
}

static void propose_swapped_arguments(Proposals *proposals, const Slip *slip, FindingId id, int open, float prior)
{
    const Code *code = proposals->code;
    Span first = syntax_argument(code, open, 0), second = syntax_argument(code, open, 1);
    if (span_is_empty(first) || span_is_empty(second) || span_equal(code, first, second)) return;
    Edit edit = host_edit(proposals, slip, id, (Span){first.first, second.end}, prior);
    edit_rewrite(proposals, &edit, first, proposal_quote(proposals, second));
    edit_rewrite(proposals, &edit, second, proposal_quote(proposals, first));
    proposal_add(proposals, &edit);
}

// Every side that is too long becomes 16 or 32, or a single one 256.
static void propose_smaller_block(Proposals *proposals, Span sides)
{
    const Code *code = proposals->code;
    static const char *const lengths[] = {"16", "32", "256"};
    for (size_t length = 0; length < G_N_ELEMENTS(lengths); length++) {
        Edit edit = host_edit(proposals, &SLIP_BLOCK_TOO_LARGE, FINDING_LAUNCH_INVALID, sides, 1);
        for (int i = sides.first; i < sides.end; i++)
            if (code_token(code, i)->kind == TOKEN_NUMBER &&
                g_ascii_strtod(code_token(code, i)->text, NULL) > g_ascii_strtod(lengths[length], NULL))
                edit_rewrite(proposals, &edit, token_span(i), lengths[length]);
        if (edit.change_count) proposal_add(proposals, &edit);
    }
}

static void propose_larger_size(Proposals *proposals, Span size, FindingId id, float prior)
{
    if (span_is_empty(size)) return;
    g_autoptr(GPtrArray) factors = proposal_integers(proposals, size.first, ROLE_SIZE);
    guint named = factors->len;
    g_ptr_array_add(factors, "2");
    if (span_find(proposals->code, size, "sizeof") < 0) {
        g_ptr_array_add(factors, "sizeof(float)");
        g_ptr_array_add(factors, "sizeof(double)");
    }
    for (guint i = 0; i < factors->len; i++) {
        if (span_find(proposals->code, size, factors->pdata[i]) >= 0) continue;
        Edit edit = host_edit(proposals, &SLIP_SHORT_SIZE, id, size,
                              prior * (i == named + 1   ? 1.2f
                                       : i == named + 2 ? 0.2f
                                                        : 0.5f));
        edit_rewrite(proposals, &edit, size,
                     proposal_text(proposals, "%s * %s", proposal_factor(proposals, size), (char *)factors->pdata[i]));
        proposal_add(proposals, &edit);
    }
}

// Dynamic shared memory that the launch never asks for: an element for each thread, or a tile or two.
static void propose_shared_size(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    Span block = syntax_argument(code, open, LAUNCH_PART_BLOCK);
    const Name *shape = listing_name_at(proposals->listing, block.first);
    FOR_EACH_NAME(array, proposals->listing)
    {
        if (syntax_argument_count(code, open) != 2 ||
            !token_is(code, syntax_statement(code, array->token).first, "extern"))
            continue;
        const char *threads = shape && shape->kind == NAME_DIM3
                                  ? proposal_text(proposals, "%s.x * %s.y", shape->text, shape->text)
                                  : proposal_factor(proposals, block);
        for (int copies = 1; copies <= 2 && !token_is(code, block.first, "dim3"); copies++) {
            Edit edit = host_edit(proposals, &SLIP_SHORT_SIZE, FINDING_OUT_OF_BOUNDS, block, 4.0f / copies);
            edit_insert_after(
                proposals, &edit, block.end - 1,
                proposal_text(proposals, ", %s%s * sizeof(%s)", copies == 2 ? "2 * " : "", threads, array->type));
            proposal_add(proposals, &edit);
        }
    }
}

// The other end of a cudaMemcpy that has a name at one end, if it is on the device.
static Span device_twin(const Code *code, const char *name)
{
    for (int call = 0; call < code->count; call++) {
        if (!is_runtime_call(code, call, "cudaMemcpy")) continue;
        Span arguments = {call, token_skip(code, call + 1)};
        int host = span_find(code, arguments, "cudaMemcpyDeviceToHost") >= 0 ? 0 : 1;
        if (token_is(code, syntax_argument(code, call + 1, host).first, name))
            return syntax_argument(code, call + 1, !host);
    }
    return (Span){0, 0};
}

static void propose_device_arguments(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    Edit edit =
        host_edit(proposals, &SLIP_HOST_ARGUMENTS, FINDING_HOST_POINTER, (Span){open, token_skip(code, open)}, 2);
    for (int i = 0; i < syntax_argument_count(code, open); i++) {
        int first = syntax_argument(code, open, i).first;
        Span twin = device_twin(code, code_token(code, first)->text);
        if (!span_is_empty(twin)) edit_rewrite(proposals, &edit, token_span(first), proposal_quote(proposals, twin));
    }
    if (edit.change_count) proposal_add(proposals, &edit);
}

static void propose_for_launch(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    bool overruns = proposal_has_error(proposals, FINDING_OUT_OF_BOUNDS);
    propose_shared_size(proposals, open);
    if (proposal_has_error(proposals, FINDING_HOST_POINTER))
        propose_device_arguments(proposals, token_skip(code, open));
    propose_swapped_arguments(proposals, &SLIP_SWAPPED_SHAPE, FINDING_ANY, open, 0.5f);
    propose_larger_size(proposals, syntax_argument(code, open, LAUNCH_PART_SHARED), FINDING_ANY, overruns ? 2 : 0.2f);
    if (proposal_has_error(proposals, FINDING_LAUNCH_INVALID))
        propose_smaller_block(proposals, syntax_argument(code, open, LAUNCH_PART_BLOCK));
    if (proposal_has_error(proposals, FINDING_MISSING_HOST_SYNC))
        propose_call(proposals, FINDING_MISSING_HOST_SYNC, open, whole_statement(proposals, open).end,
                     "cudaDeviceSynchronize()", 2);
}

static void propose_for_copy(Proposals *proposals, int call)
{
    static const char *const kinds[] = {"cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    const Code *code = proposals->code;
    int open = call + 1, close = code_token(code, open)->partner;
    bool is_2d = strstr(code_token(code, call)->text, "2D"),
         misdirected = proposal_has_error(proposals, FINDING_COPY_DIRECTION);
    propose_larger_size(proposals, syntax_argument(code, open, is_2d ? 4 : 2), FINDING_COPY_SIZE, 0.8f);
    for (int i = open; i < close && misdirected; i++) {
        if (!g_str_has_prefix(code_token(code, i)->text, "cudaMemcpy")) continue;
        for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
            Edit edit =
                host_edit(proposals, &SLIP_WRONG_DIRECTION, FINDING_COPY_DIRECTION, token_span(i), kind < 2 ? 2 : 0.5f);
            edit_rewrite(proposals, &edit, token_span(i), kinds[kind]);
            if (!token_is(code, i, kinds[kind])) proposal_add(proposals, &edit);
        }
    }
    const Name *source = listing_name_at(proposals->listing, syntax_argument(code, open, 1).first);
    if (!is_2d && misdirected && !(source && source->is_const))
        propose_swapped_arguments(proposals, &SLIP_WRONG_DIRECTION, FINDING_COPY_DIRECTION, open, 1.5f);
}

// The buffer of `cudaMalloc(&buffer, size)`.
static Span allocated_pointer(const Code *code, int call)
{
    Span pointer = syntax_strip_casts(code, syntax_argument(code, call + 1, 0));
    return token_is(code, pointer.first, "&") ? (Span){pointer.first + 1, pointer.end} : (Span){0, 0};
}

// A buffer may never have been filled, cleared or fetched. Each of the function's host arrays is tried as its twin.
static void propose_missing_transfers(Proposals *proposals, int call, int launch)
{
    const Code *code = proposals->code;
    Span pointer = allocated_pointer(code, call), launching = whole_statement(proposals, launch);
    if (span_is_empty(pointer) || syntax_argument_count(code, call + 1) != 2) return;
    const char *buffer = proposal_quote(proposals, pointer),
               *size = proposal_quote(proposals, syntax_argument(code, call + 1, 1));
    bool unset = proposal_has_error(proposals, FINDING_UNINITIALIZED_READ),
         uncopied = proposal_has_error(proposals, FINDING_MISSING_COPY);
    int allocated = whole_statement(proposals, call).end, fetch_at = launching.end;
    if (!unset && !uncopied && !proposal_has_error(proposals, FINDING_WRONG_RESULT)) return;
    const char *clear = proposal_text(proposals, "cudaMemset(%s, 0, %s)", buffer, size);
    propose_call(proposals, FINDING_UNINITIALIZED_READ, launch, allocated, clear, unset ? 1 : 0.4f);
    if (syntax_enclosing_loop(code, launch) >= 0)
        propose_call(proposals, FINDING_UNINITIALIZED_READ, launch, launching.first, clear, 0.5f);

    int outside = launch;
    while (syntax_enclosing_control(code, outside) >= 0) outside = syntax_enclosing_control(code, outside);
    for (fetch_at = whole_statement(proposals, outside).end;
         proposal_is_boundary(proposals, fetch_at) && !token_is_any(code, fetch_at, "} return");) {
        Span next = whole_statement(proposals, fetch_at);
        if (span_find(code, next, "cudaGetLastError") < 0 && span_find(code, next, "cudaPeekAtLastError") < 0 &&
            span_find(code, next, "cudaSuccess") < 0)
            break;
        fetch_at = next.end;
    }
    FOR_EACH_NAME(array, proposals->listing)
    {
        if (array->kind != NAME_POINTER || !listing_sees(proposals->listing, array, launch) || array->token > call ||
            span_find(code, launching, array->text) >= 0)
            continue;
        int uses = 0;
        for (int i = array->token + 1; i < array->scope.end; i++) uses += token_is(code, i, array->text);
        float prior = (uncopied || unset ? 2 : 0.2f) / (1 + 3 * uses);
        propose_call(
            proposals, FINDING_MISSING_COPY, launch, allocated,
            proposal_text(proposals, "cudaMemcpy(%s, %s, %s, cudaMemcpyHostToDevice)", buffer, array->text, size),
            array->is_const ? prior : prior / 2);
        if (!array->is_const)
            propose_call(
                proposals, FINDING_MISSING_COPY, launch, fetch_at,
                proposal_text(proposals, "cudaMemcpy(%s, %s, %s, cudaMemcpyDeviceToHost)", array->text, buffer, size),
                prior);
    }
}

static void propose_for_free(Proposals *proposals, int call)
{
    const Code *code = proposals->code;
    Span statement = whole_statement(proposals, call);
    if (!proposal_has_error(proposals, FINDING_USE_AFTER_FREE) && !proposal_has_error(proposals, FINDING_INVALID_FREE))
        return;
    Edit removal = host_edit(proposals, &SLIP_EARLY_FREE, FINDING_ANY, statement,
                             proposal_has_error(proposals, FINDING_INVALID_FREE) ? 3 : 1);
    bool gives_value = span_find(code, statement, "=") >= 0 || span_find(code, statement, "return") >= 0;
    edit_rewrite(proposals, &removal, gives_value ? (Span){call, token_skip(code, call + 1)} : statement,
                 gives_value ? "cudaSuccess" : "");
    int end = clean_up_place(proposals, call), loop = syntax_enclosing_loop(code, call);
    int places[] = {loop >= 0 ? syntax_statement_end(code, loop) : syntax_statement_end(code, statement.end), end};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        Edit move = removal;
        move.weight = proposal_has_error(proposals, FINDING_USE_AFTER_FREE) ? 3 : 0.5f;
        if (places[i] <= statement.end || !proposal_is_boundary(proposals, places[i])) continue;
        edit_insert_statement(proposals, &move, places[i], proposal_quote(proposals, statement));
        proposal_add(proposals, &move);
    }
    proposal_add(proposals, &removal);
    Edit other = host_edit(proposals, &SLIP_EARLY_FREE, FINDING_INVALID_FREE, statement, 1);
    edit_rewrite(proposals, &other, token_span(call), token_is(code, call, "cudaFree") ? "cudaFreeHost" : "cudaFree");
    proposal_add(proposals, &other);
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

static void propose_pointer_level(Proposals *proposals, int call)
{
    const Code *code = proposals->code;
    bool allocates = is_runtime_call(code, call, "cudaMalloc");
    for (int i = 0; i < 2 - allocates; i++) {
        Span pointer = syntax_strip_casts(code, syntax_argument(code, call + 1, i));
        const Name *name = listing_name_at(proposals->listing, pointer.end - 1);
        if (!name || name->kind != NAME_POINTER || pointer.end - pointer.first != 2 - allocates ||
            (!allocates && !token_is(code, pointer.first, "&")))
            continue;
        Edit edit =
            host_edit(proposals, &SLIP_POINTER_LEVEL, FINDING_ANY, pointer, allocates && name->rank > 1 ? 0 : 2);
        edit_rewrite(proposals, &edit, pointer, proposal_text(proposals, allocates ? "&%s" : "%s", name->text));
        proposal_add(proposals, &edit);
    }
}

static void propose_for_declaration(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    if (proposals->listing->on_device[name->token] || !proposal_is_suspect(proposals, name->token) ||
        span_is_empty(name->value))
        return;
    if (name->kind == NAME_DIM3 && token_is(code, name->token + 1, "=") && token_is(code, name->value.first, "(")) {
        Edit edit = host_edit(proposals, &SLIP_COMMA, FINDING_GRID_TOO_SMALL, name->value, 3);
        edit_insert_before(proposals, &edit, name->value.first, "dim3");
        proposal_add(proposals, &edit);
    }
    if (name->kind == NAME_DIM3) {
        int open = token_is(code, name->value.first, "dim3") ? name->value.first + 1 : name->token + 1;
        if (token_opens(code, open))
            propose_swapped_arguments(proposals, &SLIP_SWAPPED_SHAPE, FINDING_GRID_TOO_SMALL, open, 0.8f);
    }
    if ((name->kind == NAME_DIM3 || name->kind == NAME_INTEGER) &&
        proposal_has_error(proposals, FINDING_LAUNCH_INVALID))
        propose_smaller_block(proposals, name->value);
    if (name->kind == NAME_INTEGER && name->type && name->role == ROLE_SIZE &&
        code_token(code, name->token)->parent >= 0 && span_find(code, name->value, "/") < 0)
        propose_larger_size(proposals, name->value, FINDING_ANY,
                            code_token(code, name->value.first)->kind == TOKEN_NUMBER &&
                                    name->value.end == name->value.first + 1
                                ? 0.05f
                                : 0.8f);
}

// `sizeof(pointer)` may stand for one element, or for the whole array.
static void propose_for_size_of_name(Proposals *proposals, int token)
{
    proposal_replace(proposals, &SLIP_SHORT_SIZE, token_span(token + 2), "float", 0.8f);
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    for (guint i = 0; i < sizes->len; i++)
        proposal_replace(proposals, &SLIP_SHORT_SIZE, (Span){token, token + 4}, sizes->pdata[i], 0.6f);
}

static void propose_at(Proposals *proposals, int token, int launch)
{
    const Code *code = proposals->code;
    if (token_is(code, token, "/")) propose_rounding_up(proposals, token);
    if (token_is(code, token, "<<<")) propose_for_launch(proposals, token);
    if (token_is(code, token, "dim3") && token_is(code, token + 1, "("))
        propose_swapped_arguments(proposals, &SLIP_SWAPPED_SHAPE, FINDING_GRID_TOO_SMALL, token + 1, 0.8f);
    if (is_runtime_call(code, token, "cudaMemcpy")) propose_for_copy(proposals, token);
    if (is_runtime_call(code, token, "cudaMemset"))
        propose_larger_size(proposals, syntax_argument(code, token + 1, 2), FINDING_ANY, 0.8f);
    if (is_runtime_call(code, token, "cudaM") || is_runtime_call(code, token, "cudaFree"))
        propose_pointer_level(proposals, token);
    if (is_runtime_call(code, token, "cudaFree") || is_runtime_call(code, token, "free"))
        propose_for_free(proposals, token);
    if (is_runtime_call(code, token, "cudaMalloc")) {
        propose_larger_size(proposals,
                            syntax_argument(code, token + 1, token_is(code, token, "cudaMallocPitch") ? 2 : 1),
                            FINDING_ANY, 0.8f);
        if (launch > token) propose_missing_transfers(proposals, token, launch);
    }
    if (token_is_any(code, token, "= memcpy") && proposal_has_error(proposals, FINDING_DEVICE_POINTER))
        propose_copy_for_access(proposals, token);
    if (proposal_is_boundary(proposals, token) && proposal_has_error(proposals, FINDING_MISSING_HOST_SYNC))
        propose_call(proposals, FINDING_MISSING_HOST_SYNC, token, token, "cudaDeviceSynchronize()", 1);
    if (token_is(code, token, "sizeof") && token_is(code, token + 1, "(") &&

        listing_name_at(proposals->listing, token + 2) && token_is(code, token + 3, ")"))
        propose_for_size_of_name(proposals, token);
    if (token_is(code, token, "sizeof") && token_is_any(code, token + 2, "char short int float"))
        proposal_replace(proposals, &SLIP_SHORT_SIZE, token_span(token + 2),
                         token_is_any(code, token + 2, "int float") ? "double" : "float", 0.1f);
}

void propose_host_changes(Proposals *proposals)
{
    const Code *code = proposals->code;
    for (int token = 0; token < code->count; token++) {
        FunctionSyntax function;
        if (proposals->listing->on_device[token] || !proposal_is_suspect(proposals, token)) continue;
        bool allocates = is_runtime_call(code, token, "cudaMalloc") && syntax_function_around(code, token, &function);
        propose_at(proposals, token,
                   allocates ? span_find(code, (Span){token, code_token(code, function.body)->partner}, "<<<") : -1);
    }
    FOR_EACH_NAME(name, proposals->listing) propose_for_declaration(proposals, name);
}
