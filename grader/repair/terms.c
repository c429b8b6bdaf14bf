// The terms of an index: a stride or an offset that is missing, one too many, or rows and columns transposed.
#include "repair/formulas.h"

// An index into a tile with a halo, or into a mask, may lack the halo's width.
static void propose_halo(Proposals *proposals, Span index)
{
    if (!proposals->listing->on_device[index.first] || span_find(proposals->code, index, "*") >= 0) return;
    g_autoptr(GPtrArray) widths = g_ptr_array_new();
    g_ptr_array_add(widths, "1");
    FOR_EACH_NAME(name, proposals->listing)
    if (name->role == ROLE_SIZE && listing_sees(proposals->listing, name, index.first))
        g_ptr_array_add(widths, (void *)name->text);
    for (guint i = 0; i < widths->len; i++) {
        const char *width = widths->pdata[i];
        if (!proposal_is_written(proposals, proposal_text(proposals, "= -%s;", width)) ||
            span_find(proposals->code, index, width) >= 0)
            continue;
        Edit edit = edit_new(proposals, &SLIP_MISSING_TERM, index, 0.7f);
        edit_insert_after(proposals, &edit, index.end - 1, proposal_text(proposals, " + %s", width));
        proposal_add(proposals, &edit);
    }
}

// A sum in a subscript, a pointer's offset or an index variable: a term may lack its stride, or be missing altogether.
void propose_for_index(Proposals *proposals, Span index)
{
    const Code *code = proposals->code;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, index.first, ROLE_SIZE);
    // What is read from global memory inside a loop should move with the loop.
    const Name *array = listing_name_at(proposals->listing, index.first - 2);
    bool stands_still = !(listing_origins(proposals->listing, index) & FROM_LOOP) && (!array || array->is_parameter);
    float need = stands_still ? 3 : 0.5f;
    bool has_stride = span_find(code, index, "*") >= 0;
    // A host loop that moves a pointer by single elements is rare.
    bool moves_pointer =
        !proposals->listing->on_device[index.first] && !listing_is_host_arithmetic(proposals->listing, index.first);
    propose_halo(proposals, index);
    for (int i = index.first; i < index.end; i = token_skip(code, i)) {
        Span term = product_around(code, operand_from(code, i));
        const Name *name = listing_name_at(proposals->listing, i);
        if ((i > index.first && !token_is(code, i - 1, "+")) || span_is_empty(term) ||
            (name && name->kind == NAME_POINTER))
            continue;
        bool is_bare = term.end == operand_from(code, i).end;
        for (guint size = 0; size < sizes->len && code_token(code, i)->kind != TOKEN_NUMBER; size++)
            proposal_replace(
                proposals, &SLIP_MISSING_STRIDE, term,
                proposal_text(proposals, "%s * %s", proposal_quote(proposals, term), (char *)sizes->pdata[size]),
                !is_bare                                         ? 0.03f
                : has_stride                                     ? 0.06f
                : moves_pointer && name && name->is_loop_counter ? 1.5f
                                                                 : 0.35f);
        // A missing tile offset may belong inside the row's product.
        Span row = operand_from(code, i);
        FOR_EACH_NAME(offset, proposals->listing)
        {
            if (offset->kind != NAME_INTEGER || !(offset->role & ROLE_INDEX) ||
                !listing_sees(proposals->listing, offset, i) || span_find(code, index, offset->text) >= 0 ||
                (is_bare && term.end < index.end))
                continue;
            const char *form = is_bare ? "%s + %s" : "(%s + %s)", *old = proposal_quote(proposals, row);
            bool counts_ones =
                offset->is_loop_counter && span_find(code, syntax_statement(code, offset->token), "+=") < 0;
            float prior = offset->origins == FROM_LOOP ? 0.3f * need : offset->origins == FROM_BLOCK ? 0.2f : 0.06f;
            if (!offset->uses) prior *= 3;
            proposal_replace(proposals, &SLIP_MISSING_TERM, row, proposal_text(proposals, form, offset->text, old),
                             counts_ones ? prior / 2 : prior);
            for (guint size = 0; size < sizes->len; size++) {
                const char *scaled = proposal_text(proposals, "%s * %s", offset->text, (char *)sizes->pdata[size]);
                proposal_replace(proposals, &SLIP_MISSING_TERM, row, proposal_text(proposals, form, scaled, old),
                                 prior * (!counts_ones                             ? 0.1f
                                          : proposal_is_written(proposals, scaled) ? 1.2f
                                                                                   : 0.3f));
            }
        }
    }
}

// Above 0 if an index has x nearer its row than its column, below 0 if the other way; a loop's counter comes between.
static int slant(const Listing *listing, Span row, Span column)
{
    static const int places[] = {[ALONG_X] = 1, [ALONG_Y] = -1, [ALONG_X | ALONG_Y] = 0};
    return places[listing_axes(listing, row)] - places[listing_axes(listing, column)];
}

// Whether the function around a token has an index that is not slanted.
static bool has_upright_index(const Listing *listing, int token)
{
    const Code *code = listing->code;
    FunctionSyntax function = {0};
    syntax_function_around(code, token, &function);
    for (int i = function.body; i < code_token(code, function.body)->partner; i++) {
        Span before = token_is(code, i, "+") ? product_around(code, operand_before(code, i)) : (Span){0, 0};
        if (span_find(code, before, "*") >= 0 && span_find(code, before, "blockIdx") < 0 &&
            slant(listing, before, operand_from(code, i + 1)) < 0)
            return true;
        if (token_is(code, i, "]") && token_is(code, i + 1, "[") &&
            slant(listing, (Span){code_token(code, i)->partner, i}, (Span){i + 1, token_skip(code, i + 1)}) < 0)
            return true;
    }
    return false;
}

// Weighs the edits from `first_edit` on, which turn an index round. A statement that only moves an element is
// pointless with the same index on both sides, and rightly has a slant on one.
static void weigh_turns(Proposals *proposals, guint first_edit, Span row, Span column)
{
    const Listing *listing = proposals->listing;
    const Code *code = listing->code;
    Span statement = syntax_statement(code, row.first), to = operand_from(code, statement.first),
         from = operand_from(code, to.end + 1);
    bool only_moves = token_is(code, to.end, "=") && from.end == statement.end && span_find(code, from, "*") >= 0 &&
                      span_find(code, to, "*") >= 0;
    bool only_copies = token_is(code, to.end, "=") && from.end == statement.end &&
                       span_equal(code, (Span){to.first + 1, to.end}, (Span){from.first + 1, from.end});
    bool is_slanted = slant(listing, row, column) > 0 && has_upright_index(listing, row.first);
    Oddity oddity = only_copies ? POINTLESS : is_slanted && !only_moves ? UNUSUAL : ORDINARY;
    for (guint i = first_edit; i < proposals->edits->len; i++) {
        Edit *edit = &g_array_index(proposals->edits, Edit, i);
        edit->oddity = oddity;
        edit->weight *= oddity ? 2 : is_slanted ? 0.4f : 1;
    }
}

// `a * size + b` may be `b * size + a`, with the same size or another; and `size` may stand on the wrong term.
void propose_transposed(Proposals *proposals, int plus)
{
    const Code *code = proposals->code;
    Span sides[] = {product_around(code, operand_before(code, plus)),
                    product_around(code, operand_from(code, plus + 1))};
    for (int side = 0; side < 2; side++) {
        Span product = sides[side], bare = sides[!side], first = operand_from(code, product.first);
        if (span_is_empty(first) || span_is_empty(bare) || !token_is(code, first.end, "*") ||
            operand_from(code, bare.first).end != bare.end)
            continue;
        Span second = operand_from(code, first.end + 1);
        const Name *leading = listing_name_at(proposals->listing, first.end - 1),
                   *loose = listing_name_at(proposals->listing, bare.end - 1);
        if (second.end != product.end || (loose && loose->kind != NAME_INTEGER)) continue;
        bool size_leads = leading ? leading->role == ROLE_SIZE : token_is(code, first.first, "blockDim");
        Span index = size_leads ? second : first, size = size_leads ? first : second;
        g_autoptr(GPtrArray) sizes = proposal_integers(proposals, plus, ROLE_SIZE);
        g_ptr_array_insert(sizes, 0, (void *)proposal_quote(proposals, size));
        guint first_edit = proposals->edits->len;
        for (guint i = 0; i < sizes->len && !(i && listing_is_builtin(proposals->listing, size.first)); i++) {
            Edit edit = edit_new(proposals, &SLIP_SWAPPED, (Span){sides[0].first, sides[1].end},
                                 token_is(code, index.first, "blockIdx") ? 0.1f : 0.55f);
            edit_rewrite(proposals, &edit, index, proposal_quote(proposals, bare));
            edit_rewrite(proposals, &edit, bare, proposal_quote(proposals, index));
            edit_rewrite(proposals, &edit, size, sizes->pdata[i]);
            proposal_add(proposals, &edit);
        }
        weigh_turns(proposals, first_edit, index, bare);
    }
}

// By one element, or by a halo on both sides.
static void propose_longer_array(Proposals *proposals, Span extent)
{
    const char *old = proposal_quote(proposals, extent);
    proposal_replace(proposals, &SLIP_WRONG_SIZE, extent, proposal_text(proposals, "%s + 1", old), 1.2f);
    proposal_replace(proposals, &SLIP_WRONG_SIZE, extent, proposal_text(proposals, "%s + 2", old), 0.6f);
    FOR_EACH_NAME(name, proposals->listing)
    {
        if (!name->is_constant || !listing_sees(proposals->listing, name, extent.first) ||
            span_find(proposals->code, extent, name->text) >= 0)
            continue;
        proposal_replace(proposals, &SLIP_WRONG_SIZE, extent, proposal_text(proposals, "%s + 2 * %s", old, name->text),
                         0.8f);
    }
}

void propose_for_bracket(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    int close = code_token(code, open)->partner;
    Span inside = {open + 1, close};
    if (span_is_empty(inside)) return;
    if (token_is(code, close + 1, "[")) {
        Span column = {close + 2, code_token(code, close + 1)->partner};
        guint first_edit = proposals->edits->len;
        propose_swap(proposals, inside, column, 0.9f);
        weigh_turns(proposals, first_edit, inside, column);
    }
    if (!listing_is_extent(proposals->listing, open))
        propose_for_index(proposals, inside);
    else if (proposals->listing->on_device[open] && proposal_has_error(proposals, FINDING_OUT_OF_BOUNDS))
        propose_longer_array(proposals, inside);
}

static bool is_pointer_offset(const Listing *listing, int token)
{
    const Name *base = listing_name_at(listing, value_around(listing->code, token).first);
    return (base && base->kind == NAME_POINTER) ||
           token_is(listing->code, code_token(listing->code, token)->parent, "[") ||
           (!listing->on_device[token] && listing_is_device_offset(listing, token));
}

void propose_dropped_term(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    Span term = token_is_any(code, token, "+ -") ? product_around(code, operand_from(code, token + 1))
                                                 : operand_from(code, token + 1);
    Span left = operand_before(code, token);
    const Name *declared = listing_name_at(proposals->listing, term.first);
    if (span_is_empty(term) || span_is_empty(left) || (declared && declared->token == term.first)) return;
    bool is_number = term.end == term.first + 1 && code_token(code, term.first)->kind == TOKEN_NUMBER;
    bool is_offset_in_bytes = token_is(code, term.first, "sizeof") && is_pointer_offset(proposals->listing, token);
    const Slip *slip = is_offset_in_bytes                             ? &SLIP_PITCH_IN_BYTES
                       : token_is(code, term.first, "1") && is_number ? &SLIP_WRONG_BOUND
                                                                      : &SLIP_EXTRA_TERM;
    Edit edit = edit_new(proposals, slip, (Span){token, term.end},
                         is_offset_in_bytes                 ? 4
                         : !is_number                       ? 0.08f
                         : token_is_any(code, token, "+ -") ? 0.8f
                                                            : 0.25f);
    edit_rewrite(proposals, &edit, (Span){token - 1, term.end}, code_token(code, token - 1)->text);
    proposal_add(proposals, &edit);
}

// Counting back from a size starts at one less.
void propose_last_place(Proposals *proposals, int minus)
{
    const Code *code = proposals->code;
    const Listing *listing = proposals->listing;
    Span size = operand_before(code, minus), index = operand_from(code, minus + 1);
    if (!span_is_empty(size) && !listing_origins(listing, size) && listing_origins(listing, index) &&
        span_find(code, value_around(code, minus), "1") < 0)
        proposal_replace(proposals, &SLIP_WRONG_BOUND, token_span(minus), "- 1 -", 1.5f);
}

// `i++` where a loop should step by a tile.
void propose_longer_step(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    int counter = token_is_identifier(code, token - 1) ? token - 1 : token + 1;
    if (!token_is(code, code_token(code, token)->parent - 1, "for")) return;
    g_autoptr(GPtrArray) steps = proposal_integers(proposals, token, ROLE_SIZE);
    if (proposals->listing->on_device[token]) g_ptr_array_add(steps, "blockDim.x");
    for (guint i = 0; i < steps->len; i++)
        proposal_replace(proposals, &SLIP_MISSING_STRIDE, (Span){MIN(token, counter), MAX(token, counter) + 1},
                         proposal_text(proposals, "%s += %s", code_token(code, counter)->text, (char *)steps->pdata[i]),
                         0.12f);
}

static void propose_pointer_offset(Proposals *proposals, int pointer, const char *offset, float prior)
{
    Edit edit = edit_new(proposals, &SLIP_MISSING_TERM, token_span(pointer), prior);
    edit.id = FINDING_INDEX_FORMULA;
    edit_insert_after(proposals, &edit, pointer, proposal_text(proposals, " + %s", offset));
    proposal_add(proposals, &edit);
}

// `p + offset`, or a bare `p` that is handed on inside a loop.
void propose_for_pointer(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const Name *pointer = listing_name_at(proposals->listing, token);
    if (!pointer || pointer->token == token || (pointer->rank != 1 && !pointer->is_vector)) return;
    if (pointer->is_vector && token_is(code, token + 2, "data"))
        token += 4;
    else if (pointer->is_vector)
        return;
    if (token_is(code, token + 1, "+"))
        propose_for_index(proposals, (Span){token + 2, value_around(code, token + 1).end});
    if (!token_is_any(code, token + 1, ", ) ;") || !token_is_any(code, token - 1, "( , =") ||
        token_is(code, token - 2, "cudaFree"))
        return;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    FOR_EACH_NAME(counter, proposals->listing)
    {
        if (!counter->is_loop_counter && counter->kind == NAME_INTEGER && counter->origins & FROM_LOOP &&
            listing_sees(proposals->listing, counter, token))
            propose_pointer_offset(proposals, token, counter->text, 1.2f);
        if (!counter->is_loop_counter || counter->kind != NAME_INTEGER ||
            !listing_sees(proposals->listing, counter, token))
            continue;
        for (guint i = 0; i < sizes->len; i++) {
            const char *offset = proposal_text(proposals, "%s * %s", counter->text, (char *)sizes->pdata[i]);
            propose_pointer_offset(proposals, token, offset, proposal_is_written(proposals, offset) ? 0.9f : 0.3f);
        }
    }
}

// A loop counts tiles, but some or all of its body uses the count as a position.
void propose_scaled_counter(Proposals *proposals, const Name *counter)
{
    const Code *code = proposals->code;
    int body = token_skip(code, code_token(code, counter->token)->parent);
    FOR_EACH_NAME(tile, proposals->listing)
    {
        if (tile->role != ROLE_SIZE || tile->is_parameter || tile->kind != NAME_INTEGER ||
            !listing_sees(proposals->listing, tile, body))
            continue;
        const char *scaled = proposal_text(proposals, "%s * %s", counter->text, tile->text);
        float prior = proposal_is_written(proposals, scaled) ? 1 : 0.3f;
        Edit everywhere = {0};
        for (int i = body; i < counter->scope.end; i++) {
            if (!token_is(code, i, counter->text) || token_is_any(code, i - 1, "* .") || token_is(code, i + 1, "*") ||
                (!token_is(code, i - 1, "+") && !token_is(code, i + 1, "+")))
                continue;
            proposal_replace(proposals, &SLIP_MISSING_STRIDE, token_span(i), scaled, prior);
            if (!everywhere.slip) everywhere = edit_new(proposals, &SLIP_MISSING_STRIDE, token_span(i), prior);
            edit_rewrite(proposals, &everywhere, token_span(i), scaled);
        }
        everywhere.id = FINDING_INDEX_FORMULA;
        if (everywhere.change_count > 1) proposal_add(proposals, &everywhere);
    }
}
