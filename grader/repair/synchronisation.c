// Barriers that are missing or misplaced, and updates that need an atomic.
#include "repair/formulas.h"

// Barriers belong between the accesses, so a boundary is as suspect as the statements on either side of it.
static void propose_barrier(Proposals *proposals, int token, float prior)
{
    const Code *code = proposals->code;
    const float *focus = proposals->listing->focus;
    int control = syntax_enclosing_control(code, token - 1), before = token - 1;
    if (token_is(code, token, "__syncthreads") || token_is(code, token - 4, "__syncthreads") ||
        token_is(code, token - 1, "{"))
        prior /= 4;
    if (token_is(code, control, "if") && syntax_statement_end(code, control) > token) prior /= 4;
    while (before > 0 && token_is_any(code, before, "; }")) before--;
    int suspect = focus[before] > focus[token] ? before : token;
    Edit edit = edit_new(proposals, &SLIP_NO_BARRIER, token_span(suspect), prior);
    edit.id = FINDING_MISSING_SYNC;
    edit.marks[0] = (Label){token_location(code, token), 0, NULL};
    edit_insert_statement(proposals, &edit, token, "__syncthreads();");
    proposal_add(proposals, &edit);
}

static void propose_moved_barrier(Proposals *proposals, int barrier)
{
    const Code *code = proposals->code;
    Span statement = {barrier, syntax_statement_end(code, barrier)};
    for (int control = syntax_enclosing_control(code, barrier); control >= 0;
         control = syntax_enclosing_control(code, control)) {
        int after = syntax_statement_end(code, control);
        Edit edit = edit_new(proposals, &SLIP_HIDDEN_BARRIER, statement, token_is(code, control, "if") ? 1.5f : 0.3f);
        edit.id = FINDING_BARRIER_DIVERGENCE;
        edit_rewrite(proposals, &edit, statement, proposal_is_boundary(proposals, barrier) ? "" : ";");
        if (!proposal_is_boundary(proposals, after)) continue;
        edit_insert_statement(proposals, &edit, after, "__syncthreads();");
        proposal_add(proposals, &edit);
    }
    // The branch may have been meant for less than it holds, or for nothing.
    int control = syntax_enclosing_control(code, barrier);
    if (!token_is(code, control, "if")) return;
    Edit edit = edit_new(proposals, &SLIP_HIDDEN_BARRIER, statement, 1);
    edit.id = FINDING_BARRIER_DIVERGENCE;
    edit_rewrite(proposals, &edit, (Span){control, MIN(token_skip(code, control + 1), barrier) + 1},
                 code_token(code, token_skip(code, control + 1))->text);
    if (span_find(code, (Span){control, syntax_statement_end(code, control)}, "else") < 0)
        proposal_add(proposals, &edit);
}

static void propose_atomic_call(Proposals *proposals, Span old, const char *function, Span target, const char *value,
                                float prior)
{
    const Code *code = proposals->code;
    Edit edit = edit_new(proposals, &SLIP_NO_ATOMIC, old, prior);
    edit.id = proposal_has_error(proposals, FINDING_GLOBAL_RACE) ? FINDING_GLOBAL_RACE : FINDING_MISSING_SYNC;
    target = syntax_strip_casts(code, target);
    const char *address = token_is(code, target.first, "*")
                              ? proposal_quote(proposals, (Span){target.first + 1, target.end})
                              : proposal_text(proposals, "&%s", proposal_quote(proposals, target));
    edit_rewrite(proposals, &edit, old, proposal_text(proposals, "%s(%s, %s)", function, address, value));
    proposal_add(proposals, &edit);
}

// `if (value > best) best = value;` and `best = max(best, value);`
static void propose_atomic_extreme(Proposals *proposals, Span statement, Span target, Span value)
{
    const Code *code = proposals->code;
    if (token_is_any(code, value.first, "max min") &&
        span_equal(code, target, syntax_argument(code, value.first + 1, 0)))
        propose_atomic_call(proposals, statement, token_is(code, value.first, "max") ? "atomicMax" : "atomicMin",
                            target, proposal_quote(proposals, syntax_argument(code, value.first + 1, 1)), 1.5f);
    int control = syntax_enclosing_control(code, statement.first);
    Span test = token_is(code, control, "if") ? syntax_condition(code, control) : (Span){0, 0};
    for (int i = test.first + 1; i < test.end; i++) {
        bool target_leads = span_equal(code, target, value_around(code, i - 1));
        if (!token_is_any(code, i, "< >") || !(target_leads || span_equal(code, target, value_around(code, i + 1))))
            continue;
        propose_atomic_call(proposals, statement, token_is(code, i, "<") == target_leads ? "atomicMax" : "atomicMin",
                            target, proposal_quote(proposals, value), 1.5f);
    }
}

static void propose_atomic(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    Span statement = syntax_statement(code, token), target = operand_before(code, token),
         amount = {token + 1, statement.end};
    if (token_is(code, token, "++") && token == statement.first) target = operand_from(code, token + 1);
    if (token_is(code, target.first - 1, "*")) target.first--;
    if (span_is_empty(target) || !token_is(code, statement.end, ";") || MIN(target.first, token) != statement.first)
        return;
    int base = target.first;
    while (token_is_any(code, base, "* (")) base++;
    const Name *name = listing_name_at(proposals->listing, base);
    if (!name || (!name->rank && target.end == target.first + 1 && code_token(code, name->token)->parent >= 0 &&
                  span_find(code, syntax_statement(code, name->token), "__shared__") < 0))
        return;
    if (token_is(code, token, "=")) {
        Span again = {amount.first, amount.first + target.end - target.first};
        if (span_equal(code, target, again) && token_is(code, again.end, "+")) amount.first = again.end + 1;
    }
    bool only_stores = token_is(code, token, "=") && amount.first == token + 1;
    if (only_stores) propose_atomic_extreme(proposals, statement, target, amount);
    propose_atomic_call(proposals, statement, "atomicAdd", target,
                        token_is(code, token, "++") ? "1" : proposal_quote(proposals, amount), only_stores ? 0.1f : 1);
}

// A counter that hands out places, as in `out[(*count)++]`.
static void propose_atomic_counter(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    Span target = operand_before(code, token);
    if (span_is_empty(target) || target.first == syntax_statement(code, token).first ||
        token_is(code, code_token(code, token)->parent - 1, "for"))
        return;
    propose_atomic_call(proposals, (Span){target.first, token + 1}, "atomicAdd", target, "1", 1);
}

// A result that a warp or a block has worked out together is stored by one of its threads.
static void propose_one_writer(Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    Span statement = syntax_statement(code, token);
    const Name *array = listing_name_at(proposals->listing, statement.first);
    bool stores = token_is(code, statement.first, "atomicAdd") || (array && array->kind == NAME_POINTER);
    if (!stores || !token_is(code, statement.end, ";")) return;
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    FOR_EACH_NAME(name, proposals->listing)
    if (name->origins == FROM_THREAD && listing_sees(proposals->listing, name, token) &&
        span_find(code, statement, name->text) < 0)
        g_ptr_array_add(places, (void *)name->text);
    g_ptr_array_add(places, "threadIdx.x");
    for (guint i = 0; i < places->len; i++) {
        Edit edit = edit_new(proposals, &SLIP_MANY_WRITERS, statement, 0.6f);
        edit.id = FINDING_ANY;
        edit_insert_before(proposals, &edit, statement.first,
                           proposal_text(proposals, "if (%s == 0) ", (char *)places->pdata[i]));
        proposal_add(proposals, &edit);
    }
}

// In a kernel with a barrier, one plain array or all of them may have been meant for the block.
static void propose_sharing(Proposals *proposals)
{
    const Code *code = proposals->code;
    Edit all = {0};
    FOR_EACH_NAME(array, proposals->listing)
    {
        Span statement = syntax_statement(code, array->token);
        if (!proposals->listing->on_device[array->token] || statement.first != array->token - 1 ||
            !token_is(code, array->token + 1, "[") || !span_is_empty(array->value) ||
            span_find(code, array->scope, "__syncthreads") < 0)
            continue;
        Edit one = edit_new(proposals, &SLIP_NOT_SHARED, statement,
                            proposal_has_error(proposals, FINDING_UNINITIALIZED_READ) ? 1.5f : 0.2f);
        one.id = FINDING_UNINITIALIZED_READ;
        if (!all.slip) all = one;
        edit_insert_before(proposals, &one, statement.first, "__shared__ ");
        edit_insert_before(proposals, &all, statement.first, "__shared__ ");
        proposal_add(proposals, &one);
    }
    if (all.change_count > 1) proposal_add(proposals, &all);
}

// No barrier parts two threads that write at one line.
static bool may_want_barrier(const Proposals *proposals)
{
    for (guint i = 0; i < proposals->findings->len; i++) {
        const Finding *finding = proposals->findings->pdata[i];
        const RaceSide *sides = finding->race;
        if ((finding->id == FINDING_MISSING_SYNC || finding->id == FINDING_GLOBAL_RACE) &&
            !(sides[0].writes && sides[1].writes && location_same_line(sides[0].at, sides[1].at)))
            return true;
    }
    return false;
}

void propose_synchronisation(Proposals *proposals)
{
    const Code *code = proposals->code;
    bool races =
        proposal_has_error(proposals, FINDING_MISSING_SYNC) || proposal_has_error(proposals, FINDING_GLOBAL_RACE);
    bool diverges = proposal_has_error(proposals, FINDING_BARRIER_DIVERGENCE);
    bool has_shared = span_find(code, (Span){0, code->count}, "__shared__") >= 0;
    float barrier_prior = may_want_barrier(proposals) ? 1.5f : 0.1f;
    propose_sharing(proposals);
    for (int token = 1; token < code->count; token++) {
        if (!proposals->listing->on_device[token - 1]) continue;
        if (proposal_is_boundary(proposals, token) && (races || has_shared))
            propose_barrier(proposals, token, barrier_prior);
        if (token_is(code, token, "__syncthreads") && (races || diverges)) propose_moved_barrier(proposals, token);
        if (token_is_any(code, token, races ? "= += atomicAdd" : "atomicAdd") && proposal_is_suspect(proposals, token))
            propose_one_writer(proposals, token);
        if (races && token_is_any(code, token, "+= ++ =") && proposal_is_suspect(proposals, token))
            propose_atomic(proposals, token);
        if (races && token_is(code, token, "++") && proposal_is_suspect(proposals, token))
            propose_atomic_counter(proposals, token);
    }
}
