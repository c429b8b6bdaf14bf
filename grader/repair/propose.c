// What the proposers share, and the ranking of what they propose.
#include "repair/propose.h"

#include "base/formatted.h"

// A label counts for less than a finding's own place, and each later finding for less than the one before.
static const float LABEL_SHARE = 0.8f, LATER_FINDING_SHARE = 0.85f, LEAST_FOCUS = 0.05f;
// An edit that fits a finding's id is likelier than one that does not; and a slip is often made for both x and y.
static const float FITTING_FACTOR = 2, TWIN_FACTOR = 0.9f, CROWDING = 0.15f;
enum { TWIN_REACH = 60, EDIT_LIMIT = 20000 };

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

static GString *without_spaces(const char *text)
{
    GString *packed = g_string_new(NULL);
    for (; *text; text++)
        if (!g_ascii_isspace(*text)) g_string_append_c(packed, *text);
    return packed;
}

bool proposal_is_written(const Proposals *proposals, const char *text)
{
    g_autoptr(GString) packed = without_spaces(text);
    return strstr(proposals->packed->str, packed->str);
}

bool proposal_has_error(const Proposals *proposals, FindingId id)
{
    return findings_find(proposals->findings, id);
}

bool proposal_is_suspect(const Proposals *proposals, int token)
{
    return token >= 0 && proposals->listing->focus[token] >= LEAST_FOCUS;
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

static FindingId device_mistake(const Listing *listing, int token)
{
    const Code *code = listing->code;
    for (int open = code_token(code, token)->parent; open >= 0 && !token_is(code, open, "{");
         open = code_token(code, open)->parent) {
        if (token_is(code, open, "["))
            return token_is_any(code, syntax_statement(code, token).first, "__shared__ extern") ? FINDING_ANY
                                                                                                : FINDING_INDEX_FORMULA;
        if (token_is_any(code, open - 1, "for while"))
            return listing_is_builtin(listing, token) || listing_is_builtin(listing, token - 2) ? FINDING_INDEX_FORMULA
                                                                                                : FINDING_ANY;
    }
    if (is_in_condition(code, token)) return FINDING_BOUNDS_GUARD;
    const Name *assigned = assigned_name(listing, token), *own = listing_name_at(listing, token);
    if ((own && own->kind == NAME_INTEGER && !token_is(code, token - 1, "=")) ||
        (assigned && assigned->kind == NAME_INTEGER) || listing_is_builtin(listing, token) ||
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
    return assigned && !assigned->is_constant && shapes_grid(listing, assigned) ? FINDING_GRID_TOO_SMALL : FINDING_ANY;
}

Edit edit_new(const Proposals *proposals, const Slip *slip, Span about, float prior)
{
    const Listing *listing = proposals->listing;
    return (Edit){.slip = slip,
                  .id = listing->on_device[about.first] ? device_mistake(listing, about.first)
                                                        : host_mistake(listing, about.first),
                  .marks = {{token_location(proposals->code, about.first), span_length(proposals->code, about), NULL}},
                  .weight = prior,
                  .token = about.first};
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

static const char *indent_of(Proposals *proposals, int token)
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
                          proposal_text(proposals, "\n%s%s", indent_of(proposals, token - 1), text));
        return;
    }
    const char *indent = indent_of(proposals, token), *deeper = "";
    if (token_is(code, token, "}")) {
        const char *inner = indent_of(proposals, code_token(code, token)->partner + 1);
        if (g_str_has_prefix(inner, indent)) deeper = inner + strlen(indent);
    }
    bool starts_line = code_token(code, token - 1)->line < code_token(code, token)->line;
    edit_insert_before(proposals, edit, token,
                       starts_line ? proposal_text(proposals, "%s%s\n%s", deeper, text, indent)
                                   : proposal_text(proposals, "%s ", text));
}

void proposal_add(Proposals *proposals, const Edit *edit)
{
    if (proposals->edits->len >= EDIT_LIMIT) return;
    Edit weighed = *edit;
    weighed.weight *= proposals->listing->focus[edit->token];
    if (edit->id != FINDING_ANY && proposal_has_error(proposals, edit->id)) weighed.weight *= FITTING_FACTOR;
    g_array_append_val(proposals->edits, weighed);
}

void proposal_replace(Proposals *proposals, const Slip *slip, Span span, const char *text, float prior)
{
    Edit edit = edit_new(proposals, slip, span, prior);
    edit_rewrite(proposals, &edit, span, text);
    proposal_add(proposals, &edit);
}

static int compare_weights(const void *left, const void *right)
{
    float a = ((const Edit *)left)->weight, b = ((const Edit *)right)->weight;
    return (a < b) - (a > b);
}

// Equal but for `.x` against `.y`.
static bool same_but_for_axis(const char *a, int a_length, const char *b, int b_length)
{
    for (int i = 0; i < a_length && a_length == b_length; i++)
        if (a[i] != b[i] && !(strchr("xy", a[i]) && strchr("xy", b[i]) && (a_length == 1 || (i && a[i - 1] == '.'))))
            return false;
    return a_length == b_length;
}

static bool are_twins(const Proposals *proposals, const Edit *a, const Edit *b)
{
    if (a->slip != b->slip || a->id != b->id || a->change_count != b->change_count || b->marks[1].at.line ||
        a->change_count * 2 > EDIT_MAX_CHANGES || a->token >= b->token || b->token - a->token > TWIN_REACH ||
        edits_overlap(a, b))
        return false;
    if (a->slip->is_paired) return true;
    if (!a->changes[0].length) return false;
    const char *text = proposals->code->text;
    for (int i = 0; i < a->change_count; i++) {
        const Change *x = &a->changes[i], *y = &b->changes[i];
        if (!same_but_for_axis(text + x->offset, x->length, text + y->offset, y->length) ||
            !same_but_for_axis(x->text, strlen(x->text), y->text, strlen(y->text)))
            return false;
    }
    return true;
}

// Expects the edits sorted, and pairs only the likely ones.
static void add_twins(Proposals *proposals)
{
    enum { PAIRED_EDITS = 160 };
    guint count = MIN(proposals->edits->len, PAIRED_EDITS);
    for (guint i = 0; i < count * count; i++) {
        Edit both = g_array_index(proposals->edits, Edit, i / count);
        const Edit *second = &g_array_index(proposals->edits, Edit, i % count);
        if (!are_twins(proposals, &both, second)) continue;
        for (int change = 0; change < second->change_count; change++)
            both.changes[both.change_count++] = second->changes[change];
        both.marks[1] = second->marks[0];
        both.weight = MIN(both.weight, second->weight) * (both.slip->is_paired ? TWIN_FACTOR : TWIN_FACTOR / 2);
        g_array_append_val(proposals->edits, both);
    }
}

static void drop_repeats(Proposals *proposals)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint kept = 0;
    for (guint i = 0; i < proposals->edits->len; i++) {
        const Edit *edit = &g_array_index(proposals->edits, Edit, i);
        GString *key = g_string_new(NULL);
        for (int j = 0; j < edit->change_count; j++)
            g_string_append_printf(key, "%d+%d:%s\n", edit->changes[j].offset, edit->changes[j].length,
                                   edit->changes[j].text);
        if (g_hash_table_add(seen, g_string_free(key, FALSE))) g_array_index(proposals->edits, Edit, kept++) = *edit;
    }
    g_array_set_size(proposals->edits, kept);
}

// Each further edit for one slip is less likely than the last, so that no kind crowds out the others.
static void thin_out(Proposals *proposals)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < proposals->edits->len; i++) {
        Edit *edit = &g_array_index(proposals->edits, Edit, i);
        int earlier = GPOINTER_TO_INT(g_hash_table_lookup(counts, edit->slip));
        g_hash_table_insert(counts, (void *)edit->slip, GINT_TO_POINTER(earlier + 1));
        edit->weight /= 1 + CROWDING * earlier;
    }
}

static void spread_suspicion(Listing *listing, const GPtrArray *findings)
{
    float weight = 1;
    for (guint i = 0; i < findings->len; i++, weight *= LATER_FINDING_SHARE) {
        const Finding *finding = findings->pdata[i];
        bool has_own_label = false;
        for (guint j = 0; j < finding->labels->len; j++) {
            const Label *label = &g_array_index(finding->labels, Label, j);
            bool is_own = location_same_line(label->at, finding->at);
            listing_suspect(listing, label->at, label->length, is_own ? weight : weight * LABEL_SHARE);
            has_own_label |= is_own;
        }
        if (!has_own_label) listing_suspect(listing, finding->at, 0, weight);
    }
    // Whatever the findings say, a mistake can be in any kernel, launch or copy.
    const Code *code = listing->code;
    for (int i = 0; i < code->count && findings->len; i++)
        if ((listing->on_device[i] && token_is(code, i, ";")) || token_is(code, i, "<<<") ||
            g_str_has_prefix(code_token(code, i)->text, "cudaM"))
            if (code_token(code, i)->directive < 0)
                listing_suspect(listing, token_location(code, i - token_is(code, i, ";")), 0, 3 * LEAST_FOCUS);
}

Proposals *proposals_new(const Submission *submission, int file, const GPtrArray *findings)
{
    Proposals *proposals = g_new(Proposals, 1);
    Listing *listing = listing_new(submission, file);
    *proposals = (Proposals){listing,
                             listing->code,
                             findings,
                             g_array_new(FALSE, FALSE, sizeof(Edit)),
                             g_string_chunk_new(4096),
                             without_spaces(listing->code->text)};
    if (!findings->len) return proposals;
    spread_suspicion(listing, findings);
    propose_formulas(proposals);
    propose_guards(proposals);
    propose_synchronisation(proposals);
    propose_host_changes(proposals);
    g_array_sort(proposals->edits, compare_weights);
    drop_repeats(proposals);
    add_twins(proposals);
    g_array_sort(proposals->edits, compare_weights);
    thin_out(proposals);
    g_array_sort(proposals->edits, compare_weights);
    return proposals;
}

void proposals_free(Proposals *proposals)
{
    listing_free(proposals->listing);
    g_array_unref(proposals->edits);
    g_string_chunk_free(proposals->texts);
    g_string_free(proposals->packed, TRUE);
    g_free(proposals);
}
