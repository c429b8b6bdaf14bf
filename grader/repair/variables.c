// One name where another belongs, and two that have changed places.
#include "repair/formulas.h"
#include "repair/host.h"

static bool is_assigned(const Code *code, Span operand)
{
    return token_is_any(code, operand.end, "= += -= *= /= >>= <<= ++ --") ||
           token_is_any(code, operand.first - 1, "++ -- &");
}

static float likeness(const Proposals *proposals, const Name *name, const Name *other, int token)
{
    const Code *code = proposals->code;
    Span operand = operand_from(code, token);
    if (other->kind != name->kind || other->rank != name->rank || other == name) return 0;
    if (name->kind != NAME_INTEGER) {
        if (proposals->listing->on_device[token] && other->is_parameter != name->is_parameter) return 0;
        int open = code_token(code, token)->parent;
        bool is_source = g_str_has_prefix(code_token(code, open - 1)->text, "cudaMemcpy") &&
                         span_holds(syntax_argument(code, open, 1), token);
        bool only_read = is_source || name->is_const || (operand.end > token + 1 && !is_assigned(code, operand));
        return g_strcmp0(other->type, name->type) == 0 && (only_read || !other->is_const) &&
                       !g_str_has_prefix(name->type, "cudaE")
                   ? 0.4f
                   : 0;
    }
    int declaration = syntax_statement(code, token).first;
    bool needs_constant =
        name->is_constant && (token_is_any(code, declaration, "__shared__ constexpr float double") ||
                              code_token(code, token)->directive >= 0 || code_token(code, token)->parent < 0);
    if ((is_assigned(code, operand) && (other->is_const || !proposals->listing->on_device[token])) ||
        (needs_constant && !other->is_constant))
        return 0;
    int open = code_token(code, token)->parent;
    bool in_own_head = other->is_loop_counter && code_token(code, other->token)->parent == open;
    if (in_own_head && is_assigned(code, operand)) return 1;
    bool holds_data = span_find(code, name->value, "[") >= 0;
    if (holds_data != (span_find(code, other->value, "[") >= 0)) return 0.08f;
    if (!(other->role & name->role)) return other->is_loop_counter && !in_own_head ? 0.3f : 0.08f;
    if (token_is(code, open - 1, "for") && other->is_constant) return 0.6f;
    bool alike = other->is_constant == name->is_constant && other->is_parameter == name->is_parameter &&
                 other->origins == name->origins;
    bool is_local_for_global =
        (other->origins ^ name->origins) == FROM_BLOCK && other->axes && other->axes == name->axes;
    return alike ? 0.8f : is_local_for_global ? 0.6f : 0.22f;
}

// The wrong array is no wrong index, wherever it stands. The size of a pointer is never what was meant.
static void propose_other_variable(Proposals *proposals, int token, const Name *other, float prior)
{
    const Code *code = proposals->code;
    bool is_measured =
        token_is(code, token - 1, "sizeof") || (token_is(code, token - 2, "sizeof") && token_is(code, token + 1, ")"));
    if (is_measured && other->kind == NAME_POINTER && (other->is_parameter || !token_is(code, other->token + 1, "[")))
        return;
    bool is_called_for =
        !proposals->listing->on_device[token] &&
        (proposal_has_error(proposals, FINDING_HOST_POINTER) || proposal_has_error(proposals, FINDING_DEVICE_POINTER) ||
         proposal_has_error(proposals, FINDING_MISSING_COPY));
    Edit edit = edit_new(proposals, &SLIP_WRONG_VARIABLE, token_span(token), is_called_for ? 4 * prior : prior);
    edit.id = FINDING_ANY;
    edit_rewrite(proposals, &edit, token_span(token), other->text);
    proposal_add(proposals, &edit);
}

// The name that stands opposite a token: the parameter that it is passed for, or the other end of its copy. Or NULL.
static const char *counterpart(const Code *code, int token)
{
    int open = code_token(code, token)->parent, position = 0;
    while (position < syntax_argument_count(code, open) && !span_holds(syntax_argument(code, open, position), token))
        position++;
    if (g_str_has_prefix(code_token(code, open - 1)->text, "cudaMemcpy"))
        return position < 2 ? code_token(code, syntax_argument(code, open, !position).first)->text : NULL;
    LaunchSyntax launch;
    FunctionSyntax kernel;
    if (!token_is(code, open - 1, ">>>") ||
        !syntax_launch_at(code, token_location(code, code_token(code, open - 1)->partner), &launch) ||
        !syntax_function_named(code, code_token(code, launch.kernel)->text, &kernel))
        return NULL;
    return code_token(code, syntax_parameter_name(code, &kernel, position))->text;
}

// Whether a token stands where bytes are wanted and nothing else gives them.
static bool wants_bytes(const Listing *listing, int token)
{
    const Code *code = listing->code;
    Span value = value_around(code, token);
    int call = code_token(code, token)->parent - 1;
    return is_runtime_call(code, call, "cudaM") && span_holds(size_argument(code, call), token) &&
           !listing_counts_bytes(listing, (Span){value.first, token}) &&
           !listing_counts_bytes(listing, (Span){token + 1, value.end});
}

// What the place says for one name against another: its unit, and the name opposite.
static float place_odds(const Listing *listing, const Name *name, const Name *other, int token)
{
    if (listing->on_device[token]) return 1;
    const char *opposite = counterpart(listing->code, token);
    int kinship = opposite ? names_are_kin(other->text, opposite) - names_are_kin(name->text, opposite) : 0;
    float odds = kinship > 0 ? 12 : kinship < 0 ? 0.5f : 1;
    if (name->is_bytes == other->is_bytes) return odds;
    return odds * (other->is_bytes == wants_bytes(listing, token) ? 2 : 0.1f);
}

// A sum's terms seldom ignore an index while they use another twice, or hold an element that its loop never moves.
static bool brings_in_index(const Proposals *proposals, const Name *name, const Name *other, int token)
{
    const Code *code = proposals->code;
    Span statement = syntax_statement(code, token);
    int open = code_token(code, token)->parent, sum = span_find(code, (Span){statement.first, token}, "+=");
    if (sum < 0 || !token_is(code, open, "[") || name->role == ROLE_SIZE || other->role == ROLE_SIZE) return false;
    if (other->is_loop_counter && syntax_enclosing_loop(code, token) == code_token(code, other->token)->parent - 1)
        return span_find(code, syntax_operand(code, open), other->text) < 0;
    Span before = {sum, token}, after = {token + 1, statement.end};
    return span_find(code, (Span){sum, statement.end}, other->text) < 0 && other->origins == name->origins &&
           other->axes != name->axes && name->axes && other->axes &&
           (span_find(code, before, name->text) >= 0 || span_find(code, after, name->text) >= 0);
}

static void propose_other_names(Proposals *proposals, const Name *name, int token)
{
    const Listing *listing = proposals->listing;
    const Slip *slip = name->role == ROLE_SIZE ? &SLIP_WRONG_SIZE : &SLIP_WRONG_INDEX;
    bool is_member = token_is_any(proposals->code, token - 1, ". ->");
    FOR_EACH_NAME(other, listing)
    {
        bool available =
            is_member ? other->is_member && other->scope.end == name->scope.end : listing_sees(listing, other, token);
        float prior = available ? likeness(proposals, name, other, token) : 0;
        // A variable that nothing uses was meant for somewhere, and this one's only use is unlikely to be the slip.
        prior *= (other->uses ? 1 : 3) * (name->uses > 1 ? 1 : 0.3f);
        if (prior <= 0) continue;
        prior *= place_odds(listing, name, other, token);
        if (name->kind != NAME_INTEGER) {
            propose_other_variable(proposals, token, other, prior);
            continue;
        }
        bool is_favoured = brings_in_index(proposals, name, other, token);
        Edit edit = edit_new(proposals, slip, token_span(token), is_favoured ? 3 * prior : prior);
        edit.oddity = is_favoured ? UNUSUAL : ORDINARY;
        edit_rewrite(proposals, &edit, token_span(token), other->text);
        proposal_add(proposals, &edit);
    }
}

static void propose_pitch(Proposals *proposals, const Name *pitch, int token)
{
    Span statement = syntax_statement(proposals->code, token);
    FOR_EACH_NAME(array, proposals->listing)
    if (array->kind == NAME_POINTER && array->is_parameter && listing_sees(proposals->listing, array, token) &&
        span_find(proposals->code, statement, array->text) >= 0)
        proposal_replace(proposals, &SLIP_PITCH_IN_BYTES, token_span(token),
                         proposal_text(proposals, "(%s / sizeof(%s))", pitch->text, array->type), 0.6f);
}

void propose_for_name(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const Name *name = listing_name_at(proposals->listing, token);
    if (!name || name->token == token) return;
    propose_other_names(proposals, name, token);
    if (name->kind == NAME_DIM3 && token_is(code, token + 1, ".") && token_is_any(code, token + 2, "x y"))
        proposal_replace(proposals, &SLIP_WRONG_AXIS, token_span(token + 2), other_axis(code, token + 2), 0.7f);
    if (name->kind != NAME_INTEGER || !proposals->listing->on_device[token] || token_is_any(code, token - 1, ". ->") ||
        is_assigned(code, token_span(token)))
        return;
    Span product = product_around(code, token_span(token));
    if (name->is_parameter && g_str_equal(name->type, "size_t") && product.end > product.first + 1)
        propose_pitch(proposals, name, token);
    int block = span_find(code, product, "blockIdx");
    if (block >= 0 && name->role & ROLE_SIZE)
        proposal_replace(proposals, &SLIP_WRONG_SIZE, token_span(token),
                         proposal_text(proposals, "blockDim.%s", code_token(code, block + 2)->text),
                         name->is_constant ? 0.15f : 0.5f);
    const Name *array = listing_name_at(proposals->listing, code_token(code, token)->parent - 1);
    if (name->role == ROLE_SIZE && name->is_parameter && array && !array->is_parameter)
        proposal_replace(proposals, &SLIP_WRONG_SIZE, token_span(token), "blockDim.x", 0.8f);
    for (int axis = 0; axis < 2 && name->role & ROLE_INDEX; axis++)
        proposal_replace(proposals, &SLIP_WRONG_INDEX, token_span(token), axis ? "threadIdx.y" : "threadIdx.x", 0.08f);
}

// Two sizes or two indices in one statement, or in neighbouring ones, may have changed places.
void propose_swapped_names(Proposals *proposals, int token)
{
    enum { REACH = 28 };
    const Listing *listing = proposals->listing;
    const Code *code = proposals->code;
    const Name *name = listing_name_at(listing, token);
    if (!name || name->token == token || name->kind == NAME_REAL || name->kind == NAME_OTHER) return;
    int statements = 0;
    for (int later = token + 1; later < MIN(token + REACH, code->count) && statements < 2; later++) {
        statements += token_is_any(code, later, "; { }");
        const Name *other = listing_name_at(listing, later);
        if (!other || other->token == later || other->is_member != name->is_member ||
            (!other->is_member && (!listing_sees(listing, other, token) || !listing_sees(listing, name, later))))
            continue;
        float prior = MIN(likeness(proposals, name, other, token), likeness(proposals, other, name, later));
        if (prior > 0.1f)
            propose_swap(proposals, token_span(token), token_span(later),
                         prior * (statements                  ? 0.2f
                                  : listing->on_device[token] ? 0.4f
                                                              : 0.8f));
    }
}
