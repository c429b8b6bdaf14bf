// Slips that show in the text itself, such as a stray `;`, arguments whose names belong to each other's parameters, or
// two arrays at one address. Each could also be meant, so none counts until the edit is seen to work; but then it is
// the mistake, however far from the symptom it stands.
#include "repair/host.h"

static Edit evident_edit(Proposals *proposals, const Slip *slip, FindingId id, Span about, const char *subject)
{
    Edit edit = host_edit(proposals, slip, id, about, 1);
    edit.subject = subject;
    edit.is_evident = true;
    return edit;
}

static bool starts_line(const Code *code, int token)
{
    return code_token(code, token - 1)->line < code_token(code, token)->line;
}

// The end of the statements that are indented as the one at `body` is.
static int indented_end(const Code *code, int keyword, int body)
{
    int end = syntax_statement_end(code, body), column = code_token(code, body)->column;
    int margin = code_token(code, code_line(code, code_token(code, keyword)->line).first)->column;
    while (starts_line(code, body) && column > margin && end < code->count && !token_is_any(code, end, "} else") &&
           code_token(code, end)->column == column)
        end = syntax_statement_end(code, end);
    return end;
}

static void propose_body(Proposals *proposals, int keyword)
{
    const Code *code = proposals->code;
    int body = token_skip(code, keyword + 1), end = indented_end(code, keyword, body);
    bool guards = token_is(code, keyword, "if") && proposals->listing->on_device[keyword] &&
                  !proposal_has_error(proposals, FINDING_MISSING_SYNC) &&
                  !proposal_has_error(proposals, FINDING_GLOBAL_RACE);
    FindingId id = guards ? FINDING_BOUNDS_GUARD : FINDING_ANY;
    const char *subject = proposal_text(proposals, "this `%s`", code_token(code, keyword)->text);
    if (token_is(code, body, ";")) {
        Edit edit = evident_edit(proposals, &SLIP_EMPTY_BODY, id, (Span){keyword, body + 1}, subject);
        edit_rewrite(proposals, &edit, token_span(body), "");
        proposal_add(proposals, &edit);
    } else if (!token_is(code, body, "{") && end > syntax_statement_end(code, body)) {
        Edit edit = evident_edit(proposals, &SLIP_NO_BRACES, id, (Span){keyword, body}, subject);
        edit_insert_after(proposals, &edit, body - 1, " {");
        edit_insert_after(proposals, &edit, end - 1,
                          proposal_text(proposals, "\n%s}", proposal_indent(proposals, keyword)));
        proposal_add(proposals, &edit);
    }
}

// Whether an argument is named for a parameter, by its last word: `a.rows` is for `rows`.
static bool is_named_for(const Code *code, Span argument, const FunctionSyntax *callee, int index)
{
    int parameter = syntax_parameter_name(code, callee, index);
    return parameter >= 0 && operand_from(code, argument.first).end == argument.end &&
           names_are_kin(code_token(code, argument.end - 1)->text, code_token(code, parameter)->text);
}

static NameKind parameter_kind(const Proposals *proposals, const FunctionSyntax *callee, int index)
{
    const Name *parameter = listing_name_at(proposals->listing, syntax_parameter_name(proposals->code, callee, index));
    return parameter ? parameter->kind : NAME_OTHER;
}

// Any two arguments of a kind may have changed places, and it is evident where their names say so.
static void propose_argument_order(Proposals *proposals, const FunctionSyntax *callee, int open)
{
    const Code *code = proposals->code;
    for (int j = 1; j < syntax_argument_count(code, open); j++) {
        for (int i = 0; i < j; i++) {
            Span first = syntax_argument(code, open, i), second = syntax_argument(code, open, j);
            NameKind kind = parameter_kind(proposals, callee, i), other = parameter_kind(proposals, callee, j);
            if ((kind == NAME_POINTER) != (other == NAME_POINTER) || span_equal(code, first, second)) continue;
            const char *first_text = proposal_quote(proposals, first), *second_text = proposal_quote(proposals, second);
            Edit edit = evident_edit(
                proposals, &SLIP_CROSSED_ARGUMENTS, kind == NAME_INTEGER ? FINDING_INDEX_FORMULA : FINDING_ANY,
                (Span){first.first, second.end}, proposal_text(proposals, "`%s` and `%s`", first_text, second_text));
            bool is_in_place = is_named_for(code, first, callee, i) || is_named_for(code, second, callee, j);
            edit.is_evident =
                !is_in_place && (is_named_for(code, first, callee, j) || is_named_for(code, second, callee, i));
            if (is_in_place || (kind != other && !edit.is_evident)) edit.weight = 0.1f;
            edit_rewrite(proposals, &edit, first, second_text);
            edit_rewrite(proposals, &edit, second, first_text);
            if (edit.is_evident || proposal_is_suspect(proposals, edit.token)) proposal_add(proposals, &edit);
        }
    }
}

static void propose_for_call(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    LaunchSyntax launch = {.kernel = token, .arguments = token + 1};
    FunctionSyntax callee;
    if (token_is(code, token, "<<<") && !syntax_launch_at(code, token_location(code, token), &launch)) return;
    if (token_is(code, launch.arguments, "(") && token_is_identifier(code, launch.kernel) &&
        code_token(code, token)->parent >= 0 &&
        syntax_function_named(code, code_token(code, launch.kernel)->text, &callee) && callee.name != token)
        propose_argument_order(proposals, &callee, launch.arguments);
}

static void propose_launch_order(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    if (!syntax_launch_looks_swapped(code, open)) return;
    Span grid = syntax_argument(code, open, LAUNCH_PART_GRID), block = syntax_argument(code, open, LAUNCH_PART_BLOCK);
    Edit edit =
        evident_edit(proposals, &SLIP_GRID_FOR_BLOCK, FINDING_ANY, (Span){grid.first, block.end}, "this launch");
    edit_rewrite(proposals, &edit, grid, proposal_quote(proposals, block));
    edit_rewrite(proposals, &edit, block, proposal_quote(proposals, grid));
    proposal_add(proposals, &edit);
}

// The `extern __shared__` array at whose start a name points, or NULL.
static const Name *dynamic_start(const Listing *listing, const Name *name)
{
    const Code *code = listing->code;
    if (name->kind != NAME_POINTER || !listing->on_device[name->token]) return NULL;
    if (token_is(code, syntax_statement(code, name->token).first, "extern")) return name;
    Span value = syntax_strip_casts(code, name->value);
    if (token_is(code, value.first, "&") && token_is(code, value.first + 3, "0") && value.end == value.first + 5)
        value = token_span(value.first + 1);
    const Name *source = value.end == value.first + 1 ? listing_name_at(listing, value.first) : NULL;
    return source && source != name ? dynamic_start(listing, source) : NULL;
}

static void propose_second_start(Proposals *proposals, const Name *first, const Name *second, const char *length)
{
    const Code *code = proposals->code;
    Span statement = syntax_statement(code, second->token), declarator = operand_from(code, second->token);
    bool is_array = span_is_empty(second->value);
    Edit edit = evident_edit(proposals, &SLIP_SAME_MEMORY, FINDING_INDEX_FORMULA, is_array ? declarator : second->value,
                             proposal_text(proposals, "`%s` and `%s`", first->text, second->text));
    const char *start = proposal_text(proposals, "%s + %s", first->text, length);
    if (!g_str_equal(first->type, second->type)) start = proposal_text(proposals, "(%s *)(%s)", second->type, start);
    const char *declaration = proposal_text(proposals, "%s *%s = %s", second->type, second->text, start);
    if (!is_array)
        edit_rewrite(proposals, &edit, second->value, start);
    else if (token_is(code, second->token - 1, ","))
        edit_rewrite(proposals, &edit, (Span){second->token - 1, declarator.end},
                     proposal_text(proposals, "; %s", declaration));
    else
        edit_rewrite(proposals, &edit, statement, declaration);
    proposal_add(proposals, &edit);
}

// As opposed to one that only serves to make other pointers.
static bool holds_data(const Listing *listing, const Name *array)
{
    int uses = array->uses;
    FOR_EACH_NAME(other, listing)
    uses -= other->kind == NAME_POINTER && span_holds(array->scope, other->token) &&
            span_find(listing->code, other->value, array->text) >= 0;
    return uses > 0;
}

static void propose_separate_arrays(Proposals *proposals, const Name *second)
{
    const Listing *listing = proposals->listing;
    const Name *first = NULL;
    if (!dynamic_start(listing, second)) return;
    FOR_EACH_NAME(other, listing)
    if (other < second && listing_sees(listing, other, second->token) && dynamic_start(listing, other) &&
        holds_data(listing, other))
        first = other;
    if (!first) return;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, second->token, ROLE_SIZE);
    propose_second_start(proposals, first, second,
                         proposal_is_written(proposals, "threadIdx.y") ? "blockDim.x * blockDim.y" : "blockDim.x");
    for (guint i = 0; i < sizes->len; i++) {
        const char *size = sizes->pdata[i];
        propose_second_start(proposals, first, second, size);
        if (proposal_is_written(proposals, "threadIdx.y"))
            propose_second_start(proposals, first, second, proposal_text(proposals, "%s * %s", size, size));
    }
}

// A helper that allocates into its own copy of a pointer, or that is given a copy of an object with a destructor.
static void propose_reference(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    if (!name->is_parameter || token_is(code, name->token - 1, "&") ||
        proposals->listing->on_device[name->scope.end - 1])
        return;
    bool is_owner = !name->rank && proposal_is_written(proposals, proposal_text(proposals, "~%s(", name->type)),
         is_allocated = false;
    for (int i = name->token + 1; i < name->scope.end; i++)
        is_allocated |= is_runtime_call(code, i, "cudaMalloc") &&
                        token_is(code, syntax_argument(code, i + 1, 0).end - 1, name->text) &&
                        token_is(code, syntax_argument(code, i + 1, 0).end - 2, "&");
    if (!is_owner && !is_allocated) return;
    Edit edit = evident_edit(proposals, is_owner ? &SLIP_COPIED_OWNER : &SLIP_BY_VALUE, FINDING_ANY,
                             token_span(name->token), proposal_text(proposals, "`%s`", name->text));
    edit_insert_before(proposals, &edit, name->token, "&");
    proposal_add(proposals, &edit);
}

static bool is_integer(const Listing *listing, Span operand)
{
    const Code *code = listing->code;
    for (int i = operand.first; i < operand.end; i = token_is(code, i, "[") ? token_skip(code, i) : i + 1) {
        const Name *name = listing_name_at(listing, i);
        if (token_is_any(code, i, "float double") || (name && name->type && strstr("float double", name->type)) ||
            (code_token(code, i)->kind == TOKEN_NUMBER && strchr(code_token(code, i)->text, '.')))
            return false;
    }
    return !span_is_empty(operand);
}

// `ceil(n / 16)` and `9 / 5` evidently want a fraction, and a division that is stored in a float may.
static void propose_fraction(Proposals *proposals, int slash)
{
    const Code *code = proposals->code;
    Span left = operand_before(code, slash), right = operand_from(code, slash + 1);
    if (!is_integer(proposals->listing, (Span){product_around(code, left).first, left.end}) ||
        !is_integer(proposals->listing, right))
        return;
    bool is_rounded = token_is_any(code, code_token(code, slash)->parent - 1, "ceil ceilf");
    bool is_constant =
        code_token(code, left.first)->kind == TOKEN_NUMBER && code_token(code, right.first)->kind == TOKEN_NUMBER;
    if (!is_rounded &&
        (!(proposals->listing->on_device[slash] || listing_is_host_arithmetic(proposals->listing, slash)) ||
         is_integer(proposals->listing, syntax_statement(code, slash))))
        return;
    Span whole = {left.first, right.end};
    Edit edit =
        evident_edit(proposals, &SLIP_WHOLE_DIVISION, is_rounded ? FINDING_GRID_TOO_SMALL : FINDING_WRONG_RESULT, whole,
                     proposal_text(proposals, "`%s`", proposal_quote(proposals, whole)));
    edit.is_evident = is_rounded || is_constant;
    edit_insert_before(proposals, &edit, right.first, "(float)");
    proposal_add(proposals, &edit);
}

static bool has_sum(const Code *code, Span span)
{
    for (int i = span.first + 1; i < span.end; i = token_skip(code, i))
        if (token_is_any(code, i, "+ -")) return true;
    return false;
}

static bool is_factor(const Code *code, Span span)
{
    return token_is_any(code, span.first - 1, "* / %") || token_is_any(code, span.end, "* / %");
}

static void enclose(Proposals *proposals, Edit *edit, Span span)
{
    edit_rewrite(proposals, edit, span, proposal_text(proposals, "(%s)", proposal_quote(proposals, span)));
}

// A macro is pasted in as text, so a sum that is its body or its argument comes apart beside a `*`.
static void propose_parentheses(Proposals *proposals, int macro)
{
    const Code *code = proposals->code;
    const Token *name = code_token(code, macro);
    bool has_parameters =
        token_is(code, macro + 1, "(") && code_token(code, macro + 1)->offset == name->offset + name->length;
    Span body = {has_parameters ? token_skip(code, macro + 1) : macro + 1, macro + 1};
    while (code_token(code, body.end)->kind && code_token(code, body.end)->directive == name->directive) body.end++;
    for (int use = body.end; use < code->count; use++) {
        if (!token_is(code, use, name->text)) continue;
        Edit edit = evident_edit(proposals, &SLIP_BARE_MACRO, FINDING_INDEX_FORMULA, body,
                                 proposal_text(proposals, "`%s`", name->text));
        if (has_sum(code, body) && is_factor(code, (Span){use, has_parameters ? token_skip(code, use + 1) : use + 1}))
            enclose(proposals, &edit, body);
        for (int i = 0; has_parameters && !edit.change_count && i < syntax_argument_count(code, macro + 1); i++) {
            const char *parameter = code_token(code, syntax_argument(code, macro + 1, i).first)->text;
            for (int at = body.first; at < body.end && has_sum(code, syntax_argument(code, use + 1, i)); at++)
                if (token_is(code, at, parameter) && is_factor(code, token_span(at)))
                    enclose(proposals, &edit, token_span(at));
        }
        if (edit.change_count) proposal_add(proposals, &edit);
    }
}

// `i - 1 >= 0`, where `i` is unsigned.
static void propose_unsigned_test(Proposals *proposals, int comparison)
{
    const Code *code = proposals->code;
    Span right = operand_before(code, comparison), left = operand_before(code, right.first - 1);
    const Name *name = listing_name_at(proposals->listing, left.first);
    bool is_unsigned = name ? name->is_unsigned : listing_is_builtin(proposals->listing, left.first);
    if (!is_unsigned || !token_is(code, right.first - 1, "-") || !token_is(code, comparison + 1, "0")) return;
    Span test = {left.first, comparison + 2};
    Edit edit = evident_edit(proposals, &SLIP_NEVER_NEGATIVE, FINDING_BOUNDS_GUARD, test,
                             proposal_text(proposals, "`%s`", proposal_quote(proposals, left)));
    edit_rewrite(proposals, &edit, test,
                 proposal_text(proposals, "%s %s %s", proposal_quote(proposals, left),
                               code_token(code, comparison)->text, proposal_quote(proposals, right)));
    proposal_add(proposals, &edit);
}

// `if (i = n)`
static void propose_comparison(Proposals *proposals, int keyword)
{
    const Code *code = proposals->code;
    Span condition = syntax_condition(code, keyword);
    int equals = operand_from(code, condition.first).end;
    if (span_is_empty(condition) || !token_is(code, equals, "=")) return;
    Edit edit = evident_edit(proposals, &SLIP_ASSIGNS, FINDING_ANY, condition, "this condition");
    edit_rewrite(proposals, &edit, token_span(equals), "==");
    proposal_add(proposals, &edit);
}

// `(i - 1) % n` and `i + 1 % n` do not wrap round.
static void propose_wrapping(Proposals *proposals, int remainder)
{
    const Code *code = proposals->code;
    Span left = operand_before(code, remainder), length = operand_from(code, remainder + 1);
    if (span_is_empty(left) || span_is_empty(length) || !proposals->listing->on_device[remainder]) return;
    Span term = operand_before(code, left.first - 1), whole = {left.first, length.end};
    bool is_bare = token_is(code, left.first, "1") && token_is(code, left.first - 1, "+") && !span_is_empty(term);
    const Name *step = listing_name_at(proposals->listing, left.end - 2);
    bool goes_back = token_is(code, left.first, "(") &&
                     span_find(code, left, code_token(code, length.end - 1)->text) < 0 &&
                     (span_find(code, left, "-") >= 0 || (step && token_is(code, step->value.first, "-")));
    if (!is_bare && !goes_back) return;
    Edit edit = evident_edit(proposals, is_bare ? &SLIP_BINDS_FIRST : &SLIP_NEGATIVE_REMAINDER, FINDING_INDEX_FORMULA,
                             whole, proposal_text(proposals, "`%s`", proposal_quote(proposals, whole)));
    if (is_bare)
        enclose(proposals, &edit, (Span){term.first, left.end});
    else
        edit_insert_before(proposals, &edit, left.end - 1,
                           proposal_text(proposals, " + %s", proposal_quote(proposals, length)));
    proposal_add(proposals, &edit);
}

void propose_evident(Proposals *proposals)
{
    const Code *code = proposals->code;
    for (int token = 0; token < code->count; token++) {
        if (token_is(code, token - 1, "define")) propose_parentheses(proposals, token);
        if (code_token(code, token)->directive >= 0) continue;
        if (token_is_any(code, token, ">= <")) propose_unsigned_test(proposals, token);
        if (token_is_any(code, token, "if for") && token_is(code, token + 1, "(")) propose_body(proposals, token);
        if (token_is(code, token, "<<<")) propose_launch_order(proposals, token);
        if (token_is(code, token, "if")) propose_comparison(proposals, token);
        if (token_is(code, token, "%")) propose_wrapping(proposals, token);
        if (token_is(code, token, "/")) propose_fraction(proposals, token);
        propose_for_call(proposals, token);
    }
    FOR_EACH_NAME(name, proposals->listing)
    {
        propose_separate_arrays(proposals, name);
        propose_reference(proposals, name);
    }
}
