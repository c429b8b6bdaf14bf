// Which finding a mistake calls for, judged by where it stands.
#include "repair/formulas.h"

static bool is_in_condition(const Code *code, int token)
{
    for (int inner = token; inner >= 0 && !token_is_any(code, inner, "{ ["); inner = code_token(code, inner)->parent) {
        if (token_is(code, inner, "(") && token_is(code, inner - 1, "if")) return true;
        for (int i = inner; i < code->count && !token_is_any(code, i, "; , : =") && !token_closes(code, i);
             i = token_skip(code, i))
            if (token_is(code, i, "?")) return true;
    }
    int first = syntax_statement(code, token).first;
    return token_is(code, first, "bool") || token_is(code, first + 1, "bool");
}

// The variable that the statement around a token assigns to or declares, or NULL.
static const Name *assigned_name(const Listing *listing, int token)
{
    const Name *declared = NULL;
    FOR_EACH_NAME(name, listing)
    if (span_holds(name->value, token)) declared = name;
    return declared ?: listing_name_at(listing, syntax_statement(listing->code, token).first);
}

static bool compares_data(const Listing *listing, int token)
{
    Span side = value_around(listing->code, token - token_is_any(listing->code, token, "< <= > >= == !="));
    const Name *name = listing_name_at(listing, side.first);
    return name && (name->kind == NAME_REAL || name->kind == NAME_POINTER);
}

static FindingId device_mistake(const Listing *listing, int token)
{
    const Code *code = listing->code;
    for (int open = code_token(code, token)->parent; open >= 0 && !token_is(code, open, "{");
         open = code_token(code, open)->parent) {
        if (token_is(code, open, "[")) return listing_is_extent(listing, open) ? FINDING_ANY : FINDING_INDEX_FORMULA;
        if (token_is_any(code, open - 1, "for while"))
            return listing_is_builtin(listing, token) || listing_is_builtin(listing, token - 2) ? FINDING_INDEX_FORMULA
                                                                                                : FINDING_ANY;
    }
    if (is_in_condition(code, token))
        return compares_data(listing, token) ? FINDING_WRONG_RESULT : FINDING_BOUNDS_GUARD;
    const Name *assigned = assigned_name(listing, token), *own = listing_name_at(listing, token);
    // An integer that is worked out from an array's elements is data.
    bool is_data = span_find(code, syntax_statement(code, token), "[") >= 0;
    if ((own && own->kind == NAME_INTEGER && !token_is(code, token - 1, "=")) ||
        (assigned && assigned->kind == NAME_INTEGER && !is_data) || listing_is_builtin(listing, token) ||
        (assigned && assigned->kind == NAME_POINTER && span_holds(assigned->value, token)) ||
        token_is(code, syntax_statement(code, token).first, "return"))
        return FINDING_INDEX_FORMULA;
    return FINDING_WRONG_RESULT;
}

// Whether a variable goes into the grid of a launch, directly or through others.
static bool shapes_grid(const Listing *listing, const Name *name)
{
    const Code *code = listing->code;
    for (int i = name->token + 1; i < name->scope.end; i++) {
        if (!token_is(code, i, name->text)) continue;
        int open = code_token(code, i)->parent;
        if (token_is(code, open - 1, "dim3")) open = code_token(code, open)->parent;
        if (token_is(code, open, "<<<") && span_holds(syntax_argument(code, open, LAUNCH_PART_GRID), i)) return true;
        const Name *user = assigned_name(listing, i);
        if (name->kind != NAME_DIM3 && user && user->token > name->token && user->kind == NAME_DIM3 &&
            shapes_grid(listing, user))
            return true;
    }
    return false;
}

static FindingId host_mistake(const Listing *listing, int token)
{
    const Code *code = listing->code;
    for (int open = code_token(code, token)->parent; open >= 0 && !token_is(code, open, "{");
         open = code_token(code, open)->parent) {
        const char *callee = code_token(code, open - 1)->text;
        if (token_is(code, open, "[")) return FINDING_INDEX_FORMULA;
        if (token_is(code, open, "<<<"))
            return span_holds(syntax_argument(code, open, LAUNCH_PART_GRID), token) ? FINDING_GRID_TOO_SMALL
                                                                                    : FINDING_ANY;
        if (!strstr(callee, "emcpy") && !g_str_equal(callee, ">>>")) continue;
        for (int i = 0; i < syntax_argument_count(code, open); i++) {
            Span argument = syntax_argument(code, open, i);
            const Name *base = listing_name_at(listing, argument.first);
            if (!span_holds(argument, token)) continue;
            if (base && base->kind == NAME_POINTER) return token > argument.first ? FINDING_INDEX_FORMULA : FINDING_ANY;
            return *callee != '>' && i >= 2 ? FINDING_COPY_SIZE : FINDING_ANY;
        }
    }
    const Name *assigned = assigned_name(listing, token);
    if (assigned && assigned->kind == NAME_POINTER && span_holds(assigned->value, token)) return FINDING_INDEX_FORMULA;
    if (assigned && !assigned->is_constant && shapes_grid(listing, assigned)) return FINDING_GRID_TOO_SMALL;
    return assigned && assigned->kind == NAME_INTEGER && listing_is_device_offset(listing, token)
               ? FINDING_INDEX_FORMULA
               : FINDING_ANY;
}

static const char *subject_at(Proposals *proposals, int token)
{
    enum { LONGEST_QUOTE = 48 };
    const Code *code = proposals->code;
    int open = code_token(code, token)->parent;
    while (token_is(code, open, "(")) open = code_token(code, open)->parent;
    Span element = token_is(code, open, "[") ? operand_from(code, operand_before(code, open).first) : (Span){0, 0};
    if (!span_is_empty(element) && span_length(code, element) <= LONGEST_QUOTE)
        return proposal_text(proposals,
                             listing_is_extent(proposals->listing, open) ? "the size of `%s`" : "the index in `%s`",
                             proposal_quote(proposals, element));
    const Name *name = assigned_name(proposals->listing, token);
    bool is_formula = name && name->kind != NAME_REAL && span_holds(name->value, token);
    return is_formula ? proposal_text(proposals, "the formula for `%s`", name->text) : "this line";
}

Edit edit_new(Proposals *proposals, const Slip *slip, Span about, float prior)
{
    const Listing *listing = proposals->listing;
    return (Edit){.slip = slip,
                  .subject = subject_at(proposals, about.first),
                  .id = listing->on_device[about.first] ? device_mistake(listing, about.first)
                                                        : host_mistake(listing, about.first),
                  .marks = {{token_location(proposals->code, about.first), span_length(proposals->code, about), NULL}},
                  .weight = prior,
                  .token = about.first};
}
