// Gathers the proposals, and puts the likeliest first.
#include "repair/propose.h"

// A label counts for less than a finding's own place, and each later finding for less than the one before.
static const float LABEL_SHARE = 0.8f, LATER_FINDING_SHARE = 0.85f, LEAST_FOCUS = 0.05f, HOST_ARITHMETIC_FOCUS = 0.4f,
                   VAGUE_FOCUS = 0.6f, OFFSET_FOCUS = 0.8f;
// What looks wrong in the text is tried first, wherever the findings point.
static const float EVIDENT_FOCUS = 10;
// An edit that fits a finding's id is likelier than one that does not; and a slip is often made for both x and y.
static const float FITTING_FACTOR = 2, TWIN_FACTOR = 0.9f, CROWDING = 0.15f;
enum { TWIN_REACH = 60, EDIT_LIMIT = 20000 };

bool proposal_is_suspect(const Proposals *proposals, int token)
{
    return token >= 0 && proposals->listing->focus[token] >= LEAST_FOCUS;
}

static bool is_about_copies(const Finding *finding)
{
    return finding->id == FINDING_MISSING_COPY || finding->id == FINDING_COPY_SIZE;
}

static bool brings_in_y(const Edit *edit)
{
    for (const Change *change = edit->changes; change < edit->changes + edit->change_count; change++)
        if (strstr(change->text, "Idx.y") || strstr(change->text, "Dim.y") ||
            (edit->slip == &SLIP_WRONG_AXIS && *change->text == 'y'))
            return true;
    return false;
}

void proposal_add(Proposals *proposals, const Edit *edit)
{
    if (proposals->edits->len >= EDIT_LIMIT || (proposals->is_flat && brings_in_y(edit))) return;
    Edit weighed = *edit;
    weighed.prior = edit->weight;
    weighed.weight *= edit->is_evident ? EVIDENT_FOCUS : proposals->listing->focus[edit->token];
    if (edit->id != FINDING_ANY && proposal_has_error(proposals, edit->id)) weighed.weight *= FITTING_FACTOR;
    bool is_copy_at_fault = proposals->findings->len && is_about_copies(proposals->findings->pdata[0]);
    if (is_copy_at_fault && proposals->listing->on_device[edit->token]) weighed.weight /= FITTING_FACTOR;
    g_array_append_val(proposals->edits, weighed);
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
    if (a->slip != b->slip || a->change_count != b->change_count || b->marks[1].at.line ||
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
        both.is_evident &= second->is_evident;
        both.weight = MIN(both.weight, second->weight) *
                      (both.slip->is_paired || both.slip == &SLIP_WRONG_BUILTIN || both.slip == &SLIP_WRONG_NUMBER
                           ? TWIN_FACTOR
                           : TWIN_FACTOR / 2);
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
    // Whatever the findings say, a mistake can be in any kernel, launch or copy, or where the host works on an array.
    // A failure with no fault says little about where.
    const Code *code = listing->code;
    const Finding *first = findings->pdata[0];
    bool is_vague = first->id == FINDING_WRONG_RESULT || (first->id == FINDING_UNINITIALIZED_READ &&
                                                          !listing->on_device[MAX(code_token_at(code, first->at), 0)]);
    for (int i = 0; i < code->count; i++) {
        if (code_token(code, i)->directive >= 0) continue;
        if (token_is(code, i, "=") && !listing->on_device[i] && listing_is_device_offset(listing, i + 1))
            listing_suspect_only(listing, syntax_statement(code, i), OFFSET_FOCUS);
        if (token_is_any(code, i, "[ for") && listing_is_host_arithmetic(listing, i))
            listing_suspect_only(listing, syntax_statement(code, i), HOST_ARITHMETIC_FOCUS);
        else if ((listing->on_device[i] && token_is(code, i, ";")) || token_is(code, i, "<<<") ||
                 g_str_has_prefix(code_token(code, i)->text, "cudaM"))
            listing_suspect(listing, token_location(code, i - token_is(code, i, ";")), 0,
                            !is_vague                                                      ? 3 * LEAST_FOCUS
                            : listing->on_device[i] || syntax_enclosing_loop(code, i) >= 0 ? VAGUE_FOCUS
                                                                                           : VAGUE_FOCUS / 2);
    }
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

Proposals *proposals_new(const Submission *submission, int file, const GPtrArray *findings)
{
    Proposals *proposals = g_new(Proposals, 1);
    Listing *listing = listing_new(submission, file);
    *proposals = (Proposals){listing,
                             listing->code,
                             findings,
                             g_array_new(FALSE, FALSE, sizeof(Edit)),
                             g_string_chunk_new(4096),
                             without_spaces(listing->code->text),
                             false};
    if (!findings->len) return proposals;
    proposals->is_flat = !proposal_is_written(proposals, "dim3") && !proposal_is_written(proposals, "Idx.y");
    spread_suspicion(listing, findings);
    propose_formulas(proposals);
    propose_guards(proposals);
    propose_synchronisation(proposals);
    propose_host_changes(proposals);
    propose_launches(proposals);
    propose_transfers(proposals);
    propose_evident(proposals);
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
