// What the proposers share: reading the code, and writing an edit.
#include "repair/propose.h"

#include "base/formatted.h"

const char *proposal_text(Proposals *proposals, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    return g_string_chunk_insert_const(proposals->texts, text);
}

const char *proposal_quote(Proposals *proposals, Span span)
{
    g_autofree char *text = span_text(proposals->code, span);
    return g_string_chunk_insert_const(proposals->texts, text);
}

const char *proposal_factor(Proposals *proposals, Span span)
{
    for (int i = span.first; i < span.end; i = token_skip(proposals->code, i))
        if (token_is_any(proposals->code, i, "+ - ? << >> & | / %"))
            return proposal_text(proposals, "(%s)", proposal_quote(proposals, span));
    return proposal_quote(proposals, span);
}

bool proposal_has_error(const Proposals *proposals, FindingId id)
{
    return findings_find(proposals->findings, id);
}

bool proposal_is_boundary(const Proposals *proposals, int token)
{
    const Code *code = proposals->code;
    const Token *before = code_token(code, token - 1);
    int open = token_is(code, token, "}") ? code_token(code, token)->partner : code_token(code, token)->parent;
    if (token_is(code, token, "#")) open = token_is(code, token - 1, "{") ? token - 1 : before->parent;
    bool follows_statement = token_is_any(code, token - 1, "; {") || before->directive >= 0 ||
                             (token_is(code, token - 1, "}") && !token_is_any(code, token, "; else , )") &&
                              !token_is(code, before->partner - 1, "do"));
    bool is_pragma = token_is(code, token, "#") && token_is(code, token + 1, "pragma") && before->directive < 0;
    return follows_statement && (code_token(code, token)->directive < 0 || is_pragma) &&
           !token_is(code, token, "else") && token_is(code, open, "{") &&
           token_is_any(code, open - 1, ") else do { } ; const") &&
           !(before->directive >= 0 && token_is(code, before->directive + 1, "pragma"));
}

static bool is_operand_word(const Code *code, int token)
{
    return token_is_identifier(code, token) || code_token(code, token)->kind == TOKEN_NUMBER ||
           token_is(code, token, "sizeof");
}

Span operand_from(const Code *code, int first)
{
    int end = first;
    if (token_is(code, end, "(")) end = token_skip(code, end);
    if (is_operand_word(code, end)) end++;
    while (end > first && token_is_any(code, end, "[ ( . -> ::"))
        end = token_opens(code, end) ? token_skip(code, end) : end + 2;
    return (Span){first, end};
}

Span operand_before(const Code *code, int end)
{
    int first = end;
    while (token_is_any(code, first - 1, ") ]") && code_token(code, first - 1)->partner >= 0)
        first = code_token(code, first - 1)->partner;
    if (is_operand_word(code, first - 1)) first--;
    if (first < end && token_is_any(code, first - 1, ". -> ::")) first = operand_before(code, first - 1).first;
    return (Span){first, end};
}

Span product_around(const Code *code, Span operand)
{
    while (token_is_any(code, operand.end, "* / %") && !span_is_empty(operand_from(code, operand.end + 1)))
        operand.end = operand_from(code, operand.end + 1).end;
    while (token_is_any(code, operand.first - 1, "* / %") && !span_is_empty(operand_before(code, operand.first - 1)))
        operand.first = operand_before(code, operand.first - 1).first;
    return operand;
}

GPtrArray *proposal_integers(Proposals *proposals, int token, NameRole role)
{
    const Listing *listing = proposals->listing;
    GPtrArray *texts = g_ptr_array_new();
    FOR_EACH_NAME(name, listing)
    {
        if (!listing_sees(listing, name, token)) continue;
        if (name->kind == NAME_INTEGER && name->role & role) g_ptr_array_add(texts, (void *)name->text);
        if (name->kind != NAME_OTHER || !(role & ROLE_SIZE)) continue;
        FOR_EACH_NAME(member, listing)
        {
            int open = code_token(proposals->code, member->token)->parent;
            if (member->is_member && member->kind == NAME_INTEGER &&
                (token_is(proposals->code, open - 1, name->type) ||
                 token_is(proposals->code, member->scope.end + 1, name->type)))
                g_ptr_array_add(texts, (void *)proposal_text(proposals, "%s.%s", name->text, member->text));
        }
    }
    return texts;
}

static void add_change(Edit *edit, int offset, int length, const char *text)
{
    if (edit->change_count < EDIT_MAX_CHANGES) edit->changes[edit->change_count++] = (Change){offset, length, text};
}

void edit_rewrite(const Proposals *proposals, Edit *edit, Span span, const char *text)
{
    add_change(edit, code_token(proposals->code, span.first)->offset, span_length(proposals->code, span), text);
}

void edit_insert_before(const Proposals *proposals, Edit *edit, int token, const char *text)
{
    add_change(edit, code_token(proposals->code, token)->offset, 0, text);
}

void edit_insert_after(const Proposals *proposals, Edit *edit, int token, const char *text)
{
    const Token *before = code_token(proposals->code, token);
    add_change(edit, before->offset + before->length, 0, text);
}

const char *proposal_indent(Proposals *proposals, int token)
{
    const Token *own = code_token(proposals->code, token);
    const char *line = proposals->code->text + own->offset - (own->column - 1);
    return proposal_text(proposals, "%.*s", (int)strspn(line, " \t"), line);
}

void edit_insert_statement(Proposals *proposals, Edit *edit, int token, const char *text)
{
    const Code *code = proposals->code;
    if (token_is(code, token, "#")) {
        edit_insert_after(proposals, edit, token - 1,
                          proposal_text(proposals, "\n%s%s", proposal_indent(proposals, token - 1), text));
        return;
    }
    const char *indent = proposal_indent(proposals, token), *deeper = "";
    if (token_is(code, token, "}")) {
        const char *inner = proposal_indent(proposals, code_token(code, token)->partner + 1);
        if (g_str_has_prefix(inner, indent)) deeper = inner + strlen(indent);
    }
    bool starts_line = code_token(code, token - 1)->line < code_token(code, token)->line;
    edit_insert_before(proposals, edit, token,
                       starts_line ? proposal_text(proposals, "%s%s\n%s", deeper, text, indent)
                                   : proposal_text(proposals, "%s ", text));
}

void proposal_replace(Proposals *proposals, const Slip *slip, Span span, const char *text, float prior)
{
    Edit edit = edit_new(proposals, slip, span, prior);
    edit_rewrite(proposals, &edit, span, text);
    proposal_add(proposals, &edit);
}
