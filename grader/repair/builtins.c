// Mistakes with threadIdx, blockIdx, blockDim and gridDim.
#include "repair/formulas.h"

static const char *const BUILTINS[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};

const char *other_axis(const Code *code, int axis)
{
    return token_is(code, axis, "x") ? "y" : "x";
}

static int count_builtins(const Listing *listing, Span span, const char *name)
{
    int count = 0;
    for (int i = span.first; i < span.end; i++)
        count += listing_is_builtin(listing, i) && (!name || token_is(listing->code, i, name));
    return count;
}

// Whether a value has blockIdx, blockDim and threadIdx once each, all of one axis. That is seldom the mistake.
static bool is_textbook_index(const Listing *listing, Span value, int token)
{
    const Code *code = listing->code;
    for (int i = value.first; i < value.end; i++)
        if (listing_is_builtin(listing, i) && !token_is(code, i + 2, code_token(code, token + 2)->text)) return false;
    return count_builtins(listing, value, NULL) == 3 && count_builtins(listing, value, "threadIdx") == 1 &&
           count_builtins(listing, value, "blockIdx") == 1 && count_builtins(listing, value, "blockDim") == 1 &&
           span_find(code, product_around(code, operand_from(code, span_find(code, value, "blockIdx"))), "blockDim") >=
               0;
}

static void propose_whole_index(Proposals *proposals, Span value, int token, float trust)
{
    const Listing *listing = proposals->listing;
    const Code *code = proposals->code;
    const char *axis = code_token(code, token + 2)->text;
    Edit turned = edit_new(proposals, &SLIP_WRONG_AXIS, value, 0.4f);
    for (int i = value.first; i < value.end; i++)
        if (listing_is_builtin(listing, i))
            edit_rewrite(proposals, &turned, token_span(i + 2), other_axis(code, i + 2));
    if (turned.change_count > 1) proposal_add(proposals, &turned);

    for (int i = value.first; i < value.end; i++)
        if (token_is_identifier(code, i) && !listing_is_builtin(listing, i) && !listing_is_builtin(listing, i - 2))
            return;
    if (trust == 1 && count_builtins(listing, value, "threadIdx") + count_builtins(listing, value, "blockIdx"))
        proposal_replace(proposals, &SLIP_PARTIAL_INDEX, value,
                         proposal_text(proposals, "blockIdx.%s * blockDim.%s + threadIdx.%s", axis, axis, axis),
                         value.end - value.first == 3 ? 0.3f : 0.6f);
}

void propose_for_builtin(Proposals *proposals, int token)
{
    const Listing *listing = proposals->listing;
    const Code *code = proposals->code;
    const char *axis = code_token(code, token + 2)->text;
    Span own = {token, token + 3}, value = value_around(code, token), product = product_around(code, own);
    bool stands_alone = product.end - product.first == 3;
    float trust = is_textbook_index(listing, value, token) ? 0.05f : 1;
    proposal_replace(proposals, &SLIP_WRONG_AXIS, own,
                     proposal_text(proposals, "%s.%s", code_token(code, token)->text, other_axis(code, token + 2)),
                     0.9f * trust);
    for (size_t i = 0; i < G_N_ELEMENTS(BUILTINS); i++) {
        if (token_is(code, token, BUILTINS[i])) continue;
        bool same_sort = token_is_any(code, token, "threadIdx blockIdx") == (i < 2);
        float prior = (same_sort ? 0.9f : 0.4f) * (count_builtins(listing, value, BUILTINS[i]) ? 0.2f : 1);
        if (same_sort && count_builtins(listing, value, code_token(code, token)->text) > 1)
            prior *= stands_alone ? 1 : 2;
        proposal_replace(proposals, &SLIP_WRONG_BUILTIN, own, proposal_text(proposals, "%s.%s", BUILTINS[i], axis),
                         prior * trust);
    }
    if (span_find(code, value, code_token(code, token)->text) == token)
        propose_whole_index(proposals, value, token, trust);

    const char *text = proposal_quote(proposals, own);
    if (token_is(code, token, "blockDim") && stands_alone)
        proposal_replace(proposals, &SLIP_MISSING_STRIDE, own, proposal_text(proposals, "%s * gridDim.%s", text, axis),
                         0.6f);
    if (token_is_any(code, token, "blockIdx gridDim threadIdx") && stands_alone && trust == 1)
        proposal_replace(
            proposals, &SLIP_MISSING_STRIDE, own,
            proposal_text(proposals, "%s * blockDim.%s", text, token_is(code, token, "threadIdx") ? "x" : axis), 0.5f);
    if (token_is(code, token, "blockIdx") && !count_builtins(listing, value, "threadIdx"))
        proposal_replace(proposals, &SLIP_MISSING_TERM, product,
                         proposal_text(proposals, "%s + threadIdx.%s", proposal_quote(proposals, product), axis), 0.3f);

    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    for (guint i = 0; i < sizes->len; i++) {
        const char *size = sizes->pdata[i];
        if (product.first == token && !stands_alone && !listing_origins(listing, product))
            proposal_replace(proposals, &SLIP_WRONG_SIZE, product, size, 0.5f);
        if (token_is_any(code, token, "blockDim gridDim"))
            proposal_replace(proposals, &SLIP_WRONG_SIZE, own, size, trust == 1 ? 0.4f : 0.15f);
    }
}

// An index that a thread's place in its block decides may lack the block's own start: most likely one that is written
// for another index, or along an axis whose blockIdx the kernel never reads.
void propose_block_offset(Proposals *proposals, Span value)
{
    const Code *code = proposals->code;
    if (listing_origins(proposals->listing, value) != FROM_THREAD ||
        count_builtins(proposals->listing, value, "threadIdx") > 1)
        return;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, value.first, ROLE_SIZE);
    g_ptr_array_add(sizes, "blockDim.x");
    g_ptr_array_add(sizes, "blockDim.y");
    char own_axis = listing_axes(proposals->listing, value) == ALONG_Y ? 'y' : 'x';
    for (const char *axis = "xy"; *axis; axis++) {
        const char *block = proposal_text(proposals, "blockIdx.%c", *axis);
        for (guint i = 0; i < sizes->len; i++) {
            const char *size = sizes->pdata[i], *start = proposal_text(proposals, "%s * %s", block, size);
            float prior = !proposal_is_written(proposals, block)  ? 0.8f
                          : proposal_is_written(proposals, start) ? 0.4f
                                                                  : 0.08f;
            if (g_str_has_prefix(size, "blockDim.") && size[strlen("blockDim.")] != own_axis) prior /= 2;
            FOR_EACH_NAME(name, proposals->listing)
            if (name->is_parameter && name->text == size) prior /= 4;
            Edit edit = edit_new(proposals, &SLIP_PARTIAL_INDEX, value, prior);
            edit_rewrite(proposals, &edit, token_span(value.first),
                         proposal_text(proposals, "%s + %s", start, code_token(code, value.first)->text));
            proposal_add(proposals, &edit);
        }
    }
}
