// Mistakes in the host's own calls: sizes, the directions of copies, and frees.
#include "repair/host.h"

#include "repair/formulas.h"

void propose_swapped_arguments(Proposals *proposals, const Slip *slip, FindingId id, int open, float prior)
{
    const Code *code = proposals->code;
    Span first = syntax_argument(code, open, 0), second = syntax_argument(code, open, 1);
    if (span_is_empty(first) || span_is_empty(second) || span_equal(code, first, second)) return;
    Edit edit = host_edit(proposals, slip, id, (Span){first.first, second.end}, prior);
    edit_rewrite(proposals, &edit, first, proposal_quote(proposals, second));
    edit_rewrite(proposals, &edit, second, proposal_quote(proposals, first));
    proposal_add(proposals, &edit);
}

static void propose_rounding_up(Proposals *proposals, int slash)
{
    const Code *code = proposals->code;
    Span divisor = operand_from(code, slash + 1), dividend = operand_before(code, slash);
    dividend.first = product_around(code, dividend).first;
    if (span_is_empty(divisor) || span_is_empty(dividend) || token_is(code, divisor.first, "sizeof")) return;
    // In a kernel, only a count of tiles is rounded up: a size, divided by more than 2.
    const Name *size = listing_name_at(proposals->listing, dividend.end - 1);
    if (proposals->listing->on_device[slash] &&
        (!size || size->role != ROLE_SIZE || token_is(code, divisor.first, "2")))
        return;
    const char *by = proposal_quote(proposals, divisor), *amount = proposal_quote(proposals, dividend);
    Span inner = syntax_strip_casts(code, dividend);
    bool rounds = span_find(code, inner, "-") >= 0 || token_is(code, divisor.end, "+") ||
                  span_find(code, divisor, "float") >= 0 || span_find(code, divisor, "double") >= 0;
    Edit edit = edit_new(proposals, &SLIP_ROUNDED_DOWN, (Span){dividend.first, divisor.end}, rounds ? 0.05f : 1.6f);
    edit_rewrite(proposals, &edit, dividend, proposal_text(proposals, "(%s + %s - 1)", amount, by));
    proposal_add(proposals, &edit);
}

void propose_larger_size(Proposals *proposals, Span size, FindingId id, float prior)
{
    if (span_is_empty(size)) return;
    g_autoptr(GPtrArray) factors = proposal_integers(proposals, size.first, ROLE_SIZE);
    guint named = factors->len;
    g_ptr_array_add(factors, "2");
    if (!listing_counts_bytes(proposals->listing, size)) {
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

static void propose_for_copy(Proposals *proposals, int call)
{
    static const char *const kinds[] = {"cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    const Code *code = proposals->code;
    int open = call + 1, close = code_token(code, open)->partner;
    bool is_2d = strstr(code_token(code, call)->text, "2D"),
         misdirected = proposal_has_error(proposals, FINDING_COPY_DIRECTION);
    propose_larger_size(proposals, size_argument(code, call), FINDING_COPY_SIZE, 0.8f);
    for (int i = open; i < close && misdirected; i++) {
        if (!g_str_has_prefix(code_token(code, i)->text, "cudaMemcpy")) continue;
        for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
            Edit edit =
                host_edit(proposals, &SLIP_WRONG_DIRECTION, FINDING_COPY_DIRECTION, token_span(i), kind < 2 ? 2 : 0.5f);
            edit_rewrite(proposals, &edit, token_span(i), kinds[kind]);
            if (!token_is(code, i, kinds[kind])) proposal_add(proposals, &edit);
        }
    }
    const Name *target =
        listing_name_at(proposals->listing, syntax_strip_casts(code, syntax_argument(code, open, 0)).end - 1);
    if (target && token_is(code, call, "cudaMemcpy") &&
        token_is_any(code, syntax_statement(code, target->token).first, "__constant__ __device__")) {
        Edit edit = host_edit(proposals, &SLIP_WRONG_DIRECTION, FINDING_ANY, (Span){call, close + 1}, 4);
        edit_rewrite(proposals, &edit, (Span){call, close + 1},
                     proposal_text(proposals, "cudaMemcpyToSymbol(%s, %s)", target->text,
                                   proposal_quote(proposals, (Span){syntax_argument(code, open, 1).first,
                                                                    size_argument(code, call).end})));
        proposal_add(proposals, &edit);
    }
    const Name *source = listing_name_at(proposals->listing, syntax_argument(code, open, 1).first);
    if (!is_2d && misdirected && !(source && source->is_const))
        propose_swapped_arguments(proposals, &SLIP_WRONG_DIRECTION, FINDING_COPY_DIRECTION, open, 1.5f);
}

static void propose_for_memset(Proposals *proposals, int call)
{
    const Code *code = proposals->code;
    Span value = syntax_argument(code, call + 1, 1), size = size_argument(code, call);
    propose_larger_size(proposals, size, FINDING_ANY, 0.8f);
    if (span_is_empty(value) || token_is(code, value.first, "0")) return;
    proposal_replace(proposals, &SLIP_WRONG_NUMBER, value, "0", 2);
    if (token_is(code, size.first, "0")) propose_swap(proposals, value, size, 4);
}

// A sum of the host's own, which may not start from zero each time.
static void propose_fresh_sum(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    Span sum = operand_before(code, token);
    int loop = syntax_enclosing_loop(code, token);
    if (span_is_empty(sum) || span_find(code, syntax_statement(code, token), "!=") >= 0 ||
        syntax_enclosing_loop(code, loop) < 0 || !proposal_is_boundary(proposals, loop))
        return;
    Edit edit = host_edit(proposals, &SLIP_UNSET, FINDING_ANY, sum, 1);
    edit_insert_statement(proposals, &edit, loop, proposal_text(proposals, "%s = 0;", proposal_quote(proposals, sum)));
    proposal_add(proposals, &edit);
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
    static const char *const partners[] = {"cudaFree", "cudaFreeHost", "free"};
    for (size_t i = 0; i < G_N_ELEMENTS(partners); i++) {
        Edit other = host_edit(proposals, &SLIP_WRONG_PARTNER, FINDING_INVALID_FREE, statement, 1.5f);
        edit_rewrite(proposals, &other, token_span(call), partners[i]);
        proposal_add(proposals, &other);
    }
}

static void propose_pointer_level(Proposals *proposals, int call)
{
    const Code *code = proposals->code;
    bool allocates = is_runtime_call(code, call, "cudaMalloc");
    for (int i = 0; i < 2 - allocates; i++) {
        Span pointer = syntax_strip_casts(code, syntax_argument(code, call + 1, i));
        const Name *name = listing_name_at(proposals->listing, pointer.end - 1);
        if (!name || (name->kind != NAME_POINTER && !name->is_vector) || pointer.end - pointer.first != 2 - allocates ||
            (!allocates && !token_is(code, pointer.first, "&")))
            continue;
        Edit edit =
            host_edit(proposals, &SLIP_POINTER_LEVEL, FINDING_ANY, pointer, allocates && name->rank > 1 ? 0 : 2);
        edit_rewrite(proposals, &edit, pointer,
                     proposal_text(proposals,
                                   allocates         ? "&%s"
                                   : name->is_vector ? "%s.data()"
                                                     : "%s",
                                   name->text));
        proposal_add(proposals, &edit);
    }
}

static void propose_for_declaration(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    if (proposals->listing->on_device[name->token] || !proposal_is_suspect(proposals, name->token) ||
        span_is_empty(name->value))
        return;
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

// A size may be that of another type than the arrays hold: most likely, if none holds the type that it names.
static void propose_element_type(Proposals *proposals, int type)
{
    float prior = 1.5f;
    FOR_EACH_NAME(array, proposals->listing)
    if (array->kind == NAME_POINTER && token_is(proposals->code, type, array->type)) prior = 0.3f;
    FOR_EACH_NAME(array, proposals->listing)
    if (array->kind == NAME_POINTER && array->scope.end > type && !token_is(proposals->code, type, array->type))
        proposal_replace(proposals, &SLIP_WRONG_ELEMENT, token_span(type), array->type, prior);
}

static void propose_at(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    if (is_runtime_call(code, token, "cudaMemcpy")) propose_for_copy(proposals, token);
    if (is_runtime_call(code, token, "cudaMemset")) propose_for_memset(proposals, token);
    if (token_is(code, token, "+=") && listing_is_host_arithmetic(proposals->listing, token))
        propose_fresh_sum(proposals, token);
    if (is_runtime_call(code, token, "cudaM") || is_runtime_call(code, token, "cudaFree"))
        propose_pointer_level(proposals, token);
    if (is_runtime_call(code, token, "cudaFree") || is_runtime_call(code, token, "free"))
        propose_for_free(proposals, token);
    if (is_runtime_call(code, token, "cudaMalloc"))
        propose_larger_size(proposals, size_argument(code, token), FINDING_ANY, 0.8f);
    if (token_is(code, token, "sizeof") && token_is(code, token + 1, "(") &&
        listing_name_at(proposals->listing, token + 2) && token_is(code, token + 3, ")"))
        propose_for_size_of_name(proposals, token);
    else if (token_is(code, token, "sizeof") && token_is(code, token + 1, "(") && token_is(code, token + 3, ")"))
        propose_element_type(proposals, token + 2);
}

void propose_host_changes(Proposals *proposals)
{
    const Code *code = proposals->code;
    for (int token = 0; token < code->count; token++) {
        if (!proposal_is_suspect(proposals, token)) continue;
        if (token_is(code, token, "/")) propose_rounding_up(proposals, token);
        if (!proposals->listing->on_device[token]) propose_at(proposals, token);
    }
    FOR_EACH_NAME(name, proposals->listing) propose_for_declaration(proposals, name);
}
