// Mistakes inside an expression. This file has operators, numbers and types, and visits every token for the rest.
#include "repair/formulas.h"

#include <math.h>

// The largest stretch around a token that is one value: an argument, a subscript, or one side of `=` or a comparison.
Span value_around(const Code *code, int token)
{
    static const char ENDS[] = "; , = += -= < <= > >= == != && || ? : return";
    Span span = {token, token};
    while (span.first > 0 && !token_is_any(code, span.first - 1, ENDS) && !token_opens(code, span.first - 1) &&
           !token_is(code, span.first - 1, "}"))
        span.first =
            token_closes(code, span.first - 1) ? MAX(code_token(code, span.first - 1)->partner, 0) : span.first - 1;
    while (span.end < code->count && !token_is_any(code, span.end, ENDS) && !token_closes(code, span.end))
        span.end = token_skip(code, span.end);
    return span;
}

void propose_swap(Proposals *proposals, Span first, Span second, float prior)
{
    if (span_is_empty(first) || span_is_empty(second) || span_equal(proposals->code, first, second)) return;
    Edit edit = edit_new(proposals, &SLIP_SWAPPED, (Span){first.first, second.end}, prior);
    edit_rewrite(proposals, &edit, first, proposal_quote(proposals, second));
    edit_rewrite(proposals, &edit, second, proposal_quote(proposals, first));
    proposal_add(proposals, &edit);
}

static void propose_operators(Proposals *proposals, int token)
{
    static const struct {
        const char *from, *to;
        const Slip *slip;
        float prior;
    } swaps[] = {
        {"<=", "<", &SLIP_WRONG_BOUND, 1.5f},      {">", ">=", &SLIP_WRONG_BOUND, 1.2f},
        {"<", "<=", &SLIP_WRONG_BOUND, 0.15f},     {">=", ">", &SLIP_WRONG_BOUND, 0.2f},
        {">", "<", &SLIP_WRONG_OPERATOR, 0.4f},    {"<", ">=", &SLIP_WRONG_OPERATOR, 0.1f},
        {">=", "<", &SLIP_WRONG_OPERATOR, 0.2f},   {"||", "&&", &SLIP_WRONG_OPERATOR, 0.9f},
        {"&&", "||", &SLIP_WRONG_OPERATOR, 0.35f}, {"==", "!=", &SLIP_WRONG_OPERATOR, 0.1f},
        {"!=", "==", &SLIP_WRONG_OPERATOR, 0.1f},  {"+", "*", &SLIP_WRONG_OPERATOR, 0.25f},
        {"*", "+", &SLIP_WRONG_OPERATOR, 0.15f},   {"-", "+", &SLIP_WRONG_OPERATOR, 0.25f},
        {"+", "-", &SLIP_WRONG_OPERATOR, 0.05f},   {"/", "%", &SLIP_WRONG_OPERATOR, 0.2f},
        {"%", "/", &SLIP_WRONG_OPERATOR, 0.2f},    {"=", "+=", &SLIP_WRONG_OPERATOR, 0.7f},
        {"+=", "=", &SLIP_WRONG_OPERATOR, 0.4f},   {"-=", "+=", &SLIP_WRONG_OPERATOR, 0.4f},
        {"*=", "+=", &SLIP_WRONG_OPERATOR, 0.4f},  {"&", "%", &SLIP_WRONG_OPERATOR, 0.3f},
    };
    const Code *code = proposals->code;
    Span left = operand_before(code, token), right = operand_from(code, token + 1);
    if (span_is_empty(left) || span_is_empty(right)) return;
    const Name *first = listing_name_at(proposals->listing, left.first),
               *second = listing_name_at(proposals->listing, right.first);
    bool on_device = proposals->listing->on_device[token],
         in_loop_head = token_is_any(code, code_token(code, token)->parent - 1, "for while");
    bool is_pointer = first && first->kind == NAME_POINTER && left.end == left.first + 1;
    bool is_template = !first && token_is_identifier(code, left.end - 1) && token_is_any(code, token, "< >") &&
                       !listing_is_builtin(proposals->listing, left.first);
    if ((first && first->token == left.first) || (second && second->token == right.first) || is_pointer || is_template)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(swaps); i++) {
        // On the host a reversed loop could run for seconds.
        if (!token_is(code, token, swaps[i].from) ||
            (!on_device && swaps[i].slip != &SLIP_WRONG_BOUND &&
             (in_loop_head || (strchr(swaps[i].to, '=') && !listing_is_host_arithmetic(proposals->listing, token)))))
            continue;
        if (token_is(code, token, "/") &&
            ((first && first->kind != NAME_INTEGER) || token_is_any(code, left.first + 1, "float double") ||
             token_is(code, right.first, "(") || strchr(code_token(code, right.first)->text, '.')))
            continue;
        // A loop that starts at -r is usually meant to end at r.
        bool is_centred = in_loop_head && first && token_is(code, first->value.first, "-");
        float prior = !is_centred ? swaps[i].prior : g_str_equal(swaps[i].to, "<=") ? 1.5f : 0.1f;
        proposal_replace(proposals, swaps[i].slip, token_span(token), swaps[i].to, prior);
    }
}

static void propose_numbers(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const char *text = code_token(code, token)->text;
    double value = g_ascii_strtod(text, NULL);
    bool is_whole = !strchr(text, '.'), is_divisor = token_is_any(code, token - 1, "/ %");
    if (value == 1 && !is_divisor)
        proposal_replace(proposals, token_is(code, token - 1, "=") && is_whole ? &SLIP_WRONG_BOUND : &SLIP_WRONG_NUMBER,
                         token_span(token), "0", token_is_any(code, token - 1, "= > :") ? 0.9f : 0.05f);
    if (value == 0 || value == 2)
        proposal_replace(proposals, &SLIP_WRONG_NUMBER, token_span(token), "1",
                         proposal_has_error(proposals, FINDING_LAUNCH_INVALID) ? 2
                         : value                                               ? 0.2f
                                                                               : 0.05f);
    if (value < 2 || !is_whole || value > INT32_MAX) return;
    // Among the sizes of blocks and tiles, a number that is written elsewhere is the likely one.
    for (int doubles = 0; doubles < 2; doubles++) {
        const char *other = proposal_text(proposals, "%.0f", doubles ? value * 2 : floor(value / 2));
        bool is_known = value >= 8 && span_find(code, (Span){0, code->count}, other) >= 0;
        proposal_replace(proposals, &SLIP_WRONG_NUMBER, token_span(token), other, is_known ? 0.6f : 0.15f);
    }
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    bool needs_constant = code_token(code, token)->directive >= 0 ||
                          token_is_any(code, syntax_statement(code, token).first, "__shared__ constexpr const static");
    for (guint i = 0; i < sizes->len && !needs_constant; i++)
        proposal_replace(proposals, &SLIP_WRONG_SIZE, token_span(token), sizes->pdata[i], 0.2f);
}

// For a sum or an array: `int` where the data has fractions, and a byte or a short anywhere.
static void propose_wider_type(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    bool starts_at_zero = name->value.end == name->value.first + 1 && *code_token(code, name->value.first)->text == '0';
    bool has_fractions = proposal_is_written(proposals, "float") || proposal_is_written(proposals, "double");
    const char *wider = token_is(code, name->token - 1, "int") && has_fractions && (name->rank || starts_at_zero)
                            ? "float"
                        : token_is_any(code, name->token - 1, "char short uint8_t") && starts_at_zero ? "int"
                                                                                                      : NULL;
    if (!wider) return;
    Edit edit = edit_new(proposals, &SLIP_WRONG_TYPE, (Span){name->token - 1, name->token + 1}, 0.8f);
    edit.id = FINDING_WRONG_RESULT;
    edit.oddity = UNUSUAL;
    edit_rewrite(proposals, &edit, token_span(name->token - 1), wider);
    proposal_add(proposals, &edit);
}

static void propose_for_declaration(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    if (!proposal_is_suspect(proposals, name->token) || name->is_parameter || !name->type) return;
    if (name->is_loop_counter && proposals->listing->on_device[name->token]) propose_scaled_counter(proposals, name);
    Span head = syntax_statement(code, name->token);
    if (name->is_loop_counter && (span_find(code, head, ">>=") >= 0 || span_find(code, head, "/=") >= 0) &&
        token_is_identifier(code, name->value.first) && operand_from(code, name->value.first).end == name->value.end)
        proposal_replace(proposals, &SLIP_WRONG_BOUND, name->value,
                         proposal_text(proposals, "%s / 2", proposal_quote(proposals, name->value)), 2);
    if (name->kind == NAME_INTEGER && token_is(code, name->token + 1, "=") && name->role != ROLE_SIZE &&
        !token_is(code, name->value.first, "0"))
        propose_for_index(proposals, name->value);
    if (proposals->listing->on_device[name->token] && !name->is_loop_counter) propose_wider_type(proposals, name);
}

void propose_formulas(Proposals *proposals)
{
    const Code *code = proposals->code;
    for (int token = 0; token < code->count; token++) {
        if (!proposal_is_suspect(proposals, token)) continue;
        if (listing_is_builtin(proposals->listing, token)) propose_for_builtin(proposals, token);
        if (code_token(code, token)->kind == TOKEN_NUMBER) propose_numbers(proposals, token);
        if (code_token(code, token)->kind == TOKEN_PUNCTUATOR) propose_operators(proposals, token);
        if (token_is(code, token, "[")) propose_for_bracket(proposals, token);
        if (token_is(code, token, "+")) propose_transposed(proposals, token);
        if (token_is_any(code, token, "+ - * /")) propose_dropped_term(proposals, token);
        const Name *assigned = token_is(code, token, "=") ? listing_name_at(proposals->listing, token - 1) : NULL;
        if (assigned && assigned->kind == NAME_INTEGER) propose_block_offset(proposals, value_around(code, token + 1));
        if (token_is(code, token, "-")) propose_last_place(proposals, token);
        if (token_is_any(code, token, "x y") && token_is(code, token - 1, ".") && token_is(code, token - 2, "]"))
            proposal_replace(proposals, &SLIP_WRONG_VARIABLE, token_span(token), other_axis(code, token), 0.4f);
        if (token_is(code, token, "++")) propose_longer_step(proposals, token);
        propose_for_name(proposals, token);
        propose_swapped_names(proposals, token);
        propose_for_pointer(proposals, token);
    }
    FOR_EACH_NAME(name, proposals->listing) propose_for_declaration(proposals, name);
}
