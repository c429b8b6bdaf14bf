// Mistakes inside an expression: the wrong built-in, name, operator or number, and terms that are missing or swapped.
#include "repair/propose.h"

static const Slip WRONG_AXIS = {"mixes up the x and y directions",
                                "use one direction's built-ins for the row, and the other's for the column", false};
static const Slip WRONG_BUILTIN = {
    "uses the wrong built-in variable",
    "`blockIdx` counts blocks and `threadIdx` the threads in one; `blockDim` and `gridDim` say how many there are",
    false};
static const Slip PARTIAL_INDEX = {
    "does not give every thread of the grid its own place",
    "an index needs the start of the thread's block and the thread's place in that block", true};
static const Slip WRONG_SIZE = {"uses the wrong size",
                                "write down the shape of each array, and check which of its sides this needs", false};
static const Slip WRONG_INDEX = {"uses the wrong index",
                                 "say what each index counts, and which of them should change here", false};
static const Slip WRONG_VARIABLE = {"uses the wrong variable", "check what each name here holds", false};
static const Slip SWAPPED = {"has two things the wrong way round", "check which is the row and which the column",
                             false};
static const Slip MISSING_STRIDE = {"steps by single elements where it should step by a whole row or tile",
                                    "work out by hand where the second row or tile begins", false};
static const Slip MISSING_TERM = {
    "leaves out an offset",
    "work out by hand which element this reaches in the second block or the second pass of the loop", false};
static const Slip EXTRA_TERM = {"has a term that does not belong",
                                "work it out by hand for the first and the last element", false};
static const Slip WRONG_OPERATOR = {"uses the wrong operator", "work it out by hand for a small case", false};
static const Slip WRONG_BOUND = {"stops or starts one step off", "the valid indices of n elements run from 0 to n - 1",
                                 true};
static const Slip WRONG_NUMBER = {"uses the wrong number", "work it out by hand for the first and the last element",
                                  false};
static const Slip WRONG_TYPE = {"keeps a sum in a type that cannot hold it",
                                "check what happens to the fraction of each term", false};

static const char *const BUILTINS[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};

static const char *other_axis(const Code *code, int axis)
{
    return token_is(code, axis, "x") ? "y" : "x";
}

// The largest stretch around a token that is one value: an argument, a subscript, or one side of `=` or a comparison.
static Span value_around(const Code *code, int token)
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
    Edit turned = edit_new(proposals, &WRONG_AXIS, value, 0.4f);
    for (int i = value.first; i < value.end; i++)
        if (listing_is_builtin(listing, i))
            edit_rewrite(proposals, &turned, token_span(i + 2), other_axis(code, i + 2));
    if (turned.change_count > 1) proposal_add(proposals, &turned);

    for (int i = value.first; i < value.end; i++)
        if (token_is_identifier(code, i) && !listing_is_builtin(listing, i) && !listing_is_builtin(listing, i - 2))
            return;
    if (trust == 1 && count_builtins(listing, value, "threadIdx") + count_builtins(listing, value, "blockIdx"))
        proposal_replace(proposals, &PARTIAL_INDEX, value,
                         proposal_text(proposals, "blockIdx.%s * blockDim.%s + threadIdx.%s", axis, axis, axis),
                         value.end - value.first == 3 ? 0.3f : 0.6f);
}

static void propose_for_builtin(Proposals *proposals, int token)
{
    const Listing *listing = proposals->listing;
    const Code *code = proposals->code;
    const char *axis = code_token(code, token + 2)->text;
    Span own = {token, token + 3}, value = value_around(code, token), product = product_around(code, own);
    float trust = is_textbook_index(listing, value, token) ? 0.05f : 1;
    proposal_replace(proposals, &WRONG_AXIS, own,
                     proposal_text(proposals, "%s.%s", code_token(code, token)->text, other_axis(code, token + 2)),
                     0.9f * trust);
    for (size_t i = 0; i < G_N_ELEMENTS(BUILTINS); i++) {
        if (token_is(code, token, BUILTINS[i])) continue;
        bool same_sort = token_is_any(code, token, "threadIdx blockIdx") == (i < 2);
        float prior = (same_sort ? 0.9f : 0.4f) * (count_builtins(listing, value, BUILTINS[i]) ? 0.2f : 1);
        proposal_replace(proposals, &WRONG_BUILTIN, own, proposal_text(proposals, "%s.%s", BUILTINS[i], axis),
                         prior * trust);
    }
    if (span_find(code, value, code_token(code, token)->text) == token)
        propose_whole_index(proposals, value, token, trust);

    bool stands_alone = product.end - product.first == 3;
    const char *text = proposal_quote(proposals, own);
    if (token_is(code, token, "blockDim") && stands_alone)
        proposal_replace(proposals, &MISSING_STRIDE, own, proposal_text(proposals, "%s * gridDim.%s", text, axis),
                         0.6f);
    if (token_is_any(code, token, "blockIdx gridDim threadIdx") && stands_alone && trust == 1)
        proposal_replace(
            proposals, &MISSING_STRIDE, own,
            proposal_text(proposals, "%s * blockDim.%s", text, token_is(code, token, "threadIdx") ? "x" : axis), 0.5f);
    if (token_is(code, token, "blockIdx") && !count_builtins(listing, value, "threadIdx"))
        proposal_replace(proposals, &MISSING_TERM, product,
                         proposal_text(proposals, "%s + threadIdx.%s", proposal_quote(proposals, product), axis), 0.3f);

    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    for (guint i = 0; i < sizes->len; i++) {
        const char *size = sizes->pdata[i];
        if (token_is_any(code, token, "blockDim gridDim"))
            proposal_replace(proposals, &WRONG_SIZE, own, size, trust == 1 ? 0.4f : 0.15f);
    }
}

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
    if (!(other->role & name->role)) return 0.08f;
    bool alike = other->is_constant == name->is_constant && other->is_parameter == name->is_parameter &&
                 other->origins == name->origins;
    return alike ? 0.8f : 0.22f;
}

// The wrong array is no wrong index, wherever it stands.
static void propose_other_variable(Proposals *proposals, int token, const Name *other, float prior)
{
    Edit edit = edit_new(proposals, &WRONG_VARIABLE, token_span(token), prior);
    edit.id = FINDING_ANY;
    edit_rewrite(proposals, &edit, token_span(token), other->text);
    proposal_add(proposals, &edit);
}

static void propose_other_names(Proposals *proposals, const Name *name, int token)
{
    const Listing *listing = proposals->listing;
    const Slip *slip = name->role == ROLE_SIZE ? &WRONG_SIZE : &WRONG_INDEX;
    bool is_member = token_is_any(proposals->code, token - 1, ". ->");
    FOR_EACH_NAME(other, listing)
    {
        bool available =
            is_member ? other->is_member && other->scope.end == name->scope.end : listing_sees(listing, other, token);
        float prior = available ? likeness(proposals, name, other, token) : 0;
        // A variable that nothing uses was meant for somewhere, and this one's only use is unlikely to be the slip.
        prior *= (other->uses ? 1 : 3) * (name->uses > 1 ? 1 : 0.3f);
        if (prior > 0 && name->kind != NAME_INTEGER) propose_other_variable(proposals, token, other, prior);
        if (prior > 0 && name->kind == NAME_INTEGER)
            proposal_replace(proposals, slip, token_span(token), other->text, prior);
    }
}

static void propose_for_name(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const Name *name = listing_name_at(proposals->listing, token);
    if (!name || name->token == token) return;
    propose_other_names(proposals, name, token);
    if (name->kind == NAME_DIM3 && token_is(code, token + 1, ".") && token_is_any(code, token + 2, "x y"))
        proposal_replace(proposals, &WRONG_AXIS, token_span(token + 2), other_axis(code, token + 2), 0.7f);
    if (name->kind != NAME_INTEGER || !proposals->listing->on_device[token] || token_is_any(code, token - 1, ". ->") ||
        is_assigned(code, token_span(token)))
        return;
    Span product = product_around(code, token_span(token));
    int block = span_find(code, product, "blockIdx");
    if (block >= 0 && name->role & ROLE_SIZE)
        proposal_replace(proposals, &WRONG_SIZE, token_span(token),
                         proposal_text(proposals, "blockDim.%s", code_token(code, block + 2)->text),
                         name->is_constant ? 0.15f : 0.5f);
    for (int axis = 0; axis < 2 && name->role & ROLE_INDEX; axis++)
        proposal_replace(proposals, &WRONG_INDEX, token_span(token), axis ? "threadIdx.y" : "threadIdx.x", 0.08f);
}

// A sum in a subscript, a pointer's offset or an index variable: a term may lack its stride, or be missing altogether.
static void propose_for_index(Proposals *proposals, Span index)
{
    const Code *code = proposals->code;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, index.first, ROLE_SIZE);
    // What is read from global memory inside a loop should move with the loop.
    const Name *array = listing_name_at(proposals->listing, index.first - 2);
    bool stands_still = !(listing_origins(proposals->listing, index) & FROM_LOOP) && (!array || array->is_parameter);
    float need = stands_still ? 3 : 0.5f;
    bool has_stride = span_find(code, index, "*") >= 0;
    for (int i = index.first; i < index.end; i = token_skip(code, i)) {
        Span term = product_around(code, operand_from(code, i));
        const Name *name = listing_name_at(proposals->listing, i);
        if ((i > index.first && !token_is(code, i - 1, "+")) || span_is_empty(term) ||
            (name && name->kind == NAME_POINTER))
            continue;
        bool is_bare = term.end == operand_from(code, i).end;
        for (guint size = 0; size < sizes->len && code_token(code, i)->kind != TOKEN_NUMBER; size++)
            proposal_replace(
                proposals, &MISSING_STRIDE, term,
                proposal_text(proposals, "%s * %s", proposal_quote(proposals, term), (char *)sizes->pdata[size]),
                !is_bare     ? 0.03f
                : has_stride ? 0.06f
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
            proposal_replace(proposals, &MISSING_TERM, row, proposal_text(proposals, form, offset->text, old),
                             counts_ones ? prior / 2 : prior);
            for (guint size = 0; size < sizes->len; size++) {
                const char *scaled = proposal_text(proposals, "%s * %s", offset->text, (char *)sizes->pdata[size]);
                proposal_replace(proposals, &MISSING_TERM, row, proposal_text(proposals, form, scaled, old),
                                 prior * (!counts_ones                             ? 0.1f
                                          : proposal_is_written(proposals, scaled) ? 1.2f
                                                                                   : 0.3f));
            }
        }
    }
}

// `a * size + b` may be `b * size + a`, with the same size or another; and `size` may stand on the wrong term.
static void propose_transposed(Proposals *proposals, int plus)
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
        for (guint i = 0; i < sizes->len && !(i && listing_is_builtin(proposals->listing, size.first)); i++) {
            Edit edit = edit_new(proposals, &SWAPPED, (Span){sides[0].first, sides[1].end},
                                 token_is(code, index.first, "blockIdx") ? 0.1f : 0.55f);
            edit_rewrite(proposals, &edit, index, proposal_quote(proposals, bare));
            edit_rewrite(proposals, &edit, bare, proposal_quote(proposals, index));
            edit_rewrite(proposals, &edit, size, sizes->pdata[i]);
            proposal_add(proposals, &edit);
        }
    }
}

static void propose_swap(Proposals *proposals, Span first, Span second, float prior)
{
    if (span_is_empty(first) || span_is_empty(second) || span_equal(proposals->code, first, second)) return;
    Edit edit = edit_new(proposals, &SWAPPED, (Span){first.first, second.end}, prior);
    edit_rewrite(proposals, &edit, first, proposal_quote(proposals, second));
    edit_rewrite(proposals, &edit, second, proposal_quote(proposals, first));
    proposal_add(proposals, &edit);
}

// Two sizes or two indices in one statement, or in neighbouring ones, may have changed places.
static void propose_swapped_names(Proposals *proposals, int token)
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

static void propose_for_bracket(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    int close = code_token(code, open)->partner;
    Span inside = {open + 1, close};
    const Name *array = listing_name_at(proposals->listing, operand_before(code, open).first);
    if (span_is_empty(inside)) return;
    if (token_is(code, close + 1, "["))
        propose_swap(proposals, inside, (Span){close + 2, code_token(code, close + 1)->partner}, 0.9f);
    if (!array || array->token != operand_before(code, open).first) propose_for_index(proposals, inside);
}

static void propose_operators(Proposals *proposals, int token)
{
    static const struct {
        const char *from, *to;
        const Slip *slip;
        float prior;
    } swaps[] = {
        {"<=", "<", &WRONG_BOUND, 1.5f},     {">", ">=", &WRONG_BOUND, 1.2f},     {"<", "<=", &WRONG_BOUND, 0.15f},
        {">=", ">", &WRONG_BOUND, 0.2f},     {">", "<", &WRONG_OPERATOR, 0.4f},   {"<", ">=", &WRONG_OPERATOR, 0.1f},
        {">=", "<", &WRONG_OPERATOR, 0.2f},  {"||", "&&", &WRONG_OPERATOR, 0.9f}, {"&&", "||", &WRONG_OPERATOR, 0.35f},
        {"==", "!=", &WRONG_OPERATOR, 0.1f}, {"!=", "==", &WRONG_OPERATOR, 0.1f}, {"+", "*", &WRONG_OPERATOR, 0.25f},
        {"*", "+", &WRONG_OPERATOR, 0.15f},  {"-", "+", &WRONG_OPERATOR, 0.25f},  {"+", "-", &WRONG_OPERATOR, 0.05f},
        {"/", "%", &WRONG_OPERATOR, 0.2f},   {"%", "/", &WRONG_OPERATOR, 0.2f},   {"=", "+=", &WRONG_OPERATOR, 0.7f},
        {"+=", "=", &WRONG_OPERATOR, 0.4f},  {"-=", "+=", &WRONG_OPERATOR, 0.4f}, {"*=", "+=", &WRONG_OPERATOR, 0.4f},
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
            (!on_device && swaps[i].slip != &WRONG_BOUND && (in_loop_head || strchr(swaps[i].to, '='))))
            continue;
        if (token_is(code, token, "/") &&
            ((first && first->kind != NAME_INTEGER) || token_is_any(code, left.first + 1, "float double") ||
             token_is(code, right.first, "(") || strchr(code_token(code, right.first)->text, '.')))
            continue;
        proposal_replace(proposals, swaps[i].slip, token_span(token), swaps[i].to, swaps[i].prior);
    }
}

static void propose_dropped_term(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    Span term = token_is_any(code, token, "+ -") ? product_around(code, operand_from(code, token + 1))
                                                 : operand_from(code, token + 1);
    Span left = operand_before(code, token);
    const Name *declared = listing_name_at(proposals->listing, term.first);
    if (span_is_empty(term) || span_is_empty(left) || (declared && declared->token == term.first)) return;
    bool is_number = term.end == term.first + 1 && code_token(code, term.first)->kind == TOKEN_NUMBER;
    Edit edit = edit_new(proposals, is_number && token_is(code, term.first, "1") ? &WRONG_BOUND : &EXTRA_TERM,
                         (Span){token, term.end}, is_number ? 0.8f : 0.08f);
    edit_rewrite(proposals, &edit, (Span){token - 1, term.end}, code_token(code, token - 1)->text);
    proposal_add(proposals, &edit);
}

static void propose_numbers(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const char *text = code_token(code, token)->text;
    double value = g_ascii_strtod(text, NULL);
    bool is_whole = !strchr(text, '.'), is_divisor = token_is_any(code, token - 1, "/ %");
    if (value == 1 && !is_divisor)
        proposal_replace(proposals, token_is(code, token - 1, "=") && is_whole ? &WRONG_BOUND : &WRONG_NUMBER,
                         token_span(token), "0", token_is_any(code, token - 1, "= > :") ? 0.9f : 0.05f);
    if (value == 0 || value == 2)
        proposal_replace(proposals, &WRONG_NUMBER, token_span(token), "1",
                         proposal_has_error(proposals, FINDING_LAUNCH_INVALID) ? 2
                         : value                                               ? 0.2f
                                                                               : 0.05f);
    if (value < 2 || !is_whole || value > INT32_MAX) return;
    proposal_replace(proposals, &WRONG_NUMBER, token_span(token), proposal_text(proposals, "%d", (int)value / 2),
                     0.15f);
    proposal_replace(proposals, &WRONG_NUMBER, token_span(token), proposal_text(proposals, "%.0f", value * 2), 0.15f);
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    bool needs_constant = code_token(code, token)->directive >= 0 ||
                          token_is_any(code, syntax_statement(code, token).first, "__shared__ constexpr const static");
    for (guint i = 0; i < sizes->len && !needs_constant; i++)
        proposal_replace(proposals, &WRONG_SIZE, token_span(token), sizes->pdata[i], 0.2f);
}

// `i++` where a loop should step by a tile.
static void propose_longer_step(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    int counter = token_is_identifier(code, token - 1) ? token - 1 : token + 1;
    if (!token_is(code, code_token(code, token)->parent - 1, "for")) return;
    g_autoptr(GPtrArray) steps = proposal_integers(proposals, token, ROLE_SIZE);
    if (proposals->listing->on_device[token]) g_ptr_array_add(steps, "blockDim.x");
    for (guint i = 0; i < steps->len; i++)
        proposal_replace(proposals, &MISSING_STRIDE, (Span){MIN(token, counter), MAX(token, counter) + 1},
                         proposal_text(proposals, "%s += %s", code_token(code, counter)->text, (char *)steps->pdata[i]),
                         0.12f);
}

// An index that a thread's place in its block decides may lack the block's own start, most likely along an axis whose
// blockIdx the kernel never reads.
static void propose_block_offset(Proposals *proposals, const Name *index)
{
    const Code *code = proposals->code;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, index->value.first, ROLE_SIZE);
    for (const char *axis = "xy"; *axis; axis++) {
        const char *block = proposal_text(proposals, "blockIdx.%c", *axis);
        float prior = proposal_is_written(proposals, block) ? 0.08f : 0.8f;
        g_ptr_array_add(sizes, (void *)proposal_text(proposals, "blockDim.%c", *axis));
        for (guint i = 0; i < sizes->len; i++) {
            bool is_parameter = false;
            FOR_EACH_NAME(name, proposals->listing) is_parameter |= name->is_parameter && name->text == sizes->pdata[i];
            const char *start = proposal_text(proposals, "%s * %s + %s", block, (char *)sizes->pdata[i],
                                              code_token(code, index->value.first)->text);
            Edit edit = edit_new(proposals, &PARTIAL_INDEX, index->value, is_parameter ? prior / 4 : prior);
            edit_rewrite(proposals, &edit, token_span(index->value.first), start);
            proposal_add(proposals, &edit);
        }
        g_ptr_array_remove_index(sizes, sizes->len - 1);
    }
}

static void propose_for_declaration(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    if (!proposal_is_suspect(proposals, name->token) || name->is_parameter || !name->type) return;
    if (name->kind == NAME_INTEGER && name->origins == FROM_THREAD) propose_block_offset(proposals, name);
    if (name->kind == NAME_INTEGER && token_is(code, name->token + 1, "=") && name->role != ROLE_SIZE &&
        !token_is(code, name->value.first, "0"))
        propose_for_index(proposals, name->value);
    if (name->kind == NAME_INTEGER && proposals->listing->on_device[name->token] && !name->is_loop_counter &&
        token_is(code, name->token - 1, "int") && name->value.end == name->value.first + 1 &&
        *code_token(code, name->value.first)->text == '0') {
        Edit edit = edit_new(proposals, &WRONG_TYPE, (Span){name->token - 1, name->token + 1}, 0.8f);
        edit.id = FINDING_WRONG_RESULT;
        edit_rewrite(proposals, &edit, token_span(name->token - 1), "float");
        proposal_add(proposals, &edit);
    }
}

// `p + offset`, or a bare `p` that is handed on inside a loop.
static void propose_for_pointer(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const Name *pointer = listing_name_at(proposals->listing, token);
    if (!pointer || pointer->kind != NAME_POINTER || pointer->token == token || pointer->rank != 1) return;
    if (token_is(code, token + 1, "+")) propose_for_index(proposals, (Span){token + 2, value_around(code, token).end});
    if (!token_is_any(code, token + 1, ", ) ;") || !token_is_any(code, token - 1, "( , =") ||
        token_is(code, token - 2, "cudaFree"))
        return;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    FOR_EACH_NAME(counter, proposals->listing)
    {
        if (!counter->is_loop_counter || counter->kind != NAME_INTEGER ||
            !listing_sees(proposals->listing, counter, token))
            continue;
        for (guint i = 0; i < sizes->len; i++) {
            Edit edit = edit_new(proposals, &MISSING_TERM, token_span(token), 0.3f);
            edit.id = FINDING_INDEX_FORMULA;
            edit_insert_after(proposals, &edit, token,
                              proposal_text(proposals, " + %s * %s", counter->text, (char *)sizes->pdata[i]));
            proposal_add(proposals, &edit);
        }
    }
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
        if (token_is(code, token, "++")) propose_longer_step(proposals, token);
        propose_for_name(proposals, token);
        propose_swapped_names(proposals, token);
        propose_for_pointer(proposals, token);
    }
    FOR_EACH_NAME(name, proposals->listing) propose_for_declaration(proposals, name);
}
