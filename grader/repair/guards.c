// Threads that go where they should not: a guard that is missing or half there, and values that are never set.
#include "repair/formulas.h"

enum { MAX_LIMITS = 12 };

// Conditions that would keep an access inside its array, such as "row < m && col < n".
typedef struct {
    const char *texts[MAX_LIMITS];
    int count;
} Limits;

static void add_limit(Limits *limits, const char *text)
{
    for (int i = 0; i < limits->count; i++)
        if (limits->texts[i] == text) return;
    if (limits->count < MAX_LIMITS) limits->texts[limits->count++] = text;
}

// In `row * width + column`, the column is below the width, and the row below one of the sizes.
static void find_limits(Proposals *proposals, Span index, int token, Limits *limits)
{
    const Code *code = proposals->code;
    const Name *variable = index.end == index.first + 1 ? listing_name_at(proposals->listing, index.first) : NULL;
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, token, ROLE_SIZE);
    if (variable && !span_is_empty(variable->value) && span_find(code, variable->value, "threadIdx") < 0 &&
        span_find(code, variable->value, "blockDim") < 0 && variable->value.end > variable->value.first + 1)
        find_limits(proposals, variable->value, token, limits);

    for (int i = index.first; i < index.end; i = token_skip(code, i)) {
        if (!token_is(code, i, "*")) continue;
        Span left = operand_before(code, i), right = operand_from(code, i + 1);
        const Name *leading = listing_name_at(proposals->listing, left.end - 1);
        bool size_leads = leading && leading->role == ROLE_SIZE;
        Span rest = left.first == index.first ? (Span){right.end + 1, index.end} : (Span){index.first, left.first - 1};
        if (span_is_empty(left) || span_is_empty(right) || span_is_empty(rest) ||
            (left.first > index.first && right.end < index.end))
            continue;
        const char *row = proposal_quote(proposals, syntax_strip_casts(code, size_leads ? right : left));
        const char *width = proposal_quote(proposals, size_leads ? left : right),
                   *column = proposal_quote(proposals, syntax_strip_casts(code, rest));
        for (guint size = 0; size < sizes->len; size++)
            if (!g_str_equal(sizes->pdata[size], width))
                add_limit(limits, proposal_text(proposals, "%s < %s && %s < %s", row, (char *)sizes->pdata[size],
                                                column, width));
    }
    Span behind = operand_before(code, index.end);
    if (token_is(code, behind.first - 1, "-") && behind.first - 1 > index.first)
        add_limit(limits,
                  proposal_text(proposals, "%s >= %s", proposal_quote(proposals, (Span){index.first, behind.first - 1}),
                                proposal_quote(proposals, behind)));
    if (limits->count && (span_find(code, index, "-") < 0 || span_find(code, index, "+") < 0)) return;
    const char *whole = proposal_quote(proposals, index);
    for (guint i = 0; i < sizes->len; i++)
        add_limit(limits, proposal_text(proposals, "%s < %s", whole, (char *)sizes->pdata[i]));
    for (guint i = 0; i < sizes->len; i++)
        for (guint j = 0; j < i; j++)
            add_limit(limits, proposal_text(proposals, "%s < %s * %s", whole, (char *)sizes->pdata[j],
                                            (char *)sizes->pdata[i]));
}

static bool is_shared(const Proposals *proposals, const Name *array)
{
    return array && span_find(proposals->code, syntax_statement(proposals->code, array->token), "__shared__") >= 0;
}

// Whether the variables of a condition that holds at the token `from` already exist at the token `at`.
static bool sees_all(const Proposals *proposals, const char *condition, int from, int at)
{
    g_auto(GStrv) words = g_strsplit_set(condition, " ()[]+-*/%<&", -1);
    FOR_EACH_NAME(name, proposals->listing)
    if (name->token >= at && span_holds(name->scope, from) && g_strv_contains((const char *const *)words, name->text))
        return false;
    return true;
}

static Edit guard_edit(Proposals *proposals, const Slip *slip, Span about, float prior)
{
    Edit edit = edit_new(proposals, slip, about, prior);
    edit.id = FINDING_BOUNDS_GUARD;
    return edit;
}

// As early in the kernel as the condition's variables exist.
static void propose_return(Proposals *proposals, Span access, const char *limit, float prior)
{
    const Code *code = proposals->code;
    FunctionSyntax function;
    if (!strstr(limit, " < ") || !syntax_function_around(code, access.first, &function) ||
        !token_is(code, function.name - 1, "void") ||
        span_find(code, (Span){function.body, code_token(code, function.body)->partner}, "__syncthreads") >= 0)
        return;
    for (int at = function.body + 1; at <= access.first; at = token_skip(code, at)) {
        if (!proposal_is_boundary(proposals, at) || !sees_all(proposals, limit, access.first, at)) continue;
        g_autoptr(GString) outside = g_string_new(limit);
        g_string_replace(outside, " < ", " >= ", 0);
        g_string_replace(outside, " && ", " || ", 0);
        Edit edit = guard_edit(proposals, &SLIP_NO_GUARD, access, prior);
        edit_insert_statement(proposals, &edit, at, proposal_text(proposals, "if (%s) return;", outside->str));
        proposal_add(proposals, &edit);
        return;
    }
}

// The condition of the `if` or `?:` that is nearest around an access.
static Span nearest_condition(const Code *code, Span access)
{
    if (token_is(code, access.first - 1, "?")) {
        Span condition = {access.first - 1, access.first - 1};
        while (condition.first > 0 && !token_is_any(code, condition.first - 1, "= ; ( { return"))
            condition.first = token_closes(code, condition.first - 1)
                                  ? MAX(code_token(code, condition.first - 1)->partner, 0)
                                  : condition.first - 1;
        return syntax_strip_casts(code, condition);
    }
    int control = syntax_enclosing_control(code, access.first);
    while (control >= 0 && !token_is(code, control, "if")) control = syntax_enclosing_control(code, control);
    return control < 0 ? (Span){0, 0} : syntax_condition(code, control);
}

static void propose_for_access(Proposals *proposals, int open)
{
    const Code *code = proposals->code;
    Span access = {operand_before(code, open).first, token_skip(code, open)}, statement = syntax_statement(code, open);
    const Name *array = listing_name_at(proposals->listing, open - 1);
    if (!array || array->token == open - 1 || token_is(code, access.end, "[") || is_shared(proposals, array)) return;
    Limits limits = {0};
    find_limits(proposals, (Span){open + 1, access.end - 1}, open, &limits);
    Span condition = nearest_condition(code, access);
    bool is_written = token_is_any(code, access.end, "= +=") || token_is(code, access.first - 1, "&");
    bool is_whole_value = token_is(code, access.first - 1, "=") && token_is(code, access.end, ";");
    for (int i = 0; i < limits.count; i++) {
        const char *limit = limits.texts[i];
        if (!span_is_empty(condition) && sees_all(proposals, limit, open, MIN(condition.first, open))) {
            Edit edit = guard_edit(proposals, &SLIP_HALF_GUARD, condition, 0.5f);
            edit_rewrite(proposals, &edit, condition, limit);
            proposal_add(proposals, &edit);
        }
        float prior = span_is_empty(condition) ? 0.8f : 0.2f;
        Edit edit = guard_edit(proposals, &SLIP_NO_GUARD, access, is_written || is_whole_value ? prior : prior / 4);
        if (is_written)
            edit_insert_before(proposals, &edit, statement.first, proposal_text(proposals, "if (%s) ", limit));
        else
            edit_rewrite(proposals, &edit, access,
                         proposal_text(proposals, is_whole_value ? "(%s) ? %s : 0" : "(%s ? %s : 0)", limit,
                                       proposal_quote(proposals, access)));
        proposal_add(proposals, &edit);
        propose_return(proposals, access, limit, span_is_empty(condition) ? 0.9f : 0.3f);
    }
}

static void propose_conjunct(Proposals *proposals, Span condition, const char *text, float prior)
{
    Edit edit = guard_edit(proposals, &SLIP_HALF_GUARD, condition, prior);
    edit_insert_after(proposals, &edit, condition.end - 1, text);
    proposal_add(proposals, &edit);
}

// A kernel that looks at an element's neighbours must keep away from the edges.
static void propose_margins(Proposals *proposals, Span condition, bool keeps_out, const GPtrArray *indices)
{
    const Code *code = proposals->code;
    for (guint i = 0; i < indices->len; i++) {
        const char *index = indices->pdata[i];
        bool looks_back = proposal_is_written(proposals, proposal_text(proposals, "%s - 1", index));
        if (span_find(code, condition, index) < 0) continue;
        propose_conjunct(proposals, condition,
                         proposal_text(proposals, keeps_out ? " || %s < %d" : " && %s >= %d", index, looks_back),
                         looks_back ? 0.6f : 0.25f);
    }
    for (int i = condition.first; i < condition.end; i++) {
        Span bound = value_around(code, i + 1);
        if (!token_is(code, i, keeps_out ? ">=" : "<") || span_is_empty(bound) || span_find(code, bound, "-") >= 0)
            continue;
        bool looks_ahead =
            proposal_is_written(proposals, proposal_text(proposals, "%s + 1", code_token(code, i - 1)->text));
        Edit edit = guard_edit(proposals, &SLIP_WRONG_BOUND, (Span){value_around(code, i - 1).first, bound.end},
                               looks_ahead ? 1.5f : 0.1f);
        edit_insert_after(proposals, &edit, bound.end - 1, " - 1");
        proposal_add(proposals, &edit);
    }
}

// One comparison too few, in a guard of either sense.
static void propose_conjuncts(Proposals *proposals, int keyword)
{
    const Code *code = proposals->code;
    Span condition = syntax_condition(code, keyword);
    if (span_is_empty(condition)) return;
    bool keeps_out = token_is_any(code, condition.end + 1, "return continue") ||
                     token_is_any(code, condition.end + 2, "return continue");
    g_autoptr(GPtrArray) sizes = proposal_integers(proposals, keyword, ROLE_SIZE);
    g_autoptr(GPtrArray) indices = proposal_integers(proposals, keyword, ROLE_INDEX);
    for (guint i = 0; i < indices->len * sizes->len; i++) {
        const char *index = indices->pdata[i / sizes->len], *size = sizes->pdata[i % sizes->len];
        if (span_find(code, condition, index) >= 0 || span_find(code, condition, size) >= 0 || g_str_equal(index, size))
            continue;
        propose_conjunct(proposals, condition,
                         proposal_text(proposals, keeps_out ? " || %s >= %s" : " && %s < %s", index, size),
                         span_find(code, condition, keeps_out ? "||" : "&&") < 0 ? 0.45f : 0.08f);
    }
    propose_margins(proposals, condition, keeps_out, indices);
}

// The first assignment to an element in a stretch of code whose array is, or is not, shared; or -1.
static int find_store(const Proposals *proposals, Span span, bool to_shared)
{
    for (int i = span.first; i < span.end; i++) {
        Span target = token_is_any(proposals->code, i, "= +=") ? operand_before(proposals->code, i) : (Span){0, 0};
        const Name *array = span_is_empty(target) ? NULL : listing_name_at(proposals->listing, target.first);
        if (array && token_is(proposals->code, i - 1, "]") && array->token != target.first &&
            (to_shared ? !array->is_parameter : array->is_parameter))
            return i;
    }
    return -1;
}

// `if (outside) return;` before a barrier becomes a guard on the store after the last one.
static void propose_late_guard(Proposals *proposals, int keyword)
{
    const Code *code = proposals->code;
    Span condition = syntax_condition(code, keyword), statement = {keyword, syntax_statement_end(code, keyword)};
    Span rest = {statement.end, code_token(code, code_token(code, keyword)->parent)->partner};
    if (span_find(code, statement, "return") < 0 || span_find(code, rest, "__syncthreads") < 0) return;
    for (int barrier; (barrier = span_find(code, rest, "__syncthreads")) >= 0;) rest.first = barrier + 1;
    Edit edit = edit_new(proposals, &SLIP_EARLY_RETURN, statement, 1.5f);
    edit.id = FINDING_BARRIER_DIVERGENCE;
    edit_rewrite(proposals, &edit, statement, "");
    proposal_add(proposals, &edit);
    int store = find_store(proposals, rest, false);
    if (store < 0) return;
    edit_insert_before(proposals, &edit, syntax_statement(code, store).first,
                       proposal_text(proposals, "if (!(%s)) ", proposal_quote(proposals, condition)));
    proposal_add(proposals, &edit);
}

static void propose_unset(Proposals *proposals, Span about, int after, const char *text, float prior)
{
    Edit edit = edit_new(proposals, &SLIP_UNSET, about, prior);
    edit.id = FINDING_UNINITIALIZED_READ;
    edit_insert_after(proposals, &edit, after, text);
    proposal_add(proposals, &edit);
}

// A tile's cell that is loaded only inside the matrix needs a zero outside it.
static void propose_else(Proposals *proposals, int keyword)
{
    const Code *code = proposals->code;
    Span statement = {keyword, syntax_statement_end(code, keyword)};
    int store = find_store(proposals, statement, true);
    if (store < 0 || span_find(code, statement, "else") >= 0 || !token_is(code, store, "=")) return;
    propose_unset(proposals, (Span){keyword, token_skip(code, keyword + 1)}, statement.end - 1,
                  proposal_text(proposals, " else %s = 0;", proposal_quote(proposals, operand_before(code, store))),
                  0.9f);
}

static void propose_initial_value(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    if (!proposals->listing->on_device[name->token] || !proposal_is_suspect(proposals, name->token) ||
        !span_is_empty(name->value))
        return;
    Span declarator = operand_from(code, name->token);
    if (!token_is_any(code, declarator.end, "; ,")) return;
    if (!is_shared(proposals, name)) {
        propose_unset(proposals, declarator, declarator.end - 1, name->rank ? " = {}" : " = 0", 1.2f);
    } else if (name->rank < 2 && span_find(code, syntax_statement(code, name->token), "extern") < 0) {
        const char *clearing =
            name->rank
                ? proposal_text(proposals, "for (int cell = threadIdx.x; cell < %s; cell += blockDim.x) %s[cell] = 0;",
                                proposal_quote(proposals, syntax_argument(code, name->token + 1, 0)), name->text)
                : proposal_text(proposals, "if (threadIdx.x == 0) %s = 0;", name->text);
        const char *indent = proposal_indent(proposals, name->token);
        int end = syntax_statement(code, name->token).end;
        const char *barrier =
            token_is(code, end + 1, "__syncthreads") ? "" : proposal_text(proposals, "\n%s__syncthreads();", indent);
        propose_unset(proposals, declarator, end, proposal_text(proposals, "\n%s%s%s", indent, clearing, barrier),
                      0.6f);
    }
}

// A helper that can reach its end may have meant to return any of its variables there.
static void propose_last_return(Proposals *proposals, const Name *name)
{
    const Code *code = proposals->code;
    int end = name->scope.end;
    FunctionSyntax function;
    if (!proposals->listing->on_device[end - 1] || !syntax_function_around(code, end - 1, &function) ||
        code_token(code, function.body)->partner != end || !token_is(code, function.name - 1, name->type ?: ""))
        return;
    Edit edit = edit_new(proposals, &SLIP_NO_RETURN, token_span(end - 1), 3);
    edit.id = FINDING_MISSING_RETURN;
    edit_insert_statement(proposals, &edit, end, proposal_text(proposals, "return %s;", name->text));
    proposal_add(proposals, &edit);
}

void propose_guards(Proposals *proposals)
{
    const Code *code = proposals->code;
    bool overruns =
        proposal_has_error(proposals, FINDING_BOUNDS_GUARD) || proposal_has_error(proposals, FINDING_OUT_OF_BOUNDS);
    guint first = proposals->edits->len;
    for (int token = 0; token < code->count; token++) {
        if (!proposals->listing->on_device[token] || !proposal_is_suspect(proposals, token)) continue;
        if (token_is(code, token, "[")) propose_for_access(proposals, token);
        if (!token_is(code, token, "if") || !token_is(code, token + 1, "(")) continue;
        propose_conjuncts(proposals, token);
        propose_late_guard(proposals, token);
        propose_else(proposals, token);
    }
    for (guint i = first; i < proposals->edits->len && !overruns; i++)
        if (g_array_index(proposals->edits, Edit, i).id == FINDING_BOUNDS_GUARD)
            g_array_index(proposals->edits, Edit, i).weight /= 6;
    FOR_EACH_NAME(name, proposals->listing)
    {
        propose_initial_value(proposals, name);
        if (proposal_has_error(proposals, FINDING_MISSING_RETURN)) propose_last_return(proposals, name);
    }
}
