#include "repair/admission.h"

static const float PLAUSIBLE_PRIOR = 0.15f;

bool edits_kernel(const Edit *edit, const Proposals *proposals)
{
    return proposals->listing->on_device[edit->token];
}

bool fault_is_race(FindingId id)
{
    return id == FINDING_GLOBAL_RACE || id == FINDING_MISSING_SYNC;
}

bool fault_is_hosts_own(FindingId id)
{
    return id == FINDING_LAUNCH_INVALID || id == FINDING_HOST_POINTER || id == FINDING_DEVICE_POINTER ||
           id == FINDING_COPY_DIRECTION || id == FINDING_USE_AFTER_FREE || id == FINDING_INVALID_FREE ||
           id == FINDING_MISSING_HOST_SYNC;
}

// Nobody passes a parameter in order not to use it.
static bool strands_parameter(const Edit *edit, const Code *code)
{
    const Token *token = code_token(code, edit->token);
    const Change *change = edit->changes;
    FunctionSyntax function;
    if (edit->change_count != 1 || change->offset != token->offset || change->length != token->length ||
        !token_is_identifier(code, edit->token) || strstr(change->text, token->text) ||
        !syntax_function_around(code, edit->token, &function))
        return false;
    return span_find(code, (Span){function.parameters, function.body}, token->text) >= 0 &&
           span_find(code, (Span){function.body, edit->token}, token->text) < 0 &&
           span_find(code, (Span){edit->token + 1, token_skip(code, function.body)}, token->text) < 0;
}

// A problem's own size is not the mistake, even if another size would hide it.
bool edits_device_work(const Edit *edit, const Proposals *proposals)
{
    const Code *code = proposals->code;
    FindingId first = ((Finding *)proposals->findings->pdata[0])->id;
    if (edits_kernel(edit, proposals))
        return !fault_is_hosts_own(first) && (first != FINDING_WRONG_RESULT || !strands_parameter(edit, code));
    // Another shape of launch can hide a race, and leaves the kernel as wrong as it was.
    if (fault_is_race(first) && !edit->is_evident && listing_shapes_launch(proposals->listing, edit->token))
        return false;
    if (edit->is_evident || edit->id == FINDING_GRID_TOO_SMALL || edit->id == FINDING_LAUNCH_INVALID ||
        edit->id == FINDING_MISSING_HOST_SYNC || edit->id == FINDING_DEVICE_POINTER || edit->id == FINDING_INVALID_FREE)
        return true;
    const Finding *dereference = findings_find(proposals->findings, FINDING_DEVICE_POINTER);
    if (dereference && edit->slip == &SLIP_WRONG_VARIABLE)
        return location_same_line(dereference->at, edit->marks[0].at);
    if (listing_is_host_arithmetic(proposals->listing, edit->token)) return false;
    Span statement = syntax_statement(code, edit->token);
    for (int i = statement.first; i < statement.end && code_token(code, i)->directive < 0; i++)
        if (token_is_any(code, i, "<<< dim3 sizeof") || g_str_has_prefix(code_token(code, i)->text, "cuda"))
            return true;
    return listing_is_device_offset(proposals->listing, edit->token);
}

// No edit may switch the comparison off, or make it compare an array with itself. Nor may it be far-fetched, or take a
// term away: that would copy the kernel's mistake to the host.
bool edits_host_arithmetic(const Edit *edit, const Proposals *proposals)
{
    const Code *code = proposals->code;
    if (!listing_is_host_arithmetic(proposals->listing, edit->token) || edit->prior < PLAUSIBLE_PRIOR ||
        edit->slip == &SLIP_WRONG_VARIABLE || edit->slip == &SLIP_EXTRA_TERM)
        return false;
    int keyword = syntax_statement(code, edit->token).first;
    if (token_is(code, keyword, "for")) return edit->slip == &SLIP_WRONG_BOUND || edit->slip == &SLIP_WRONG_SIZE;
    if (token_is(code, keyword, "if")) return edit->id == FINDING_INDEX_FORMULA && edit->slip != &SLIP_WRONG_INDEX;
    return !token_is_any(code, edit->token, "== != < > <= >= && ||");
}

bool edit_fits(const Finding *finding, const Edit *edit, bool is_settled)
{
    if (edit->is_evident) return true;
    // There is no fault to remove.
    if (finding->id == FINDING_WRONG_RESULT) return false;
    // Nearly any index can be bent until its fault goes.
    if (finding->id == edit->id)
        return is_settled || edit->id != FINDING_INDEX_FORMULA ||
               (edit_is_at(edit, finding->at) && edit->prior >= LIKELY_PRIOR);
    if (finding->id == FINDING_OUT_OF_BOUNDS && edit->id == FINDING_BOUNDS_GUARD) return is_settled;
    // A copy that does not fit marks the allocation too, and either size may be the wrong one.
    for (guint i = 0; is_settled && finding->id == FINDING_COPY_SIZE && i < finding->labels->len; i++)
        if (edit->id == FINDING_ANY && edit_is_at(edit, g_array_index(finding->labels, Label, i).at)) return true;
    bool is_open = edit->id == FINDING_ANY || finding->id == FINDING_TIMEOUT || finding->id == FINDING_OUT_OF_BOUNDS;
    return ((is_settled && is_open) || finding->id == FINDING_LAUNCH_INVALID) && edit_is_at(edit, finding->at);
}
